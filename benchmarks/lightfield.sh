#!/usr/bin/env bash
# The figures in docs/lightfield.md and docs/performance.md. Run it from the top of the tree after make, with a GPU of 80 GB.
set -euo pipefail
build=${BUILD:-build}
results=${1:-$build/lightfield.jsonl}

nvcc -O2 -Xcompiler -fopenmp -I. -Iinclude -o "$build/lightfield-benchmark" \
    benchmarks/lightfield.c fixtures/lightfield/synthetic.c reference/lightfield/oracle.c \
    -L"$build/lib" -llockstep-cuda -Xlinker -rpath="$(realpath "$build/lib")"
"$build/lightfield-benchmark" large,1,{polyphase,tiled} large,32,{polyphase,tiled} large,1,polyphase,{3000,1500} \
    asymmetric,1,polyphase small,{2,30},polyphase
"$build/lockstep" sweep lf-deconvolve --require-gpu -o "$results"
