#include "compare/program/plugins/compile.h"

#include "common/output_file.h"
#include "common/process.h"
#include "common/system.h"
#include "compare/program/plugins/cache.h"
#include "compare/program/plugins/recipe.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA, LANGUAGES } language;

typedef struct {
    recipe recipe;
    char *compilers[LANGUAGES];
    bool used[LANGUAGES];
    char *headers, *toolkit, *architecture, *folder; /* the last holds this build's own files */
    text_list objects, inputs;
} build;

static language language_of(const char *path)
{
    return text_ends_with(path, ".cu")  ? LANGUAGE_CUDA
           : text_ends_with(path, ".c") ? LANGUAGE_C
                                        : LANGUAGE_CXX;
}

bool is_plugin_name(const char *word)
{
    static const char *const endings[] = {".c", ".cu", ".so", ".cpp", ".cc", ".cxx"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(word, endings[i]))
            return true;
    return false;
}

static void add_each(text_list *words, const char *text)
{
    text_list each = split_text(text, " ");
    texts_extend(words, &each);
    texts_free(&each);
}

/* Frees the list. */
static bool run_words(text_list *words, const char *folder)
{
    int status = run_program((const char *const *)words->at, folder, NULL);
    texts_free(words);
    return status == 0;
}

static char *find_compiler(language which)
{
    static const char *const variables[] = {"CC", "CXX", "NVCC"}, *const usual[] = {"cc", "c++", "nvcc"};
    const char *named = getenv(variables[which]);
    char *path = find_on_path(named && *named && !strchr(named, ' ') ? named : usual[which]);
    return path || which != LANGUAGE_CUDA || (named && *named) ? path
                                                               : find_on_path("/usr/local/cuda/bin/nvcc");
}

static lks_status find_tools(build *b, const compile_target *target, const char *path)
{
    static const char *const names[] = {"a C compiler (cc, or set CC)", "a C++ compiler (c++, or set CXX)",
                                        "nvcc (put it on PATH, or set NVCC)"};
    for (int i = 0; i < b->recipe.sources.count; i++)
        b->used[language_of(b->recipe.sources.at[i])] = true;
    b->used[LANGUAGE_CXX] |= b->used[LANGUAGE_CUDA];
    for (int which = LANGUAGES - 1; which >= 0; which--)
        if (!(b->compilers[which] = find_compiler(which)) && b->used[which])
            return failure(LKS_ERROR_UNAVAILABLE, "%.300s needs %s", path, names[which]);
    char *nvcc = b->compilers[LANGUAGE_CUDA] ? realpath(b->compilers[LANGUAGE_CUDA], NULL) : NULL;
    b->toolkit = nvcc ? text_of("%.*s/..", (int)(strrchr(nvcc, '/') - nvcc), nvcc) : NULL;
    free(nvcc);
    const char *capability = target->capability ? target->capability : "", *dot = strchr(capability, '.');
    b->architecture = dot ? text_of("-arch=sm_%.*s%s", (int)(dot - capability), capability, dot + 1)
                          : text_of("-arch=sm_80");
    b->headers = find_beside_program("include/lockstep.h");
    if (!b->headers)
        return failure(LKS_ERROR_UNAVAILABLE,
                       "include/lockstep.h is not beside the program; is it fully installed?");
    *strrchr(b->headers, '/') = '\0';
    return success();
}

static bool names_architecture(const text_list *flags)
{
    for (int i = 0; i < flags->count; i++) {
        const char *flag = flags->at[i];
        if (strstr(flag, "-arch") == flag || strstr(flag, "--gpu-arch") == flag ||
            strstr(flag, "arch=compute_"))
            return true;
    }
    return false;
}

static bool compile_source(build *b, int index)
{
    const char *source = b->recipe.sources.at[index];
    text_list words = {0};
    language own = language_of(source);
    char *object = text_of("%s/%d.o", b->folder, index), *rule = text_of("%s/%d.d", b->folder, index);
    texts_add(&words, b->compilers[own]);
    if (own == LANGUAGE_CUDA) {
        add_each(&words, "-O3 -lineinfo -Xcompiler=-fPIC,-fopenmp,-march=native");
        if (!names_architecture(&b->recipe.own_flags))
            texts_add(&words, b->architecture);
    } else {
        add_each(&words, own == LANGUAGE_C
                             ? "-Werror=implicit-function-declaration -O3 -g1 -fPIC -fopenmp -march=native"
                             : "-O3 -g1 -fPIC -fopenmp -march=native");
        add_each(&words, "-fno-semantic-interposition");
        if (b->toolkit)
            texts_addf(&words, "-idirafter%s/include", b->toolkit);
    }
    texts_addf(&words, "-I%s", b->headers);
    if (index) /* several of them may have a main */
        texts_addf(&words, "-Dmain=lks_unused_main_%d", index);
    texts_extend(&words, &b->recipe.shared_flags);
    if ((own == LANGUAGE_CUDA) == (language_of(b->recipe.sources.at[0]) == LANGUAGE_CUDA))
        texts_extend(&words, &b->recipe.own_flags);
    add_each(&words, "-MMD -MT target -MF");
    texts_add(&words, rule);
    add_each(&words, own == LANGUAGE_CUDA ? "-x cu -c" : own == LANGUAGE_C ? "-x c -c" : "-c");
    texts_add(&words, source);
    texts_addf(&words, "-o");
    texts_add(&words, object);
    bool compiled = run_words(&words, b->recipe.folder);
    texts_add(&b->inputs, source);
    read_dependencies(rule, b->recipe.folder, &b->inputs);
    texts_add(&b->objects, object);
    free(object);
    free(rule);
    return compiled;
}

