/* What the tests share. They run from the top of the source tree. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include "common/text.h"

#include <criterion/criterion.h>
#include <jansson.h>

#define ASSERT_OK(call)                                                                                      \
    do {                                                                                                     \
        lks_status asserted_ = (call);                                                                       \
        cr_assert(asserted_.code == LKS_OK, "%s", asserted_.message);                                        \
    } while (0)

#define ASSERT_FAILS(call, expected_code, words)                                                             \
    do {                                                                                                     \
        lks_status asserted_ = (call);                                                                       \
        cr_assert(asserted_.code == (expected_code), "code %d: %s", asserted_.code, asserted_.message);      \
        assert_has(asserted_.message, words);                                                                \
    } while (0)

void assert_has(const char *text, const char *words);
void assert_lacks(const char *text, const char *words);

/* Skips the test where there is no GPU, or fails it under `make test-gpu`. Such tests' suites are named
 * gpu_*. */
void need_gpu(void);
/* Skips the test unless the command is on PATH. */
void need_command(const char *command);

/* Everything below is freed, and the test's own folder removed, when the test ends. */
void *until_the_end(void *allocation);
const char *scratch_path(const char *name);
const char *write_scratch(const char *name, const char *text);
const char *read_whole(const char *path);
/* A list of a results file's records of one type. */
json_t *read_records(const char *path, const char *type);

typedef struct {
    int status;
    const char *output; /* stdout and stderr together */
} outcome;

/* A shell command, with the program under test first on PATH and $SCRATCH set to the test's folder. */
PRINTF_LIKE(1) outcome shell(const char *format, ...);
/* Asserts the status, and returns the output. */
PRINTF_LIKE(2) const char *shell_exits(int status, const char *format, ...);

#endif
