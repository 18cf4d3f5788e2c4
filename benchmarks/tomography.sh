#!/usr/bin/env bash
# The figures in docs/tomography.md and docs/performance.md. Usage: benchmarks/tomography.sh [FOLDER [PART...]]. LOCKSTEP may be set.
# The parts are stack, which prints a table, and backproject, dfi, sirt and sart, which leave FOLDER/PART.jsonl.
set -euo pipefail

lockstep=${LOCKSTEP:-build/lockstep} folder=${1:-build/benchmarks/tomography} parts=("${@:2}")
((${#parts[@]})) || parts=(stack backproject dfi sirt sart)
mkdir -p "$folder"

for part in "${parts[@]}"; do
    case $part in
    stack)
        libraries=$(realpath "$(dirname "$lockstep")/lib")
        nvcc -O2 -Iinclude benchmarks/tomography_stack.cu -L"$libraries" -llockstep-cuda -Xlinker -rpath="$libraries" \
            -o "$folder/stack"
        "$folder/stack"
        continue
        ;;
    backproject) words=(sweep ct-backproject "size=bins=angles=256..1024" batch=4) ;;
    dfi) words=(stream ct-reconstruct/cuda method=dfi size=bins=angles=1024 batch=4 --items 16) ;;
    sirt) words=(stream ct-reconstruct/cuda method=sirt size=bins=256 angles=360 --depth 4) ;;
    sart) words=(sweep ct-reconstruct method=sart size=bins=256 angles=360 iterations=1) ;;
    *)
        echo "There is no part '$part'" >&2
        exit 2
        ;;
    esac
    "$lockstep" "${words[@]}" --require-gpu -o "$folder/$part.jsonl"
done
