/* From a source to an object in the cache. Only the compiler knows which headers it would find today, so it
 * is asked each time, and the object is named for the answer. */
#include "compare/program/plugins/build.h"

#include "common/paths.h"
#include "common/process.h"
#include "common/random.h"
#include "compare/program/plugins/cache.h"
#include "compare/program/plugins/dependencies.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each operation must be a scalar instruction of its own, or a call by name. An overflow of a signed integer
 * traps, since the reference's answer then means nothing. */
static void add_jitter_flags(const plugin_build *b, language own, text_list *words)
{
    text_list flags = split_text("-w -fno-lto -fno-tree-vectorize -fno-tree-slp-vectorize -ffp-contract=off "
                                 "-fno-optimize-sibling-calls -fplt -mno-red-zone "
                                 "-fsanitize=signed-integer-overflow -fsanitize-undefined-trap-on-error",
                                 " ");
    if (own != LANGUAGE_FORTRAN)
        texts_add(&flags, "-fno-builtin");
    if (own != LANGUAGE_CUDA)
        texts_add(&flags, "-O1");
    texts_add(&flags, "-Xassembler");
    texts_add(&flags, b->jitter);
    EACH (flag, flags)
        texts_addf(words, "%s%s", own == LANGUAGE_CUDA ? "-Xcompiler=" : "", *flag);
    texts_free(&flags);
}

/* The command, less what it is to write. */
static text_list command_for(const plugin_build *b, int index)
{
    static const char *const flags[] = {
        [LANGUAGE_C] = "-x c -Werror=implicit-function-declaration -fno-semantic-interposition",
        [LANGUAGE_CXX] = "-fno-semantic-interposition",
        [LANGUAGE_FORTRAN] = "-gno-record-gcc-switches", /* -J names a folder that differs each time */
        [LANGUAGE_CUDA] = "-x cu -O3 -lineinfo -Xcompiler=-fPIC,-fopenmp,-march=native"};
    const recipe *r = &b->recipe;
    language own = language_of(r->sources.at[index]);
    text_list words = {0};
    texts_extend(&words, &b->compilers[own]);
    add_each(&words, flags[own]);
    if (own != LANGUAGE_CUDA)
        add_each(&words, "-O3 -g1 -fPIC -fopenmp -march=native");
    if (own == LANGUAGE_C || own == LANGUAGE_CXX)
        texts_extend(&words, &b->toolkit.include_flags);
    if (own == LANGUAGE_CUDA && b->architecture)
        texts_add(&words, b->architecture);
    if (own == LANGUAGE_CUDA && r->relocatable)
        texts_add(&words, "-rdc=true");
    texts_addf(&words, "-I%s", b->headers);
    if (index && own != LANGUAGE_FORTRAN) /* several of them may have a main */
        texts_addf(&words, "-Dmain=lks_unused_main_%d", index);
    texts_extend(&words, &r->shared_flags);
    if (takes_own_flags(b, own))
        texts_extend(&words, &r->own_flags);
    if (own == LANGUAGE_FORTRAN)
        texts_extend(&words, &r->fortran_flags);
    if (b->jitter)
        add_jitter_flags(b, own, &words);
    texts_add(&words, r->sources.at[index]);
    return words;
}

/* With `said`, what the compiler prints goes there. */
static bool run_compiler(const plugin_build *b, int index, const char *action, const char *output,
                         char **said)
{
    text_list words = command_for(b, index);
    language own = language_of(b->recipe.sources.at[index]);
    if (own == LANGUAGE_CUDA)
        keep_nvcc_files(b, &words);
    if (own == LANGUAGE_FORTRAN)
        texts_addf(&words, "-J%s", b->folder);
    add_each(&words, action);
    texts_add(&words, output);
    int status = run_program((const char *const *)words.at, b->recipe.folder, said);
    texts_free(&words);
    return status == 0;
}

