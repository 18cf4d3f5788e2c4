/* Finding the NaNs and infinities in a user's data. */
#ifndef COMMON_NON_FINITE_H
#define COMMON_NON_FINITE_H

#include "common/array.h"

#include <math.h>

typedef struct {
    int64_t count;
    const char *kind; /* of the first: "NaN" or "infinite" */
    shape_text where;
} non_finite;

/* In a dense host array of LKS_F32 or LKS_F64. */
static inline non_finite find_non_finite(lks_type type, lks_shape shape, const void *data)
{
    const float *narrow = data;
    const double *wide = data;
    int64_t elements = shape_elements(&shape), first = INT64_MAX, count = 0;
#pragma omp parallel for reduction(min : first) reduction(+ : count) if (elements > 1 << 22)
    for (int64_t i = 0; i < elements; i++)
        if (!isfinite(type == LKS_F32 ? narrow[i] : wide[i])) {
            first = LESSER(first, i);
            count++;
        }
    if (!count)
        return (non_finite){0};
    return (non_finite){count, isnan(type == LKS_F32 ? narrow[first] : wide[first]) ? "NaN" : "infinite",
                        index_as_text(&shape, first)};
}

#endif
