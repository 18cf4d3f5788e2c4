#!/usr/bin/env bash
# The figures in docs/gemm.md and docs/performance.md. Usage: benchmarks/gemm.sh [FOLDER]. The second half needs CuPy.
set -euo pipefail

folder=${1:-build/benchmarks/gemm}
mkdir -p "$folder"

build/lockstep sweep gemm m=n=k=256,1024,2048,4096 --require-gpu -o "$folder/square.jsonl"
build/lockstep sweep gemm m=256 n=100 k=784 type=f64 --require-gpu -o "$folder/unsynchronised.jsonl"

python3 benchmarks/gemm_beside_cublas.py build/lib/liblockstep-cuda.so
