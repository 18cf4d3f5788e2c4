#!/usr/bin/env bash
# What bounds each kernel of docs/performance.md, from Nsight Compute: each unit's load, as a percentage of its peak.
# Usage: benchmarks/counters.sh [WORK...], such as gemm or ct-dfi. It needs a GPU of 80 GB, and leave to read its counters.
set -euo pipefail
build=${BUILD:-build}

nvcc -O2 -Xcompiler -fopenmp -I. -Iinclude -o "$build/counters" benchmarks/counters.cu fixtures/lightfield/synthetic.c \
    -L"$build/lib" -llockstep-cuda -Xlinker -rpath="$(realpath "$build/lib")" -ldl

python3 benchmarks/counters_table.py "$build/counters" "$@"
