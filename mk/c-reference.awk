# Prints a public header as a page of Markdown. A comment at the margin describes the declarations under it, up to the
# next blank line or comment. It fails if an exported function has no such comment.

function describe(line) {
    sub(/^(\/\*| \*\/?) ?/, "", line)
    sub(/ *\*\/$/, "", line)
    if (sub(/^---- /, "## ", line))
        sub(/ -+$/, "", line)
    if (line ~ /^  /) {
        line = (indented ? "" : "\n") "    " line
        indented = 1
    } else {
        indented = 0
        if (line !~ /`[^`]*(lks|LKS)_/)
            gsub(/(lks|LKS)_[A-Za-z0-9_]+/, "`&`", line)
        if (match(line, /docs\/[a-z]+\.md/))
            sub(/docs\/[a-z]+\.md/, "[&](../" substr(line, RSTART + 5, RLENGTH - 5) ")", line)
    }
    prose = prose line "\n"
}

function declare(line, name) {
    name = line
    if (sub(/^#define /, "", name) || line ~ /^(LKS_API|typedef)/) {
        sub(/ *([({;].*| "?[0-9].*)$/, "", name)
        sub(/.*[ *]/, "", name)
        names = names (names ? ", " : "") "`" name "`"
    }
    if (line ~ /^enum/)
        names = "Constants"
    if (line ~ /^LKS_API/ && !prose) {
        print FILENAME ":" FNR ": " name " has no comment" >"/dev/stderr"
        failed = 1
    }
    if (line ~ /^#define [A-Z_]+\(/)
        sub(/\).*/, ")", line)
    # Continuation lines move left with the first.
    if (line ~ /^[^ ]/)
        exported = line ~ /^LKS_API/
    if (exported)
        line = substr(line, length("LKS_API ") + 1)
    code = code line "\n"
}

# What the preprocessor and inline functions do is private, unless it is a macro with a comment.
function flush() {
    sub(/\n+$/, "", prose)
    if (code !~ /^(#if|static)/ && (prose || code !~ /^#/)) {
        if (names) print "\n### " names
        if (prose) print "\n" prose
        if (code) print "\n```c\n" code "```"
    }
    prose = code = names = ""
}

FNR == 1 {
    header = substr(FILENAME, length("include/") + 1)
    print "# `<" header ">`\n\n<!-- `make c-reference` writes this page from the header. Edit that, not this. -->"
}
continued { continued = /\\$/; next }
/^#ifndef LOCKSTEP/ || !NF { flush() }
/^\/\*/ { flush(); in_comment = 1 }
in_comment { describe($0); in_comment = !/\*\//; next }
NF { declare($0); continued = /\\$/ }
END { flush(); exit failed }
