#!/usr/bin/env bash
# How long it takes to check attention at a real shape against a kernel that stands in for the CPU reference.
set -euo pipefail
lockstep=${LOCKSTEP:-build/lockstep}

"$lockstep" list benchmarks/attention.cu >/dev/null # compiles it
TIMEFORMAT='The check took %1R s, with the small problems that admit the stand-in.'
time "$lockstep" check benchmarks/attention.cu attention/tiled heads=16 n=4096 --reference plain --require-gpu
