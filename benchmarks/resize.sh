#!/usr/bin/env bash
# The figures in docs/resize.md and docs/performance.md. Usage: benchmarks/resize.sh [FOLDER]. The last part needs OpenCV for Python.
set -euo pipefail

build=${BUILD:-build} folder=${1:-build/benchmarks/resize} count=0
mkdir -p "$folder"

sweep() {
    "$build/lockstep" sweep resize --require-gpu "$@" -o "$folder/$((count++)).jsonl"
}

sweep src_width=src_height=512 width=8000 height=4000 method=bilinear,nearest,cubic,area
sweep src_width=1920 src_height=1080 width=3840 height=2160 channels=3
sweep src_width=7680 src_height=4320 width=1920 height=1080 channels=3
sweep src_width=src_height=512 width=height=64,256,1024,4096,8192

python3 benchmarks/resize_opencv.py "$build/lib/liblockstep-cpu.so" 1 "$(nproc)"
