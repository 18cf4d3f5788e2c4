/* Writing under a temporary name and renaming, so that a failure leaves an earlier file whole. */
#ifndef COMMON_OUTPUT_FILE_H
#define COMMON_OUTPUT_FILE_H

#include "common/status.h"

typedef struct {
    FILE *stream;
    char *path;
    char *temporary; /* NULL once published, and for a pipe or device, which is written directly */
} output_file;

lks_status output_open(output_file *file, const char *path);
/* Flushes, and gives the file its name. It stays open. */
lks_status output_publish(output_file *file);
/* Publishes if `written` is a success, and otherwise leaves no trace. Returns the first failure. */
lks_status output_close(output_file *file, lks_status written);
/* Could the path be written? Nothing is changed. */
lks_status output_check(const char *path);

/* Removes every temporary. It is safe in a signal handler. */
void output_abandon_all(void);

lks_status make_directories(const char *path);
/* From errno: a full disk is the machine's limit, and the rest are the user's to mend. */
lks_status file_failure(const char *doing, const char *path);

#endif
