/* The cache must give the code that compiling afresh would give. */
#include "tests/support/plugins.h"

#define CHECK "lockstep check p.c n=4"
#define LIBRARY(folder, factor)                                                                              \
    "echo 'int factor(void) { return " factor "; }' >f.c; cc -c f.c; rm -f " folder                          \
    "/libf.a; ar rcs " folder "/libf.a f.o"
#define HEADER(path, factor) "echo '#define FACTOR " factor "' >" path

/* The port is right after the first commands, and wrong after the second. */
static void assert_notices(const char *before, const char *right, const char *wrong)
{
    write_plugin("p.c", before, USUAL);
    assert_has(shell_exits(1, IN_SCRATCH "mkdir i j; %s; " CHECK " || exit 9; %s; " CHECK, right, wrong),
               "FAIL    twice/port");
}

Test(plugin_cache, is_compiled_once_and_again_when_a_header_changes)
{
    shell_exits(0, IN_SCRATCH "mkdir 'my #1 dir' && printf '#!/bin/sh\\necho compiling >&2; exec cc \"$@\"' "
                              ">loud && chmod +x loud");
    write_plugin("my #1 dir/p.c", "#include \"a b.h\"", USUAL);
    write_scratch("my #1 dir/a b.h", "#define FACTOR 2\n");
    const char *check = IN_SCRATCH "CC=$SCRATCH/loud lockstep check 'my #1 dir/p.c'";
    assert_has(shell_exits(0, "%s", check), "compiling");
    assert_lacks(shell_exits(0, "%s", check), "compiling");
    write_scratch("my #1 dir/a b.h", "#define FACTOR 3\n");
    assert_has(shell_exits(1, "%s", check), "replay   lockstep check 'my #1 dir/p.c' twice/port");
}

Test(plugin_cache, a_linked_library_is_rebuilt)
{
    assert_notices("// lockstep-flags: -Li -lf\nint factor(void);\n#define FACTOR factor()",
                   LIBRARY("i", "2"), LIBRARY("i", "3"));
}

Test(plugin_cache, a_library_appears_earlier_on_the_search_path)
{
    assert_notices("// lockstep-flags: -lf\nint factor(void);\n#define FACTOR factor()",
                   "export LIBRARY_PATH=$PWD/i:$PWD/j; " LIBRARY("j", "2"), LIBRARY("i", "3"));
}

Test(plugin_cache, a_system_header_is_edited_and_keeps_its_date)
{
    assert_notices("// lockstep-flags: -isystem i\n#include <k.h>",
                   HEADER("i/k.h", "2") "; touch -d 2020-01-01 i/k.h",
                   HEADER("i/k.h", "3") "; touch -d 2020-01-01 i/k.h");
}

Test(plugin_cache, the_search_path_changes)
{
    assert_notices("#include <k.h>", HEADER("i/k.h", "2") ";" HEADER("j/k.h", "3") "; export CPATH=$PWD/i",
                   "CPATH=$PWD/j");
}

Test(plugin_cache, a_new_header_shadows_the_old)
{
    assert_notices("// lockstep-flags: -Ii\n#include \"k.h\"", HEADER("i/k.h", "2"), HEADER("k.h", "3"));
}

Test(plugin_cache, a_header_that_is_only_asked_after_appears)
{
    assert_notices("#if __has_include(\"k.h\")\n#define FACTOR 3\n#endif", "true", "touch k.h");
}

Test(plugin_cache, a_file_that_only_the_assembler_reads_is_edited)
{
    assert_notices("__asm__(\".pushsection .rodata; digit: .incbin \\\"digit\\\"; .popsection\");\n"
                   "extern const char digit;\n#define FACTOR (digit - '0')",
                   "echo 2 >digit", "echo 3 >digit");
}

/* This flag leaves the preprocessed text as it is. */
#define BY_A_FLAG "enum e { E };\n#define FACTOR (sizeof(enum e) / 2)"

Test(plugin_cache, a_file_of_flags_is_edited)
{
    assert_notices("// lockstep-flags: @flags\n" BY_A_FLAG, "echo -O1 >flags", "echo -fshort-enums >flags");
}

Test(plugin_cache, the_compiler_is_given_a_flag)
{
    assert_notices(BY_A_FLAG, "export CC=cc", "CC='env cc -fshort-enums'");
}

Test(plugin_cache, a_compiler_at_a_relative_path_is_edited)
{
    assert_notices(BY_A_FLAG,
                   "printf '#!/bin/sh\\nexec cc \"$@\"' >'i/my cc'; chmod +x i/*; export CC='./my cc'; cd i; "
                   "ln -s ../p.c",
                   "printf ' -fshort-enums' >>'my cc'");
}

Test(plugin_cache, a_compiler_that_is_named_and_missing_has_no_stand_in)
{
    write_plugin("p.c", "", USUAL);
    assert_has(shell_exits(3, IN_SCRATCH "CC='nothing -O2' " CHECK), "CC=nothing -O2 names no program");
}

Test(plugin_cache, a_source_that_changes_while_it_is_compiled_is_not_kept)
{
    write_scratch("editing", "#!/bin/sh\ncase \"$*\" in *' -c '*) [ -e done ] || " HEADER(
                                 "k.h", "2") "; touch done; esac\nexec cc \"$@\"");
    assert_notices("#include \"k.h\"", "chmod +x editing; export CC=./editing; " HEADER("k.h", "3"),
                   HEADER("k.h", "3"));
}

Test(plugin_cache, damaged_entries_are_made_again)
{
    write_plugin("p.c", "", USUAL);
    shell_exits(0, IN_SCRATCH "set -e; " CHECK
                              "; cp -r cache whole; truncate -s 2000 cache/*.o cache/*.so; " CHECK
                              "; diff -r cache whole");
}

Test(plugin_cache, a_run_is_not_resumed_with_another_shared_library)
{
    write_plugin("p.c", "// lockstep-flags: '-Lmy libs' -lf\nint factor(void);\n#define FACTOR factor()",
                 USUAL);
#define SHARED(factor)                                                                                       \
    "echo 'int factor(void) { return " factor "; }' | cc -shared -x c - -o 'my libs/libf.so'; "
    shell_exits(0, IN_SCRATCH
                "mkdir 'my libs'; " SHARED("2") "LD_LIBRARY_PATH=\"my libs:$LD_LIBRARY_PATH\" " CHECK
                                                " -o r.jsonl && sed -i '$d' r.jsonl");
    assert_has(shell_exits(2, IN_SCRATCH SHARED("3") "LD_LIBRARY_PATH=\"my libs:$LD_LIBRARY_PATH\" " CHECK
                                                     " -o r.jsonl --resume"),
               "other code");
}
