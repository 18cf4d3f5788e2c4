#!/usr/bin/env bash
# Prints a line for each field of the public structs under an include folder, with its offset and size, and for each constant.
set -euo pipefail

object=$(mktemp)
trap 'rm -f "$object"' EXIT
printf '#include "%s"\n' "$1"/*.h "$1"/lockstep/*.h | cc -I"$1" -x c -c -g -fno-eliminate-unused-debug-types -o "$object" -

commands=()
while read -r kind name; do
    commands+=(-ex "echo $name\\n" -ex "ptype/o $kind $name")
done < <(sed -nE 's/^typedef (struct|enum) (lks_[a-z_]+) \{.*/\1 \2/p' "$1"/*.h "$1"/lockstep/*.h)
gdb -batch -nx "${commands[@]}" "$object" | awk '
    /^lks_/ { name = $1 }
    /= enum/ { gsub(/.*\{|\}| /, ""); count = split($0, items, ","); value = -1
               for (i = 1; i <= count; i++) { value = split(items[i], parts, "=") > 1 ? parts[2] : value + 1; print parts[1], value } }
    /\|.*;$/ { gsub(/[\/*|;]/, ""); $1 = $1; print name, $0 }'
