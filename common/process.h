/* Running another program, with no shell in between. */
#ifndef COMMON_PROCESS_H
#define COMMON_PROCESS_H

#include "common/status.h"

/* Runs a NULL-ended list of words in `folder` (NULL: here), and waits. With `output`, what it prints is
 * returned there as a new string. Returns its exit status; 128 and the signal if one ended it; 127 if it
 * can't be started. */
int run_program(const char *const *words, const char *folder, char **output);

#endif
