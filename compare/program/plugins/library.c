/* From objects to a shared library in the cache. It is linked anew each time, since only the linker knows
 * which libraries it would find today. */
#include "compare/program/plugins/build.h"

#include "common/paths.h"
#include "common/process.h"
#include "compare/program/plugins/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Frees the words. The linker's warnings are shown with the compiler's, and not again at each use. */
static lks_status run_linker(const plugin_build *b, text_list *words, const char *output)
{
    texts_add(words, "-o");
    texts_add(words, output);
    char *said = NULL;
    int status = run_program((const char *const *)words->at, b->recipe.folder, &said);
    if ((status || b->compiled) && !b->jitter)
        fputs(said, stderr);
    free(said);
    texts_free(words);
    return status ? bad_input("%.400s does not compile", b->name) : success();
}

/* Relocatable device code may call into other files, so it is linked on its own first. */
static lks_status link_device_code(plugin_build *b)
{
    text_list words = {0};
    texts_extend(&words, &b->compilers[LANGUAGE_CUDA]);
    add_each(&words, "-dlink -Xcompiler=-fPIC");
    keep_nvcc_files(b, &words);
    if (b->architecture)
        texts_add(&words, b->architecture);
    if (takes_own_flags(b, LANGUAGE_CUDA))
        texts_extend(&words, &b->recipe.own_flags);
    texts_extend(&words, &b->objects);
    for (int i = 0; i < b->recipe.objects.count; i++)
        if (!text_ends_with(b->recipe.objects.at[i], ".so"))
            texts_add(&words, b->recipe.objects.at[i]);
    for (int i = 0; i < b->recipe.link_flags.count; i++)
        if (strncmp(b->recipe.link_flags.at[i], "-Wl,", 4) != 0)
            texts_add(&words, b->recipe.link_flags.at[i]);
    texts_addf(&b->objects, "%s/device.o", b->folder);
    return run_linker(b, &words, b->objects.at[b->objects.count - 1]);
}

static bool is_asked_for(const recipe *r, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    EACH (flag, r->link_flags) {
        const char *wanted = strncmp(*flag, "-l", 2) == 0 ? *flag + 2 : *flag;
        size_t length = strlen(wanted);
        if (*wanted == ':' ? text_is(name, wanted + 1)
                           : strncmp(name, "lib", 3) == 0 && strncmp(name + 3, wanted, length) == 0 &&
                                 name[3 + length] == '.')
            return true;
    }
    return false;
}

/* A verdict also belongs to the libraries that -l found, though a shared one leaves no trace in the plug-in's
 * bytes. The linker does not escape spaces in its rule, but it also gives each file a line that ends in a
 * colon. */
static void note_libraries(const plugin_build *b, const char *rule)
{
    FILE *file = fopen(rule, "re");
    char *line = NULL;
    for (size_t room = 0; file && getline(&line, &room, file) >= 0;) {
        if (!text_ends_with(line, ":\n"))
            continue;
        *strrchr(line, ':') = '\0';
        char *path = *line == '/' ? text_copy(line) : text_of("%s/%s", b->recipe.folder, line);
        if (is_asked_for(&b->recipe, path))
            note_input(path);
        free(path);
    }
    free(line);
    if (file)
        fclose(file);
}

/* -Bsymbolic keeps a plug-in's own `step` or `saxpy_` from being taken for the C library's or OpenBLAS's.
 * Flags such as -foffload and -flto are needed here as well as when compiling. */
static lks_status link_host_code(const plugin_build *b, const char *library)
{
    language driver = b->used[LANGUAGE_FORTRAN] ? LANGUAGE_FORTRAN
                      : b->used[LANGUAGE_CXX]   ? LANGUAGE_CXX
                                                : LANGUAGE_C;
    text_list words = {0};
    texts_extend(&words, &b->compilers[driver]);
    add_each(&words, "-shared -fopenmp -Wl,-Bsymbolic");
    texts_extend(&words, &b->objects);
    texts_extend(&words, &b->recipe.objects);
    if (takes_own_flags(b, driver))
        texts_extend(&words, &b->recipe.own_flags);
    texts_extend(&words, &b->recipe.link_flags);
    add_each(&words, "-Wl,--as-needed -lm");
    texts_extend(&words, &b->toolkit.link_flags);
    if (driver == LANGUAGE_FORTRAN && b->used[LANGUAGE_CXX])
        texts_add(&words, "-lstdc++");
    char *rule = text_of("%s/link.d", b->folder);
    if (b->recipe.link_flags.count) {
        texts_add(&words, "-Xlinker");
        texts_addf(&words, "--dependency-file=%s", rule);
    }
    lks_status status = run_linker(b, &words, library);
    note_libraries(b, rule);
    free(rule);
    return status;
}

lks_status link_library(plugin_build *b, char **library)
{
    if (b->recipe.relocatable)
        TRY(link_device_code(b));
    char *built = text_of("%s/plugin.so", b->folder);
    lks_status status = link_host_code(b, built);
    char *key = text_of("library %" PRIx64, hash_file(0, built));
    status = status.code ? status : cache_entry(key, library);
    if (!status.code) {
        text_add(library, ".so");
        status = cache_store(built, *library);
    }
    free(key);
    free(built);
    return status;
}
