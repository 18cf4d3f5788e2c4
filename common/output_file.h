/* Writing under a temporary name, so that a failure leaves an earlier file whole. A file has one writer at a
 * time, and is never one of the command's inputs. Links, devices and the caller's own streams are written
 * through. */
#ifndef COMMON_OUTPUT_FILE_H
#define COMMON_OUTPUT_FILE_H

#include "common/status.h"

#include <stdbool.h>

typedef struct {
    FILE *stream;    /* publishing may replace it */
    char *path;      /* as it was given */
    char *target;    /* where its links lead; NULL for a pipe, a device or a stream of the caller's */
    char *temporary; /* NULL once published, and where there is no target */
    FILE *inherited; /* the caller's stream, until what was written has been added to it */
} output_file;

lks_status output_open(output_file *file, const char *path);
/* For a library that has made the temporary anew, by its name. */
lks_status output_reclaim(output_file *file);
/* Drops the temporary, and carries on in the earlier file, after its first `kept` bytes. */
lks_status output_continue(output_file *file, int64_t kept);
/* Flushes, and gives the file its name. It stays open. */
lks_status output_publish(output_file *file);
/* Publishes if `written` is a success, and otherwise leaves no trace. Returns the first failure. */
lks_status output_close(output_file *file, lks_status written);
/* Could the path be written? Nothing is changed. */
lks_status output_check(const char *path);
/* Fails if it is one of the files that common/paths.h has noted. */
lks_status check_not_input(const char *path);

/* Removes every temporary. It is safe in a signal handler. */
void output_abandon_all(void);

lks_status make_directories(const char *path);
/* With all that is in it. */
void remove_folder(const char *path);
/* Adds the rest of one stream to another. False if either fails. */
bool copy_stream(FILE *from, FILE *to);
/* Flushes, and fails with the cause if this or any earlier write did. */
lks_status flush_stream(FILE *stream, const char *name);
/* From errno: a full or broken disk is the machine's limit, and the rest are the user's to mend. */
lks_status file_failure(const char *doing, const char *path);

#endif