/* A word may name a file that no rule lists: the compiler itself, or one that holds more flags. */
static uint64_t hash_command(const plugin_build *b, int index, uint64_t hash)
{
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                            "COMPILER_PATH", "GCC_EXEC_PREFIX"};
    text_list words = command_for(b, index);
    for (int i = 0; i < words.count; i++) {
        const char *word = words.at[i], *equals = strchr(word, '=');
        const char *name = *word == '-' && equals ? equals + 1 : word + (*word == '@');
        char *path = *name == '/' ? text_of("%s", name) : text_of("%s/%s", b->recipe.folder, name);
        hash = hash_file(random_mix_text(hash, word), path);
        free(path);
    }
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        hash = random_mix_text(hash + 1, value ? value : "");
    }
    char *version = ask_tool(&b->compilers[language_of(b->recipe.sources.at[index])], "--version");
    hash = random_mix_text(random_mix_text(hash, version), b->cpu);
    free(version);
    texts_free(&words);
    return hash;
}

/* gfortran looks for a module beside the sources before it looks among those that this build has made. */
static lks_status check_module(const plugin_build *b, const char *path)
{
    char *fresh = text_of("%s%s", b->folder, strrchr(path, '/'));
    bool stale =
        text_ends_with(path, ".mod") && access(fresh, F_OK) == 0 && hash_file(0, fresh) != hash_file(0, path);
    free(fresh);
    return stale
               ? bad_input(
                     "%.400s is left from another build, and would be used in place of its source; delete it",
                     path)
               : success();
}

/* The assembler may be told to read files of its own, of which the compiler knows nothing. */
static bool assembler_reads_files(const char *preprocessed)
{
    FILE *file = fopen(preprocessed, "re");
    char *line = NULL;
    size_t room = 0;
    bool found = false;
    while (file && !found && getline(&line, &room, file) > 0)
        found = strstr(line, ".incbin") || strstr(line, ".include ");
    free(line);
    if (file)
        fclose(file);
    return found;
}

/* *entry stays NULL if the compiler can't say what it would read. The scan also writes Fortran's modules,
 * which later sources need. */
static lks_status find_entry(const plugin_build *b, int index, char **entry)
{
    static const char preprocess[] = "-w -D__DATE__=\"\" -D__TIME__=\"\" -E -MD -MT target -o";
    static const char *const scans[] = {[LANGUAGE_C] = preprocess,
                                        [LANGUAGE_CXX] = preprocess,
                                        [LANGUAGE_FORTRAN] = "-cpp -fsyntax-only -M -MF",
                                        [LANGUAGE_CUDA] = "-M -MT target -o"};
    const char *scan = scans[language_of(b->recipe.sources.at[index])];
    char *text = text_of("%s/%d.i", b->folder, index), *rule = text_of("%s/%d.d", b->folder, index),
         *said = NULL;
    bool scanned = run_compiler(b, index, scan, scan == preprocess ? text : rule, &said);
    text_list inputs = read_dependencies(rule, b->recipe.folder);
    uint64_t hash = hash_command(b, index, hash_file(0, text));
    lks_status status = success();
    for (int i = 0; i < inputs.count && !status.code; i++) {
        note_input(inputs.at[i]);
        hash = hash_file(hash, inputs.at[i]);
        status = check_module(b, inputs.at[i]);
    }
    char *key = text_of("object %" PRIx64, hash);
    if (!status.code && scanned && inputs.count && !assembler_reads_files(text))
        status = cache_entry(key, entry);
    texts_free(&inputs);
    free(key);
    free(said);
    free(rule);
    free(text);
    return status;
}

/* An object is kept only if nothing changed while it was being compiled. */
static lks_status compile(plugin_build *b, int index, const char *entry, const char *kept)
{
    char *built = text_of("%s/%d.o", b->folder, index), *after = NULL, *said = NULL;
    lks_status status = run_compiler(b, index, "-c -o", built, b->jitter ? &said : NULL)
                            ? find_entry(b, index, &after)
                            : bad_input("%.400s does not compile", b->name);
    b->compiled = true;
    bool keeps = entry && after && text_is(entry, after);
    if (keeps)
        status = cache_store(built, kept);
    texts_add(&b->objects, keeps ? kept : built);
    free(said);
    free(after);
    free(built);
    return status;
}

lks_status add_object(plugin_build *b, int index)
{
    char *entry = NULL;
    TRY(find_entry(b, index, &entry));
    if (!entry)
        return compile(b, index, NULL, NULL);
    char *kept = text_of("%s.o", entry);
    int lock = cache_lock(entry);
    lks_status status = success();
    if (cache_has(kept))
        texts_add(&b->objects, kept);
    else
        status = compile(b, index, entry, kept);
    if (lock >= 0)
        close(lock);
    free(kept);
    free(entry);
    return status;
}
