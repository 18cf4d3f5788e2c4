#!/usr/bin/env bash
# How long a sweep takes beside another build of Lockstep, such as the last release.
# Usage: benchmarks/sweep_cost.sh OTHER_LOCKSTEP [SWEEP_WORDS...]
set -euo pipefail
other=$1
shift
(($#)) || set -- gemm/cublas m=n=k=128,512,2048

for lockstep in "$other" "${LOCKSTEP:-build/lockstep}"; do
    TIMEFORMAT="$lockstep sweep $*: %2R s"
    time "$lockstep" sweep "$@" --require-gpu >/dev/null 2>&1
done
