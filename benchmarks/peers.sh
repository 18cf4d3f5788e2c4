#!/usr/bin/env bash
# Resize and convolution beside NPP and cuFFT, for docs/resize.md, docs/fftconv.md and docs/performance.md.
# Usage: benchmarks/peers.sh [FOLDER]. It needs NPP. Programs that are already in FOLDER are not compiled again.
set -euo pipefail

build=${BUILD:-build} folder=${1:-build/benchmarks/peers}
mkdir -p "$folder"

for family in resize fftconv; do
    [[ -x $folder/$family ]] ||
        nvcc -O2 -std=c++17 -arch=native -I. -Iinclude -o "$folder/$family" "benchmarks/${family}_peers.cu" accel/peers/npp.cu \
            -L"$build/lib" -llockstep-cuda -Xlinker -rpath="$(realpath "$build/lib")" -lcufft -lnppif -lnppig -lnppc
    "$folder/$family"
done
