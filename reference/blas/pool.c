#include "reference/blas/pool.h"

#include <cblas.h>
#include <pthread.h>

static void count_loops(int threads, int change)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int loops, pool_threads;
    if (threads == 1 || openblas_get_parallel() != OPENBLAS_THREAD)
        return;
    pthread_mutex_lock(&lock);
    pool_threads = loops ? pool_threads : openblas_get_num_threads();
    loops += change;
    openblas_set_num_threads(loops ? 1 : pool_threads);
    pthread_mutex_unlock(&lock);
}

void blas_loop_begin(int threads)
{
    count_loops(threads, 1);
}

void blas_loop_end(int threads)
{
    count_loops(threads, -1);
}
