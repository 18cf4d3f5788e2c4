/* Checking a plug-in from inside your own test suite (liblockstep). */
#ifndef LOCKSTEP_CHECK_H
#define LOCKSTEP_CHECK_H

#include "types.h"

#include <stdio.h>

/* Runs `lockstep check TARGET WORDS...` and waits for it. `words` ends with NULL, or is NULL. What the check
 * prints is copied to `log`, unless that is NULL. The program is the one that $LOCKSTEP names, or else the
 * one installed with this library, or else the one on PATH.
 *
 * LKS_OK: all passed. LKS_ERROR_FAILED: a variant is wrong, crashed or hung, and the message has the first
 * such verdict and its cause. LKS_ERROR_ARGUMENT: bad words, or the plug-in does not compile.
 * LKS_ERROR_UNAVAILABLE: nothing could be checked here. */
LKS_API lks_status lks_check(const char *target, const char *const *words, FILE *log);

#endif