/* -Bsymbolic keeps a plug-in's own `step` or `saxpy_` from being taken for the C library's or OpenBLAS's. */
static bool link_library(build *b, const char *library)
{
    text_list words = {0};
    texts_add(&words, b->compilers[b->used[LANGUAGE_CXX] ? LANGUAGE_CXX : LANGUAGE_C]);
    add_each(&words, "-shared -fopenmp -Wl,-Bsymbolic -o");
    texts_add(&words, library);
    texts_extend(&words, &b->objects);
    texts_extend(&words, &b->recipe.objects);
    texts_extend(&b->inputs, &b->recipe.objects);
    texts_extend(&words, &b->recipe.link_flags);
    add_each(&words, "-Wl,--as-needed -lm");
    char *libraries = b->toolkit ? text_of("%s/lib64", b->toolkit) : NULL;
    if (libraries && (b->used[LANGUAGE_CUDA] || access(libraries, F_OK) == 0)) {
        texts_addf(&words, "-L%s", libraries);
        texts_addf(&words, "-Wl,-rpath,%s", libraries);
        add_each(&words, "-lcublas -lcublasLt -lcufft -lcudart_static -ldl -lrt -lpthread");
    }
    free(libraries);
    return run_words(&words, b->recipe.folder);
}

/* nvcc hands its words to a shell in double quotes, where these would be expanded. */
static lks_status check_nvcc_words(const build *b)
{
    const text_list *lists[] = {&b->recipe.sources, &b->recipe.shared_flags, &b->recipe.own_flags};
    const char *unsafe = strpbrk(b->folder, "`$\"\\\n") ? b->folder : NULL;
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (int i = 0; i < lists[list]->count; i++) {
            const char *word = lists[list]->at[i];
            unsafe = strpbrk(word, list ? "`$" : "`$\"\\\n") ? word : unsafe;
        }
    return unsafe && b->used[LANGUAGE_CUDA]
               ? bad_input("nvcc would let a shell expand %.300s; rename it without ` $ \" or \\", unsafe)
               : success();
}

static lks_status make_library(build *b, const char *path, const char *entry, char **library)
{
    double began = file_clock();
    b->folder = text_of("%s.XXXXXX", entry);
    TRY(check_nvcc_words(b));
    if (!mkdtemp(b->folder))
        return file_failure("make the folder", b->folder);
    char *built = text_of("%s/plugin.so", b->folder);
    bool compiled = true;
    for (int i = 0; compiled && i < b->recipe.sources.count; i++)
        compiled = compile_source(b, i);
    lks_status status = compiled && link_library(b, built)
                            ? cache_store(entry, built, &b->inputs, began, library)
                            : bad_input("%.400s does not compile", path);
    run_program((const char *[]){"rm", "-rf", "--", b->folder, NULL}, NULL, NULL);
    free(built);
    return status;
}

/* All that decides the code, but for the files that are read. */
static char *key_of(const build *b, const compile_target *target)
{
    char *key = text_of(LKS_VERSION "\n%s\n%s\n%s\n%s", b->recipe.sources.at[0], b->headers, b->architecture,
                        target->cpu ? target->cpu : "");
    for (int which = 0; which < LANGUAGES; which++) {
        struct stat facts;
        if (b->used[which] && stat(b->compilers[which], &facts) == 0)
            text_add(&key, "\n%s %lld", b->compilers[which], (long long)facts.st_mtime);
    }
    return key;
}

static lks_status find_or_make(build *b, const char *path, const compile_target *target, char **library)
{
    TRY(read_recipe(path, &b->recipe));
    TRY(find_tools(b, target, path));
    char *key = key_of(b, target), *entry = NULL;
    lks_status status = cache_entry(key, &entry);
    int lock = status.code ? -1 : cache_lock(entry);
    if (!status.code && !(*library = cache_find(entry)))
        status = make_library(b, path, entry, library);
    if (lock >= 0)
        close(lock);
    free(key);
    free(entry);
    return status;
}

lks_status compile_plugin(const char *path, const compile_target *target, char **library)
{
    *library = NULL;
    if (text_ends_with(path, ".so"))
        return (*library = realpath(path, NULL)) ? success() : file_failure("read", path);
    build b = {0};
    lks_status status = find_or_make(&b, path, target, library);
    for (int which = 0; which < LANGUAGES; which++)
        free(b.compilers[which]);
    recipe_free(&b.recipe);
    free(b.headers);
    free(b.toolkit);
    free(b.architecture);
    free(b.folder);
    texts_free(&b.objects);
    texts_free(&b.inputs);
    return status;
}
