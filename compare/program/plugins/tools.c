#include "compare/program/plugins/tools.h"

#include "common/process.h"
#include "common/system.h"
#include "compare/program/plugins/recipe.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

language language_of(const char *path)
{
    static const char *const fortran[] = {".f", ".for", ".f90", ".f95", ".f03", ".f08"};
    for (size_t i = 0; i < COUNT_OF(fortran); i++)
        if (text_ends_with(path, fortran[i]))
            return LANGUAGE_FORTRAN;
    return text_ends_with(path, ".cu")  ? LANGUAGE_CUDA
           : text_ends_with(path, ".c") ? LANGUAGE_C
                                        : LANGUAGE_CXX;
}

void add_each(text_list *words, const char *text)
{
    text_list each = split_text(text, " ");
    texts_extend(words, &each);
    texts_free(&each);
}

char *ask_tool(const text_list *command, const char *words)
{
    text_list all = {0};
    char *answer = NULL;
    texts_extend(&all, command);
    add_each(&all, words);
    run_program((const char *const *)all.at, NULL, &answer);
    texts_free(&all);
    return must_have(answer);
}

/* Compilers run in the plug-in's folder, where a relative path would name something else. */
static bool add_program(text_list *command, const char *name)
{
    char *path = find_on_path(name), *here = path && *path != '/' ? getcwd(NULL, 0) : NULL;
    if (path)
        texts_addf(command, "%s%s%s", here ? here : "", here ? "/" : "", path);
    free(here);
    free(path);
    return command->count > 0;
}

/* As in make, the value may be a wrapper and a compiler, or have flags. */
static bool add_named(text_list *command, const char *value)
{
    if (add_program(command, value))
        return true;
    text_list words = split_words(value);
    if (words.count && add_program(command, words.at[0]))
        texts_extend(command, &(text_list){words.count - 1, words.at + 1});
    texts_free(&words);
    return command->count > 0;
}

lks_status find_compiler(language which, const char *path, text_list *command)
{
    static const struct {
        const char *variable, *usual, *what;
    } compilers[] = {[LANGUAGE_C] = {"CC", "cc", "a C compiler"},
                     [LANGUAGE_CXX] = {"CXX", "c++", "a C++ compiler"},
                     [LANGUAGE_FORTRAN] = {"FC", "gfortran", "a Fortran compiler"},
                     [LANGUAGE_CUDA] = {"NVCC", "nvcc", "nvcc"}};
    const char *variable = compilers[which].variable, *what = compilers[which].what,
               *named = getenv(variable);
    if (named && *named)
        return add_named(command, named)
                   ? success()
                   : failure(LKS_ERROR_UNAVAILABLE, "%.200s needs %s, and %s=%.200s names no program", path,
                             what, variable, named);
    if (add_program(command, compilers[which].usual) ||
        (which == LANGUAGE_CUDA && add_program(command, "/usr/local/cuda/bin/nvcc")))
        return success();
    return failure(LKS_ERROR_UNAVAILABLE, "%.300s needs %s (put %s on PATH, or set %s)", path, what,
                   compilers[which].usual, variable);
}

static bool has_file(const char *folder, const char *name)
{
    char *path = text_of("%s/%s", folder, name);
    bool there = access(path, F_OK) == 0;
    free(path);
    return there;
}

/* nvcc knows its own top folder, in NVIDIA's layout and in conda's. Debian's and Ubuntu's has none, since its
 * headers and libraries lie with the system's. */
cuda_toolkit find_toolkit(const text_list *nvcc)
{
    static const char label[] = "#$ TOP=";
    static const char *const libraries[][2] = {{"libcublas.so", "-lcublas"},
                                               {"libcublasLt.so", "-lcublasLt"},
                                               {"libcufft.so", "-lcufft"},
                                               {"libcudadevrt.a", "-lcudadevrt"},
                                               {"libcudart_static.a", "-lcudart_static"}};
    cuda_toolkit toolkit = {0};
    if (!nvcc->count)
        return toolkit;
    char *steps = ask_tool(nvcc, "--dryrun -E -x cu /dev/null"), *top = strstr(steps, label), *folder = NULL;
    if (top) {
        top += strlen(label);
        top[strcspn(top, "\n")] = '\0';
        folder = text_of("%s/%s", top, has_file(top, "lib64") ? "lib64" : "lib");
        texts_addf(&toolkit.include_flags, "-idirafter%s/include", top);
        texts_addf(&toolkit.link_flags, "-L%s", folder);
        texts_add(&toolkit.link_flags, "-Xlinker");
        texts_addf(&toolkit.link_flags, "-rpath=%s", folder);
    }
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (has_file(folder ? folder : "/usr/lib/x86_64-linux-gnu", libraries[i][0]))
            texts_add(&toolkit.link_flags, libraries[i][1]);
    add_each(&toolkit.link_flags, "-ldl -lrt -lpthread");
    free(folder);
    free(steps);
    return toolkit;
}

void toolkit_free(cuda_toolkit *toolkit)
{
    texts_free(&toolkit->include_flags);
    texts_free(&toolkit->link_flags);
}

char *architecture_flag(const text_list *nvcc, const char *capability)
{
    static const char label[] = "compute_";
    const char *dot = capability ? strchr(capability, '.') : NULL;
    /* With no GPU the code is never run. Every toolkit knows Ampere, and most users' kernels compile for it.
     */
    long card = dot ? 10 * strtol(capability, NULL, 10) + strtol(dot + 1, NULL, 10) : 80, nearest = 0,
         oldest = 0;
    char *list = ask_tool(nvcc, "--list-gpu-arch");
    for (char *at = list; (at = strstr(at, label));) {
        long known = strtol(at + strlen(label), &at, 10);
        nearest = known <= card ? GREATER(nearest, known) : nearest;
        oldest = oldest ? LESSER(oldest, known) : known;
    }
    free(list);
    if (card < oldest)
        fprintf(stderr,
                "warning: this nvcc starts at sm_%ld, so its code can't run on this sm_%ld card; set NVCC to "
                "an older one\n",
                oldest, card);
    /* The driver compiles PTX for a card that came after the toolkit. */
    return nearest && nearest < card ? text_of("-arch=compute_%ld", nearest)
                                     : text_of("-arch=sm_%ld", GREATER(card, oldest));
}
