/* From a plug-in's source to a shared library in the cache. */
#ifndef COMPARE_PROGRAM_PLUGINS_COMPILE_H
#define COMPARE_PROGRAM_PLUGINS_COMPILE_H

#include "common/text.h"

/* The machine that the code is to run on: its CPU's name, and its GPU's compute capability, such as "9.0".
 * Either is NULL or empty where there is none. */
typedef struct {
    const char *cpu, *capability;
    /* A second build, for the judge alone, whose every rounding can be moved at random. It prints nothing. */
    bool jittered;
} compile_target;

bool is_plugin_name(const char *word);
/* *library is a new string. Compilers print to stderr as they do. */
lks_status compile_plugin(const char *path, const compile_target *target, char **library);

#endif
