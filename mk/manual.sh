#!/usr/bin/env bash
# Usage: mk/manual.sh PROGRAM. Prints the man page, made from the program's own help.
set -euo pipefail

program=$1
help=$("$program" --help)

escape() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\\&&/"
}

cat <<END
.TH LOCKSTEP 1 "" "$("$program" --version)" "User Commands"
.nh
.ad l
.SH NAME
lockstep \\- check, time and chart GPU ports of numerical routines
.SH SYNOPSIS
.B lockstep
.I COMMAND
.RI [ ARGUMENT ...]
.SH DESCRIPTION
END
grep -v '^  ' <<<"$help" | escape | sed -e '/^$/d' -e '1!s/^[A-Z]/.PP\n&/'

echo .SH COMMANDS
sed -n 's/^  lockstep \([a-z-]*\).*/\1/p' <<<"$help" | while read -r command; do
    "$program" "$command" --help | escape | sed -E -e '/^$/d' -e '1s/^/.SS /' -e '2s/^ *//' \
        -e '3,$s/^  ([^ ]+( [A-Z][^ ]*)?) +/.TP\n.B \1\n\\\&/'
done

cat <<'END'
.SH ENVIRONMENT
.TP
.B CC, CXX, FC, NVCC
The compilers for plug\-ins.
.TP
.B LOCKSTEP_CACHE
Where compiled plug\-ins are kept; by default, lockstep under $XDG_CACHE_HOME or ~/.cache.
.TP
.B OMP_NUM_THREADS, CUDA_VISIBLE_DEVICES
The threads that references use, and the GPUs that variants see.
.SH EXAMPLES
.nf
lockstep new my_kernel.cu && lockstep check my_kernel.cu
lockstep sweep gemm m=n=k=256..8192 \-o gemm.jsonl
lockstep plot gemm.jsonl \-o report
lockstep run resize src=photo.png width=800 height=400 dst=small.png
.fi
.SH COPYRIGHT
The source is under the MIT licence. Binaries linked with FFTW, as this one is, fall under the GNU GPL.
.SH SEE ALSO
The manual in share/doc/lockstep, under the prefix that Lockstep was installed in.
END
