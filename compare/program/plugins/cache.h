/* The folder of compiled code, which several programs may share. Each file is named for all that it was made
 * from. */
#ifndef COMPARE_PROGRAM_PLUGINS_CACHE_H
#define COMPARE_PROGRAM_PLUGINS_CACHE_H

#include "common/lists.h"

#include <stdint.h>

/* The path, less its ending, of the entry for everything that `key` says; a new string. */
lks_status cache_entry(const char *key, char **entry);
/* Waits its turn, so that many ranks compile once. Returns a descriptor to close, or -1 where there are no
 * locks. */
int cache_lock(const char *entry);
/* Is there a file at `path`, just as it was stored? */
bool cache_has(const char *path);
/* Moves a file in. One with the same bytes is left in place, since a worker on another node may have it
 * mapped. */
lks_status cache_store(const char *built, const char *path);

/* Mixes in the bytes of a regular file. Anything else counts as missing. */
uint64_t hash_file(uint64_t hash, const char *path);

#endif
