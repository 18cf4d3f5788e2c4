#!/usr/bin/env bash
# The figures in docs/tomography.md and docs/performance.md. Usage: benchmarks/tomography.sh [FOLDER [PART...]]. LOCKSTEP may be set.
# The parts are stack and preview, which print their figures, and backproject, dfi, sirt and sart, which leave FOLDER/PART.jsonl.
set -euo pipefail

lockstep=${LOCKSTEP:-build/lockstep} folder=${1:-build/benchmarks/tomography} parts=("${@:2}")
((${#parts[@]})) || parts=(stack preview backproject dfi sirt sart)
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
    preview)
        # The projections are links to one file, so they are in the page cache, and take no room.
        scan=$(mktemp -d "$folder/scan.XXXX")
        printf 'P2 3 1 65535 40000 20000 40000\n' >"$scan/seed.pgm"
        "$lockstep" run resize src="$scan/seed.pgm" width=2048 height=2048 dst="$scan/flat.tif" >/dev/null
        for ((i = 0; i < 2048; i++)); do ln "$scan/flat.tif" "$scan/p$i.tif"; done
        for variant in cuda reference; do
            TIMEFORMAT="one row of 2048 TIFFs of 2048^2, the whole command with $variant: %2R s"
            time "$lockstep" run ct-reconstruct/$variant projections="$scan/p*.tif" flats=40000 rows=middle \
                slice="$scan/slice.tif"
        done
        rm -r "$scan"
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
