/* What the operating system says about time, memory and where this program lives. */
#ifndef COMMON_SYSTEM_H
#define COMMON_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

int64_t clock_nanoseconds(void);
double clock_seconds(void);
/* The cores that this process may run on. */
int usable_cores(void);

/* What this process could still take: the least of the machine's free memory and the room under any limit on
 * its container or batch job. */
size_t host_memory_free(void);
/* The same, from the /proc and /sys under `root`. SIZE_MAX if they say nothing. */
size_t memory_free_under(const char *root);
/* The cores' worth of time that a container or batch job allows, from the same files; 0 for no limit. */
double cpu_quota_under(const char *root);
/* The text after `key` and any ':' or spaces, on the first line of the file that starts with it; or NULL. */
char *system_file_field(const char *path, const char *key);
/* Looks for `relative` under this program's folder, then under its parent, as an installed copy has it. */
char *find_beside_program(const char *relative);
/* The full path of a command on PATH, or NULL. */
char *find_on_path(const char *command);

#endif
