#!/usr/bin/env bash
# How often `lockstep diff OLD NEW` raises an alarm over unchanged code, and how often it finds a small slowdown: 5% on
# a CPU, and 1% on a kernel of 100 us. Each is tried on two cores, idle and then with a busy process on each.
# Usage: benchmarks/diff.sh [FOLDER]. TRIALS (20), SIDES ("cpu gpu"), LOADS ("idle busy") and LOCKSTEP may be set.
set -euo pipefail

lockstep=${LOCKSTEP:-build/lockstep} trials=${TRIALS:-20} folder=${1:-build/benchmarks/diff}
cores=${CORES:-0,1}
mkdir -p "$folder"

# build SOURCE PERCENT prints the name of a copy that is so much slower.
build() {
    local copy=$folder/$2-${1##*/}
    { echo "#define EXTRA $2"; cat "$1"; } >"$copy"
    echo "$copy"
}

compare() { taskset -c "$cores" "$lockstep" diff "$@" || [[ $? == 1 ]]; }

# A CPU's trials are commands of their own. A GPU's are problems of one command, since it is slow to open.
trials_of() {
    if [[ $1 == cpu ]]; then
        for _ in $(seq "$trials"); do compare benchmarks/diff_filter.c "$(build benchmarks/diff_filter.c "$2")"; done
    else
        compare benchmarks/diff_spin.cu "$(build benchmarks/diff_spin.cu "$2")" "trial=1..$trials:1"
    fi
}

spinners=()
trap '((${#spinners[@]} == 0)) || kill "${spinners[@]}"' EXIT
for load in ${LOADS:-idle busy}; do
    for core in ${cores//,/ }; do
        if [[ $load == busy ]]; then
            taskset -c "$core" sh -c 'while :; do :; done' &
            spinners+=($!)
        fi
    done
    for side in ${SIDES:-cpu gpu}; do
        extra=$([[ $side == cpu ]] && echo 5 || echo 1)
        trials_of "$side" 0 >"$folder/$side-$load-same.txt"
        trials_of "$side" "$extra" >"$folder/$side-$load-slow.txt"
        echo "$side, $load: unchanged code was called slower or faster in" \
            "$(grep -cE '^(slower|faster|broke)' "$folder/$side-$load-same.txt" || true) of $trials;" \
            "$extra% was found in $(grep -c '^slower' "$folder/$side-$load-slow.txt" || true) of $trials."
    done
done
