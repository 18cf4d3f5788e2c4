/* From a plug-in's source to a shared library in the cache. */
#ifndef COMPARE_PROGRAM_PLUGINS_COMPILE_H
#define COMPARE_PROGRAM_PLUGINS_COMPILE_H

#include "compare/records/json.h"

bool is_plugin_name(const char *word);
/* *library is a new string. `machine` is the worker's record of it. Compilers print to stderr as they do. */
lks_status compile_plugin(const char *path, const json_t *machine, char **library);

/* ---- recipe.c ---- */

/* What a plug-in's comments ask for, as lists of strings. Sources are absolute, and its own file is first. */
typedef struct {
    json_t *sources, *objects;
    json_t *shared_flags; /* -D, -U and -I, for every compiler */
    json_t *own_flags;    /* for the compiler of the plug-in's own file */
    json_t *link_flags;
    char *folder;
} recipe;

/* On failure too, the caller frees it. */
lks_status read_recipe(const char *path, recipe *r);
void recipe_free(recipe *r);

/* ---- cache.c ---- */

/* The path, less its ending, of the entry for everything that `key` says; a new string. */
lks_status cache_entry(const char *key, char **entry);
/* Waits its turn, so that many ranks compile once. Returns a descriptor to close, or -1 where there are no
 * locks. */
int cache_lock(const char *entry);
/* The entry's library, if none of the files that it was built from has changed; or NULL. */
char *cache_find(const char *entry);
/* Moves a library in. `inputs` lists the files that were read by a build that began at `began`. */
lks_status cache_store(const char *entry, const char *built, const json_t *inputs, double began,
                       char **library);
/* Adds the files that a compiler's make rule names. */
void read_dependencies(const char *path, const char *folder, json_t *inputs);
/* The clock that files are stamped by. */
double file_clock(void);

#endif
