#!/usr/bin/env bash
# Overlap on work whose copies and compute are equally long: 16 MB each way, and a kernel that spins for as long as one
# copy takes. Give that time in microseconds; the output shows it.
set -euo pipefail
build/lockstep stream tests/plugins/streams.cu padded/busy n=4194304 "microseconds=${1:-320}" --items 32 --require-gpu
