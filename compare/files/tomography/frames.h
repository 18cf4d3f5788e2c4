/* A stack of a detector's frames, of which any rows can be read. */
#ifndef COMPARE_FILES_TOMOGRAPHY_FRAMES_H
#define COMPARE_FILES_TOMOGRAPHY_FRAMES_H

#include "compare/files/tomography/range.h"

#include <stdbool.h>

typedef struct frame_stack {
    int64_t frames, rows, bins;
    bool lone;    /* the file has no axis of frames, or none of rows */
    char *remark; /* for the user, or NULL; the caller frees it */
    /* Into [frames][rows.count][bins]. */
    lks_status (*read)(const struct frame_stack *stack, int64_t first, int64_t frames, index_range rows,
                       float *into);
    /* May be NULL. Says that only these rows will be read from now on, in many passes. */
    lks_status (*keep)(const struct frame_stack *stack, index_range rows);
    void (*close)(const struct frame_stack *stack);
    void *state;
} frame_stack;

/* From any general format, a folder or a pattern. An array of two axes is one frame, or with `one_row` it is
 * [frames][bins]. On failure there is nothing to close. */
lks_status frames_open(const char *path, bool one_row, frame_stack *stack);

/* Can it be read twice? Not if it is a pipe. */
bool is_rereadable(const char *path);

#endif
