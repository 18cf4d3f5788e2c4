#!/usr/bin/env bash
# What --resume, plot and diff cost for 10,000 and 100,000 records. It needs no GPU. Usage: benchmarks/long_results.sh [FOLDER]
set -euo pipefail

echo "$(nproc) cores of $(sed -n 's/^model name.*: //p' /proc/cpuinfo | sed 1q); $(gnuplot --version 2>/dev/null || echo no gnuplot)"
python3 benchmarks/long_results.py "${LOCKSTEP:-build/lockstep}" "${1:-build/benchmarks/long_results}"
