/* A choice of a detector's rows or bins. */
#ifndef COMPARE_FILES_TOMOGRAPHY_RANGE_H
#define COMPARE_FILES_TOMOGRAPHY_RANGE_H

#include "common/status.h"

typedef struct {
    int64_t first, count, step;
} index_range;

/* "N", "FIRST..LAST", "FIRST..LAST:STEP" or "middle", of `extent` indices. `name` is for messages. */
lks_status parse_range(const char *name, const char *text, int64_t extent, index_range *range);

static inline index_range whole_range(int64_t extent)
{
    return (index_range){0, extent, 1};
}

static inline int64_t range_at(index_range range, int64_t i)
{
    return range.first + i * range.step;
}

/* At most `most` of its indices, from its `first`th on. */
static inline index_range part_of_range(index_range range, int64_t first, int64_t most)
{
    return (index_range){range_at(range, first), LESSER(most, range.count - first), range.step};
}

#endif
