#!/usr/bin/env bash
# The chart in docs/fftconv.md. Usage: benchmarks/fftconv.sh [FOLDER].
set -euo pipefail

build=${BUILD:-build} folder=${1:-build/benchmarks/fftconv}
mkdir -p "$folder"

"$build/lockstep" sweep fftconv height=width=1024 kernel_height=kernel_width=3,5,9,15,21,33,65,129,257,513,1023 mode=same \
    --require-gpu -o "$folder/methods.jsonl"
