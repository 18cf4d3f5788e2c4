#!/usr/bin/env bash
# How often `lockstep diff` raises an alarm over unchanged code, and how often it finds a 100 us kernel 5% slower.
# Usage: benchmarks/diff.sh [FOLDER]. PAIRS (20), LOCKSTEP and PLUGIN may be set.
set -euo pipefail

lockstep=${LOCKSTEP:-build/lockstep} plugin=${PLUGIN:-benchmarks/diff_spin.cu} pairs=${PAIRS:-20}
folder=${1:-build/benchmarks/diff}
mkdir -p "$folder"

# Each run times the kernel as it is and slowed. Its results are split in two, both under the first one's name.
for run in $(seq 0 "$pairs"); do
    "$lockstep" sweep "$plugin" extra=0,5 --require-gpu -o "$folder/$run.jsonl" >/dev/null
    grep -v '"extra":5' "$folder/$run.jsonl" >"$folder/$run.same"
    grep -v '"extra":0' "$folder/$run.jsonl" | sed 's/"extra":5/"extra":0/' >"$folder/$run.slow"
done

alarms=0 found=0
for run in $(seq "$pairs"); do
    old=$folder/$((run - 1)).same
    "$lockstep" diff "$old" "$folder/$run.same" >"$folder/$run.same.txt" || alarms=$((alarms + 1))
    if ! "$lockstep" diff "$old" "$folder/$run.slow" >"$folder/$run.slow.txt"; then
        found=$((found + $(grep -c '^slower  *spin/cuda' "$folder/$run.slow.txt" || true)))
    fi
done
echo "Unchanged code raised an alarm in $alarms of $pairs pairs. The slowdown was found in $found of $pairs."
