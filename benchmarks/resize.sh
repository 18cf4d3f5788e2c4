#!/usr/bin/env bash
# The figures in docs/resize.md, and the README's chart. Usage: benchmarks/resize.sh [FOLDER]. The last part needs OpenCV for Python.
set -euo pipefail

build=${BUILD:-build} folder=${1:-build/benchmarks/resize} count=0
mkdir -p "$folder"

sweep() {
    "$build/lockstep" sweep resize --require-gpu "$@" -o "$folder/$((count++)).jsonl"
}

sweep src_width=src_height=512 width=8000 height=4000
sweep src_width=src_height=512 width=height=64,256,1024,4096,8192

python3 benchmarks/resize_opencv.py "$build/lib/liblockstep-cpu.so" 1 "$(nproc)"
