#!/usr/bin/env bash
# How near each variant comes to a volume that fast-light-field made in four iterations. It needs NumPy.
# Usage: benchmarks/lightfield_peer.sh IMAGE PSF VOLUME.npy, where the last is that tool's result for the first two.
set -euo pipefail

image=$1 psf=$2 theirs=$3 folder=build/benchmarks/lightfield_peer
mkdir -p $folder

for variant in reference polyphase tiled; do
    build/lockstep run lf-deconvolve/$variant image="$image" psf="$psf" adjoint=stored iterations=4 volume=$folder/$variant.npy
    python3 - "$theirs" $folder/$variant.npy <<'END'
import sys, numpy
theirs, ours = map(numpy.load, sys.argv[1:])
print(f"It differs by {abs(ours - theirs).max() / theirs.max():.1e} of the maximum.")
END
done
