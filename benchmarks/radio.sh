#!/usr/bin/env bash
# The figures in docs/radio.md. Usage: benchmarks/radio.sh [FOLDER [PART...]]. LOCKSTEP, CUDA_HOME and TMPDIR may be set.
# The parts are first, production, correlate, crossover, stream and capture. Results go to FOLDER/PART.jsonl.
set -euo pipefail

lockstep=${LOCKSTEP:-build/lockstep} cuda=${CUDA_HOME:-/usr/local/cuda} folder=${1:-build/radio} parts=("${@:2}")
((${#parts[@]})) || parts=(first production correlate crossover stream capture)
mkdir -p "$folder"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

first=(antennas=256 channels=90 polarisations=1 size=64 resolution=1.8)
array=(antennas=256 channels=128 polarisations=2)
optics=(size=128 resolution=1.056 support=5)

measure() {
    "$lockstep" "$@" --require-gpu -o "$folder/$part.jsonl"
}

for part in "${parts[@]}"; do
    case $part in
    first) measure sweep sky-image/{staged,tuned} "${first[@]}" ;;
    production) measure sweep sky-image/tuned "${array[@]}" "${optics[@]}" ;;
    correlate)
        measure sweep correlate/tuned "${array[@]}"
        cc -I. -I"$cuda/include" benchmarks/radio_cublas.c -o "$scratch/peer" \
            -L"$cuda/lib64" -Wl,-rpath,"$cuda/lib64" -lcublas -lcudart
        "$scratch/peer"
        ;;
    crossover) measure sweep sky-image/{staged,correlate-first,tuned} "${first[@]}" samples=1,4,16,64 ;;
    stream) measure stream sky-image/tuned "${array[@]}" "${optics[@]}" --items 12 ;;
    capture)
        python3 benchmarks/radio_capture.py "$scratch" 25000
        "$lockstep" run sky-image voltages="$scratch/capture.dat" positions="$scratch/positions.csv" "${optics[@]}" \
            accumulate=1000 average=32 image="$scratch/sky.fits" --require-gpu
        ;;
    *)
        echo "There is no part '$part'" >&2
        exit 2
        ;;
    esac
done
