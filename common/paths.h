/* Which file a user's path means, and which files a command reads. */
#ifndef COMMON_PATHS_H
#define COMMON_PATHS_H

#include "common/lists.h"

/* For a process that runs plug-ins. Whatever they then do, paths stay relative to the present folder, and
 * standard input is there only for a path that names it. */
void anchor_paths(void);
/* For libraries that take a path as it is. The first returns what the second needs to come back. */
int enter_first_folder(void);
void leave_first_folder(int from);
/* A worker's standard output is not the program's. If the path leads to the program's, later workers get it.
 */
void share_standard_output(const char *path);
/* The path to give the system, as a new string. */
char *anchored(const char *path);
/* The same after following links, whether or not the last one leads to a file. */
char *link_target(const char *path);

/* Do they lead to one regular file, or to one place where there is no file yet? */
bool same_file(const char *a, const char *b);

/* No output may replace this file from now on. A pipe or a device is ignored. */
void note_input(const char *path);
/* Notes it, and opens it. As open does, it returns -1 and sets errno. */
int open_input(const char *path, int flags);
/* The path by which this file was noted, or NULL. */
const char *noted_as_input(const char *path);
/* Their paths in order, from that place on, as a new list. */
text_list noted_inputs(int first);
int count_noted_inputs(void);

#endif
