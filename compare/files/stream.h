/* Arrays that are read or written a part at a time, in order along their first axis. A step is one index of
 * it. */
#ifndef COMPARE_FILES_STREAM_H
#define COMPARE_FILES_STREAM_H

#include "common/array.h"

typedef struct array_source {
    lks_type type;
    lks_shape shape;
    bool open_ended; /* a pipe, say: extent[0] is not known, and stands at 1 */
    /* *got falls short of `steps` only at the end. */
    lks_status (*read)(struct array_source *source, int64_t steps, void *into, int64_t *got);
    /* May be NULL. What the user should hear once it has been read, as a new string, or NULL: "2 frames were
     * lost". */
    char *(*remark)(const struct array_source *source);
    void (*close)(struct array_source *source);
    void *state;
    bool live;    /* steps come as they happen, so each result is wanted at once */
    bool stacked; /* each step is a file or a page, so a short last axis is not thereby channels */
} array_source;

typedef struct array_sink {
    lks_status (*write)(struct array_sink *sink, const array *steps);
    /* Gives the file its name if `written` is a success, and otherwise leaves no trace. Returns the first
     * failure. */
    lks_status (*close)(struct array_sink *sink, lks_status written);
    void *state;
} array_sink;

#endif
