# shellcheck shell=bash
# Completion for bash. Commands, options, cases and parameters come from the program itself.

# Prints the built-in targets, and NAME= and NAME=CHOICE for the cases among the words given.
_lockstep_names() {
    "$1" list 2>/dev/null | WORDS=" ${*:2} " awk '
        /^devices/ { exit }
        /^[^ ]/ { print name = $1; chosen = index(ENVIRON["WORDS"], " " name " ") || index(ENVIRON["WORDS"], " " name "/"); next }
        $1 == "variant" { print name "/" $2; next }
        chosen && NF > 1 { sub(/=.*/, "", $2); print $2 "=" }
        chosen && $1 == "choice" { for (i = 3; i <= NF; i += 2) print $2 "=" $i }'
}

_lockstep() {
    local program=${1/#\~/$HOME} line=${COMP_LINE:0:COMP_POINT} words candidate
    local word=${line##* }
    read -ra words <<<"${line%"$word"}"
    COMPREPLY=()
    while read -r candidate; do
        # Bash breaks words at "=", and so wants only what follows it.
        if [[ $word == *=* ]]; then
            [[ $candidate != "$word"* || $candidate == *= ]] || COMPREPLY+=("${candidate#*=}")
        elif [[ $candidate == "$word"* && $candidate != *=?* ]]; then
            COMPREPLY+=("$candidate")
        fi
    done < <(
        if ((${#words[@]} < 2)); then
            "$program" --help | awk '$1 == "lockstep" { print $2 } END { print "--help\n--version" }'
        elif [[ $word == -* ]]; then
            "$program" "${words[1]}" --help 2>/dev/null | awk '$1 ~ /^-/ { print $1 } END { print "--help" }'
        elif "$program" "${words[1]}" --help 2>/dev/null | grep -q '^lockstep.*TARGET'; then
            _lockstep_names "$program" "${words[@]:2}"
            [[ $word == *=* ]] || compgen -f -- "$word" | grep -E '\.(c|cu|py|so)$'
        fi
    )
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}

complete -o default -F _lockstep lockstep
