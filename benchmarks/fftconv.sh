#!/usr/bin/env bash
# The figures in docs/fftconv.md and docs/performance.md. Run it from the top of the tree after make, with a GPU and CuPy.
set -euo pipefail
build=${BUILD:-build}
results=${1:-benchmarks/results/fftconv.jsonl}

python3 benchmarks/fftconv_cupy.py "$build/lib/liblockstep-cuda.so"
"$build/lockstep" sweep fftconv --require-gpu -o "$results"
