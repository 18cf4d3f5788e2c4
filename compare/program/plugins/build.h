/* One build of a plug-in, which compile.c leads, objects.c compiles and library.c links. */
#ifndef COMPARE_PROGRAM_PLUGINS_BUILD_H
#define COMPARE_PROGRAM_PLUGINS_BUILD_H

#include "compare/program/plugins/recipe.h"
#include "compare/program/plugins/tools.h"

typedef struct {
    const char *name, *cpu;
    recipe recipe;
    text_list compilers[LANGUAGES];
    bool used[LANGUAGES];
    cuda_toolkit toolkit;
    char *headers;
    char *architecture; /* nvcc's flag; NULL if the plug-in gives its own */
    char *folder;       /* for this build's own files */
    char *jitter;       /* in a jittered build, the path of its assembler macros; otherwise NULL */
    text_list objects;
    bool compiled; /* some object was not in the cache */
} plugin_build;

/* Adds the object of the recipe's source at `index`, which is compiled unless the cache has it. */
lks_status add_object(plugin_build *b, int index);
/* Links the objects. *library is a new string. */
lks_status link_library(plugin_build *b, char **library);

/* nvcc otherwise names its temporary files for its process, and those names make each build's bytes differ.
 */
static inline void keep_nvcc_files(const plugin_build *b, text_list *words)
{
    texts_add(words, "--keep");
    texts_addf(words, "--keep-dir=%s", b->folder);
}

/* The plug-in's other flags go to the sources that share its compiler: nvcc, or the host's. */
static inline bool takes_own_flags(const plugin_build *b, language which)
{
    return (which == LANGUAGE_CUDA) == (language_of(b->recipe.sources.at[0]) == LANGUAGE_CUDA);
}

#endif
