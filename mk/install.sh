#!/usr/bin/env bash
# Usage: mk/install.sh install|uninstall BUILD VERSION, with DESTDIR, PREFIX and LIBDIR set. One list serves both.
set -euo pipefail
shopt -s nullglob
umask 022

action=$1 build=$2 version=$3

# Shells other than bash leave the ~ of PREFIX=~/.local alone.
absolute() {
    realpath -ms -- "${1/#\~\//$HOME/}/"
}
prefix=$(absolute "${PREFIX-}") libdir=$(absolute "${LIBDIR-}")

# put MODE PATH COMMAND... makes the file from what the command prints. It is renamed into place, so a
# running program keeps its old copy.
put() {
    local mode=$1 path=$DESTDIR$2
    shift 2
    if [[ $action == uninstall ]]; then
        rm -f "$path"
        return
    fi
    mkdir -p "${path%/*}"
    "$@" >"$path.new" || { rm -f "$path.new" && exit 1; }
    chmod "$mode" "$path.new"
    mv -f "$path.new" "$path"
}

link() {
    rm -f "$DESTDIR$2"
    [[ $action == uninstall ]] || ln -s "$1" "$DESTDIR$2"
}

# The run path lets a program start from a prefix that the loader does not search.
pkg_config() {
    local name=$1 description=$2 libraries=$3 run_path=" -Wl,-rpath,\${libdir}"
    local own_prefix=${prefix// /\\ } own_libdir=${libdir// /\\ }
    [[ $prefix != /usr ]] || run_path=
    cat <<END
prefix=$own_prefix
includedir=\${prefix}/include
libdir=${own_libdir/#"$own_prefix"\//\$\{prefix\}/}

Name: $name
Description: $description
Version: $version
Cflags: -I\${includedir}
Libs: -L\${libdir}$run_path $libraries
END
}

put 755 "$prefix/bin/lockstep" cat "$build/lockstep"
put 755 "$prefix/libexec/lockstep/lockstep-worker" cat "$build/lockstep-worker"
for name in liblockstep liblockstep-cpu liblockstep-cuda; do
    put 755 "$libdir/$name.so.$version" cat "$build/lib/$name.so"
    link "$name.so.$version" "$libdir/$name.so.0"
    link "$name.so.0" "$libdir/$name.so"
done
put 644 "$libdir/pkgconfig/lockstep.pc" pkg_config lockstep "Lockstep's checks, and its algorithms on the CPU and CUDA" \
    "-llockstep -llockstep-cpu -llockstep-cuda"
put 644 "$libdir/pkgconfig/lockstep-cpu.pc" pkg_config lockstep-cpu "Lockstep's algorithms on the CPU" -llockstep-cpu
put 644 "$libdir/pkgconfig/lockstep-cuda.pc" pkg_config lockstep-cuda "Lockstep's algorithms on CUDA" -llockstep-cuda
up=$(realpath -ms --relative-to="$libdir" "$prefix")
for file in mk/*.cmake; do
    put 644 "$libdir/cmake/lockstep/${file#mk/}" awk -v up="$up" -v version="$version" '{ sub(/@UP_TO_PREFIX@/, up); sub(/@VERSION@/, version) } 1' "$file"
done
put 644 "$prefix/share/man/man1/lockstep.1" mk/manual.sh "$build/lockstep"
put 644 "$prefix/share/bash-completion/completions/lockstep" cat compare/program/cli/completion.sh
for file in include/*.h include/*/*.h; do
    put 644 "$prefix/$file" cat "$file"
done
for file in plots/*.* examples/*.* examples/*/*.* fixtures/samples/*; do
    put 644 "$prefix/share/lockstep/${file#fixtures/}" cat "$file"
done
for file in LICENSE ./*.md docs/*.* docs/*/*.*; do
    put 644 "$prefix/share/doc/lockstep/$file" cat "$file"
done

if [[ $action == install ]]; then
    echo "Installed in $DESTDIR$prefix"
    exit
fi
for folder in "$prefix"/{libexec,include,share,share/doc}/lockstep "$libdir/cmake/lockstep"; do
    [[ ! -d $DESTDIR$folder ]] || find "$DESTDIR$folder" -type d -empty -delete
done
