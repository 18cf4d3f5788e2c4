/* A station records 1.6 GB a second, and one core moves little more than that. */
#ifndef COMPARE_FILES_RADIO_COPYING_H
#define COMPARE_FILES_RADIO_COPYING_H

#include "common/text.h"

#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

/* How many threads should share the copying of so many bytes. Live input leaves most cores free: the socket's
 * buffer lasts a few milliseconds, which is less than its thread may wait for a busy core. */
static inline int copy_threads(size_t bytes, bool live)
{
    /* Waking a thread costs a small part of copying this much; and that many threads fill the memory bus. */
    enum { LEAST_SHARE = 1 << 20, MOST_THREADS = 16 };
    int available = LESSER(omp_get_max_threads() / (live ? 4 : 1), MOST_THREADS);
    return (int)GREATER(LESSER(bytes / LEAST_SHARE, (size_t)available), 1);
}

/* To be freed with free(). It asks for huge pages, since faults on small ones take longer than the copying.
 */
static inline void *copy_buffer(size_t bytes)
{
    enum { HUGE_PAGE = 2 << 20 };
    size_t whole = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    void *buffer = must_have(aligned_alloc(HUGE_PAGE, whole));
    madvise(buffer, whole, MADV_HUGEPAGE);
    return buffer;
}

#endif
