/* The built-in cases. Each is written against lockstep.h, as a plug-in is. */
#ifndef COMPARE_CASES_CASES_H
#define COMPARE_CASES_CASES_H

#include <lockstep.h>

typedef void built_in_fn(lks_registry *registry);

/* Opens a function that adds cases, as LKS_PLUGIN does, and puts it in the program's list. */
#define BUILT_IN(registry)                                                                                   \
    static void add_cases(lks_registry *);                                                                   \
    static built_in_fn *const listed __attribute__((used, section("built_in_cases"))) = add_cases;           \
    static void add_cases(lks_registry *registry) /* NOLINT(bugprone-macro-parentheses) */

#endif
