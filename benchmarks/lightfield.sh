#!/usr/bin/env bash
# The figures in docs/lightfield.md and docs/performance.md. Usage: benchmarks/lightfield.sh [FOLDER]. It needs a GPU of 80 GB.
set -euo pipefail

build=${BUILD:-build} folder=${1:-build/benchmarks/lightfield}
mkdir -p "$folder"

nvcc -O2 -Xcompiler -fopenmp -I. -Iinclude -o "$folder/lightfield" \
    benchmarks/lightfield.c fixtures/lightfield/synthetic.c reference/lightfield/oracle.c \
    -L"$build/lib" -llockstep-cuda -Xlinker -rpath="$(realpath "$build/lib")"
"$folder/lightfield" large,1,{polyphase,tiled} large,32,{polyphase,tiled} large,1,polyphase,{3000,1500} \
    odd,{1,31},polyphase asymmetric,1,polyphase small,{2,30},polyphase
"$build/lockstep" sweep lf-deconvolve --require-gpu -o "$folder/sweep.jsonl"
