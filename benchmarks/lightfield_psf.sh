#!/usr/bin/env bash
# The times of lf-psf in docs/lightfield.md. Usage: benchmarks/lightfield_psf.sh [FOLDER].
set -euo pipefail

build=${BUILD:-build} folder=${1:-build/benchmarks/lightfield_psf}
mkdir -p "$folder"

nvcc -O2 -Xcompiler -fopenmp -I. -Iinclude -o "$folder/psf" benchmarks/lightfield_psf.c \
    -L"$build/lib" -llockstep-cuda -llockstep-cpu -Xlinker -rpath="$(realpath "$build/lib")"
"$folder/psf"
"$build/lockstep" run lf-psf/cuda depths=-60..60:5 psf="$folder/psf.mat"
