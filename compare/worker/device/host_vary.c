#include "compare/worker/device/host_vary.h"

#include "common/array.h"
#include "common/vectorise.h"

/* OpenMP's threads spin for a few milliseconds after their work. From this size, emptying the cache outlasts
 * that, so they are asleep when the variant starts. */
enum { PARALLEL_SCALARS = 1 << 22 };

SPECIALISED void vary_as(variation_kind kind, variation v, int64_t first, int count, double *values)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        values[i] = varied_value(kind, &v, first + i, kind == VARY_DRAW ? 0 : values[i]);
}

VECTORISED static void vary_chunk(const variation *v, int64_t first, int count, double *values)
{
    if (v->kind == VARY_DRAW)
        vary_as(VARY_DRAW, *v, first, count, values);
    else if (v->kind == VARY_BEND)
        vary_as(VARY_BEND, *v, first, count, values);
    else
        vary_as(VARY_DITHER, *v, first, count, values);
}

void host_vary(const variation *v, void *to, const void *base)
{
    int64_t size = dtype_of(v->type)->size / dtype_of(v->type)->lanes;
#pragma omp parallel for if (v->scalars >= PARALLEL_SCALARS)
    for (int64_t first = 0; first < v->scalars; first += ARRAY_CHUNK) {
        double values[ARRAY_CHUNK];
        int count = (int)LESSER(ARRAY_CHUNK, v->scalars - first);
        if (v->kind != VARY_DRAW)
            dtype_load(v->type, (const char *)base + first * size, count, values);
        vary_chunk(v, first, count, values);
        dtype_store(v->type, values, count, (char *)to + first * size);
    }
}
