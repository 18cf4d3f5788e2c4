#include "compare/program/charts/pool.h"

#include <stdlib.h>
#include <string.h>

/* Lists double, so one is full when its count is a power of two. */
static bool is_full(int count)
{
    return !(count & (count - 1));
}

void *keep(pool *p, void *allocation)
{
    if (is_full(p->count))
        p->at = must_have(realloc(p->at, (2 * (size_t)p->count + 1) * sizeof *p->at));
    return p->at[p->count++] = allocation;
}

void pool_free(pool *p)
{
    while (p->count)
        free(p->at[--p->count]);
    free(p->at);
    p->at = NULL;
}

void *with_room(pool *p, void *list, int count, size_t size)
{
    if (!is_full(count))
        return list;
    void *larger = keep(p, zeroed(2 * (size_t)count, size));
    return count ? memcpy(larger, list, count * size) : larger;
}
