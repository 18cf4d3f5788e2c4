#!/usr/bin/env bash
# The output that docs/tutorial.md quotes. Usage: benchmarks/tutorial.sh [FOLDER].
set -euo pipefail

folder=${1:-build/benchmarks/tutorial} plugin=examples/tutorial.cu
mkdir -p "$folder"

build/lockstep check $plugin transpose/first --require-gpu || (($? == 1))
build/lockstep check $plugin transpose/mended --require-gpu
build/lockstep trace $plugin transpose/mended rows=columns=4096 --charts "$folder"
build/lockstep sweep $plugin transpose/mended transpose/tiled rows=columns=64,512,4096 -o "$folder/transpose.jsonl"
