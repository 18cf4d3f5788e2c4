#!/usr/bin/env bash
# How near `lockstep sweep` and `lockstep trace` come to kernels of known length, and to a known allocation.
# Usage: benchmarks/trace.sh [FOLDER]. LOCKSTEP, SPIN and FAULTS may be set.
set -euo pipefail

lockstep=${LOCKSTEP:-build/lockstep} spin=${SPIN:-benchmarks/trace_spin.cu} faults=${FAULTS:-tests/faults/timing.cu}
folder=${1:-build/benchmarks/trace}
mkdir -p "$folder"

# The first `seconds`, or the field named third, after a pattern, in microseconds.
microseconds() {
    grep -o "$1.*" "$2" | grep -o "\"${3:-seconds}\":[^,}]*" | awk -F: 'NR == 1 { printf "%.2f", $2 * 1e6 }'
}

"$lockstep" sweep "$spin" us=10,100,1000 --require-gpu -o "$folder/sweep.jsonl" >/dev/null
for us in 10 100 1000; do
    "$lockstep" trace "$spin" us=$us --trace-only --charts "$folder" -o "$folder/$us.jsonl" >/dev/null
    echo "A spin of $us us: sweep reads $(microseconds "\"cuda\",\"params\":{\"us\":$us}" "$folder/sweep.jsonl") us," \
        "its kernels $(microseconds "\"cuda\",\"params\":{\"us\":$us}" "$folder/sweep.jsonl" kernel_seconds) us," \
        "and trace $(microseconds '"work":' "$folder/$us.jsonl") us."
done

echo "Set-up allocates 200,000,000 bytes, and each call 100,000,000 more:"
"$lockstep" trace "$faults" twice/allocates --trace-only --charts "$folder" -o "$folder/memory.jsonl" >/dev/null
grep -o '"held":[^,]*,"temporary":[^,]*' "$folder/memory.jsonl"
