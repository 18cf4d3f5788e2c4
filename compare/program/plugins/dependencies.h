/* The make rules in which compilers and linkers list the files that they read. */
#ifndef COMPARE_PROGRAM_PLUGINS_DEPENDENCIES_H
#define COMPARE_PROGRAM_PLUGINS_DEPENDENCIES_H

#include "common/lists.h"

/* What the file's first rule depends on, with `folder` before each relative path. */
text_list read_dependencies(const char *path, const char *folder);

#endif
