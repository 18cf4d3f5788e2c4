#!/usr/bin/env bash
# How long `check` takes on the cases that release 0.1.0 had. OLD may name that release's program, to time it too.
set -euo pipefail
cases=(correlate ct-backproject ct-project ct-reconstruct fftconv gemm lf-backproject lf-deconvolve lf-project resize sky-image)

for program in "${LOCKSTEP:-build/lockstep}" ${OLD:+"$OLD"}; do
    TIMEFORMAT="$("$program" --version | head -n 1) took %1R s on $(nproc) cores."
    time "$program" check "${cases[@]}" --seed 1 | grep -v "^skip"
done
