/* A station records 1.6 GB a second, and one core moves little more than that. */
#ifndef COMPARE_FILES_RADIO_COPY_THREADS_H
#define COMPARE_FILES_RADIO_COPY_THREADS_H

#include "common/status.h"

#include <omp.h>

/* How many threads should share the copying of so many bytes. */
static inline int copy_threads(size_t bytes)
{
    /* Waking a thread costs a small part of copying this much; and a few threads fill the memory bus. */
    enum { LEAST_SHARE = 2 << 20, MOST_THREADS = 8 };
    int available = LESSER(omp_get_max_threads(), MOST_THREADS);
    return (int)GREATER(LESSER(bytes / LEAST_SHARE, (size_t)available), 1);
}

#endif
