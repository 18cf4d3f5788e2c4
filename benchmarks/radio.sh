#!/usr/bin/env bash
# The figures in docs/radio.md and docs/performance.md. Usage: benchmarks/radio.sh [FOLDER [PART...]]. BUILD, CUDA_HOME and TMPDIR may be set.
# The parts are library, capture, live, stages and crossover. The last two leave FOLDER/PART.jsonl.
set -euo pipefail

build=${BUILD:-build} cuda=${CUDA_HOME:-/usr/local/cuda} folder=${1:-build/benchmarks/radio} parts=("${@:2}")
((${#parts[@]})) || parts=(library capture live stages crossover)
mkdir -p "$folder"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

first=(antennas=256 channels=90 polarisations=1 size=64 resolution=1.8)
production=(sky-image positions="$scratch/ssmif.txt" size=128 resolution=1.056 support=5 accumulate=1000 average=32
    image="$folder/sky.fits")
samples=48000 # two seconds, and 3.2 GB

lockstep() {
    "$build/lockstep" "$@" --require-gpu
}

for part in "${parts[@]}"; do
    case $part in
    library)
        cc -O2 -I. -Iinclude -I"$cuda/include" benchmarks/radio.c -o "$scratch/radio" -L"$build/lib" -L"$cuda/lib64" \
            -Wl,-rpath,"$(realpath "$build/lib"):$cuda/lib64" -llockstep-cuda -lcublas -lcudart -lm
        "$scratch/radio"
        ;;
    capture)
        for action in write damage; do
            python3 benchmarks/radio_capture.py "$action" "$scratch" "$samples"
            lockstep run "${production[@]}" voltages="$scratch/capture.dat" --trace "$scratch/trace.json"
            python3 benchmarks/radio_capture.py read "$scratch/trace.json" "$samples"
        done
        ;;
    live)
        python3 benchmarks/radio_capture.py write "$scratch" 1
        lockstep run "${production[@]}" voltages=udp://127.0.0.1:0 duration=3 2>&1 | while read -r line; do
            echo "$line"
            [[ ! $line =~ listening\ on\ 127.0.0.1:([0-9]+) ]] ||
                python3 benchmarks/radio_capture.py send "${BASH_REMATCH[1]}" "$samples"
        done
        ;;
    stages) lockstep trace sky-image/staged "${first[@]}" --trace-only --charts "$folder" -o "$folder/$part.jsonl" ;;
    crossover) lockstep sweep sky-image/{staged,correlate-first} "${first[@]}" samples=2,8,32 -o "$folder/$part.jsonl" ;;
    *)
        echo "There is no part '$part'" >&2
        exit 2
        ;;
    esac
done
