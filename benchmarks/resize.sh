#!/usr/bin/env bash
# The figures in docs/resize.md and docs/performance.md. Usage: benchmarks/resize.sh [RESULTS]. The last part needs OpenCV for Python.
set -euo pipefail

build=${BUILD:-build} results=${1:-benchmarks/results/resize.jsonl}
folder=$build/resize count=0
rm -rf "$folder"
mkdir -p "$folder"

sweep() {
    "$build/lockstep" sweep resize --require-gpu "$@" -o "$folder/$((count++)).jsonl"
}

sweep src_width=src_height=512 width=8000 height=4000 method=bilinear,nearest,cubic,area
sweep src_width=1920 src_height=1080 width=3840 height=2160 channels=3
sweep src_width=7680 src_height=4320 width=1920 height=1080 channels=3
sweep src_width=src_height=512 width=height=64,256,1024,4096,8192
cat "$folder"/*.jsonl >"$results"

python3 benchmarks/resize_opencv.py "$build/lib/liblockstep-cpu.so" 1 "$(nproc)"
