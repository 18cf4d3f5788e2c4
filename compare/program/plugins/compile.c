#include "compare/program/plugins/compile.h"

#include "common/embed.h"
#include "common/output_file.h"
#include "common/paths.h"
#include "common/system.h"
#include "compare/program/plugins/build.h"
#include "compare/program/plugins/cache.h"

#include <stdlib.h>
#include <string.h>

EMBED(jitter_macros, "compare/program/plugins/jitter.s");

bool is_plugin_name(const char *word)
{
    static const char *const endings[] = {".c", ".cu", ".so", ".cpp", ".cc", ".cxx", ".py"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(word, endings[i]))
            return true;
    return false;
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

static lks_status find_tools(plugin_build *b, const char *capability)
{
    for (int i = 0; i < b->recipe.sources.count; i++)
        b->used[language_of(b->recipe.sources.at[i])] = true;
    b->used[LANGUAGE_CUDA] |= b->recipe.relocatable;
    b->used[LANGUAGE_CXX] |= b->used[LANGUAGE_CUDA];
    for (int which = LANGUAGES - 1; which >= 0; which--) {
        lks_status found = find_compiler(which, b->name, &b->compilers[which]);
        if (found.code && b->used[which])
            return found;
    }
    b->toolkit = find_toolkit(&b->compilers[LANGUAGE_CUDA]);
    if (b->used[LANGUAGE_CUDA] && !names_architecture(&b->recipe.own_flags))
        b->architecture = architecture_flag(&b->compilers[LANGUAGE_CUDA], capability);
    b->headers = find_beside_program("include/lockstep.h");
    if (!b->headers)
        return failure(LKS_ERROR_UNAVAILABLE,
                       "include/lockstep.h is not beside the program; is it fully installed?");
    *strrchr(b->headers, '/') = '\0';
    return success();
}

/* nvcc hands its words to a shell in double quotes, where these would be expanded. */
static lks_status check_nvcc_words(const plugin_build *b)
{
    const recipe *r = &b->recipe;
    const text_list none = {0},
                    *lists[] = {&r->sources, r->relocatable ? &r->objects : &none, &r->shared_flags,
                                &r->own_flags, r->relocatable ? &r->link_flags : &none};
    const char *unsafe = strpbrk(b->folder, "`$\"\\\n") ? b->folder : NULL;
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (int i = 0; i < lists[list]->count; i++) {
            const char *word = lists[list]->at[i];
            bool is_path = list < 2;
            unsafe =
                strncmp(word, "-Wl,", 4) != 0 && strpbrk(word, is_path ? "`$\"\\\n" : "`$") ? word : unsafe;
        }
    return unsafe && b->used[LANGUAGE_CUDA]
               ? bad_input("nvcc would let a shell expand %.300s; rename it without ` $ \" or \\", unsafe)
               : success();
}

static lks_status write_jitter_macros(plugin_build *b)
{
    output_file file;
    TRY(cache_entry(jitter_macros, &b->jitter));
    text_add(&b->jitter, ".s");
    TRY(output_open(&file, b->jitter));
    fputs(jitter_macros, file.stream);
    return output_close(&file, success());
}

static lks_status make_library(plugin_build *b, const char *capability, char **library)
{
    TRY(read_recipe(b->name, &b->recipe));
    EACH (object, b->recipe.objects)
        note_input(*object);
    TRY(find_tools(b, capability));
    TRY(cache_entry("build", &b->folder));
    text_add(&b->folder, ".XXXXXX");
    TRY(check_nvcc_words(b));
    if (!mkdtemp(b->folder))
        return file_failure("make the folder", b->folder);
    lks_status status = success();
    for (int i = 0; !status.code && i < b->recipe.sources.count; i++)
        status = add_object(b, i);
    status = status.code ? status : link_library(b, library);
    remove_folder(b->folder);
    return status;
}

lks_status compile_plugin(const char *path, const compile_target *target, char **library)
{
    *library = NULL;
    note_input(path);
    bool ready = text_ends_with(path, ".so") || text_ends_with(path, ".py");
    if (target->jittered && (ready || !is_plugin_name(path)))
        return failure(LKS_ERROR_UNAVAILABLE, "there is no source to rebuild");
    if (ready)
        return (*library = realpath(path, NULL)) ? success() : file_failure("read", path);
    plugin_build b = {.name = path, .cpu = target->cpu ? target->cpu : ""};
    lks_status status = target->jittered ? write_jitter_macros(&b) : success();
    status = status.code ? status : make_library(&b, target->capability, library);
    for (int which = 0; which < LANGUAGES; which++)
        texts_free(&b.compilers[which]);
    recipe_free(&b.recipe);
    toolkit_free(&b.toolkit);
    texts_free(&b.objects);
    free(b.jitter);
    free(b.headers);
    free(b.architecture);
    free(b.folder);
    return status;
}
