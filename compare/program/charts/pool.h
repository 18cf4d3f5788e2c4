/* Allocations that are freed together. A report makes thousands of short labels, and keeps them to its end.
 */
#ifndef COMPARE_PROGRAM_CHARTS_POOL_H
#define COMPARE_PROGRAM_CHARTS_POOL_H

#include "common/text.h"

typedef struct {
    void **at;
    int count;
} pool;

/* Returns the allocation, which the pool now owns. */
void *keep(pool *p, void *allocation);
#define kept_text(p, ...) ((char *)keep(p, text_of(__VA_ARGS__)))
void pool_free(pool *p);

/* A list of `count` items from the pool, moved if it must be to make room for one more. */
void *with_room(pool *p, void *list, int count, size_t size) __attribute__((returns_nonnull));
#define APPEND(p, list, count, item)                                                                         \
    ((list) = with_room(p, list, count, sizeof(item)), (list)[(count)++] = (item))

#endif
