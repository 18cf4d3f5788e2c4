#!/usr/bin/env bash
# How often the corpus in tests/ports is judged wrongly, by Lockstep and by two fixed tolerances, and how long a check
# takes. SEEDS says on how many seeds (20), and AT_ONCE how many checks run side by side (1). It needs no GPU.
set -euo pipefail
export lockstep=${LOCKSTEP:-build/lockstep} out=build/benchmarks/verdicts
mkdir -p $out

# Reads a port's name and its verdict on each line, and lists those that are wrong if a second argument asks.
tally() {
    awk -v judge="$1" -v listed="${2:-}" '
        $1 !~ /\/(ok|fragile|bad)-/ { next }
        { bad = $1 ~ /\/bad-/; all[bad]++ }
        bad == ($2 == "pass") { wrong[bad]++; if (listed) print "  " $0 }
        END { printf "%-28s failed %d of %d right, and passed %d of %d wrong\n", judge, wrong[0], all[0], wrong[1], all[1] }'
}

check_one() {
    local name TIMEFORMAT=%R
    name=$out/$(basename "$(dirname "$1")").$(basename "$1").$2
    { time "$lockstep" check "$1" --seed "$2" >"$name.txt" 2>&1; } 2>"$name.seconds" || true
}
export -f check_one

for seed in $(seq "${SEEDS:-20}"); do
    printf "%s $seed\n" tests/ports/{plain,declared}/*.c
done | xargs -P "${AT_ONCE:-1}" -L 1 bash -c 'check_one "$@"' -
for folder in plain declared; do
    awk '/^[A-Za-z]+ +[^ ]+\// { print $2, $1, FILENAME }' $out/"$folder".*.txt | tally "Lockstep, $folder" listed
done
sort -n $out/*.seconds | awk -v cores="$(nproc)" '{ t[NR] = $1 } END { print "The median check took", t[int((NR + 1) / 2)], "s on", cores, "cores." }'

make build/fixed-tolerance >/dev/null
for file in tests/ports/plain/*.c; do
    cc -O3 -march=native -fopenmp -shared -fPIC -Iinclude "$file" -o $out/plugin.so -lm
    build/fixed-tolerance $out/plugin.so
done >$out/fixed
tally "torch.testing, plain" <$out/fixed
cut -d' ' -f1,3 $out/fixed | tally "allclose at 1e-2, plain"
