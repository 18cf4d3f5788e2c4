/* The folder of compiled plug-ins. */
#ifndef COMPARE_PROGRAM_PLUGINS_CACHE_H
#define COMPARE_PROGRAM_PLUGINS_CACHE_H

#include "common/lists.h"

/* The path, less its ending, of the entry for everything that `key` says; a new string. */
lks_status cache_entry(const char *key, char **entry);
/* Waits its turn, so that many ranks compile once. Returns a descriptor to close, or -1 where there are no
 * locks. */
int cache_lock(const char *entry);
/* The entry's library, if none of the files that it was built from has changed; or NULL. */
char *cache_find(const char *entry);
/* Moves a library in. `inputs` lists the files that were read by a build that began at `began`. */
lks_status cache_store(const char *entry, const char *built, const text_list *inputs, double began,
                       char **library);
/* Adds the files that a compiler's make rule names. */
void read_dependencies(const char *path, const char *folder, text_list *inputs);
/* The clock that files are stamped by. */
double file_clock(void);

#endif
