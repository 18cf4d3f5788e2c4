#!/usr/bin/env bash
# Runs the benchmarks and keeps their results, which the manual's figures are read from: what NAME.sh printed goes to
# results/NAME.txt, and the records behind its charts to results/NAME.jsonl. Usage: benchmarks/all.sh [NAME...], after make.
# Together they take about six minutes, and need a GPU of 80 GB, Nsight Compute, CuPy and OpenCV for Python.
set -euo pipefail
cd "$(dirname "$0")/.."

charted=(probe resize gemm fftconv lightfield radio tomography) names=("$@")
((${#names[@]})) || names=("${charted[@]}" lightfield_psf peers counters trace streaming diff stand_in long_results tutorial python)
card=$(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader --id=0)

for name in "${names[@]}"; do
    [[ $name != all && -x benchmarks/$name.sh ]] || {
        echo "There is no benchmark '$name'" >&2
        exit 2
    }
    rm -rf "build/benchmarks/$name"
    {
        echo "benchmarks/$name.sh on $card, $(date -u +%F)"
        "benchmarks/$name.sh"
    } 2>&1 | uniq | tee build/benchmark.txt
    mv build/benchmark.txt "benchmarks/results/$name.txt"
    [[ " ${charted[*]} " != *" $name "* ]] || cat "build/benchmarks/$name"/*.jsonl >"benchmarks/results/$name.jsonl"
done
