#!/usr/bin/env bash
# The ceilings in docs/probe.md, which set the floors in docs/performance.md. Usage: benchmarks/probe.sh [FOLDER].
set -euo pipefail

folder=${1:-build/benchmarks/probe}
mkdir -p "$folder"
build/lockstep probe -o "$folder/probe.jsonl"
