#include "reference/blas/pool.h"

#include <cblas.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int loops, pool_threads;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* Other threads' loops will never end in a forked child. */
static void forget_loops(void)
{
    if (loops)
        openblas_set_num_threads(pool_threads);
    loops = 0;
    release_lock();
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(take_lock, release_lock, forget_loops);
}

static void count_loops(int threads, int change)
{
    if (threads == 1 || openblas_get_parallel() != OPENBLAS_THREAD)
        return;
    take_lock();
    pool_threads = loops ? pool_threads : openblas_get_num_threads();
    loops += change;
    openblas_set_num_threads(loops ? 1 : pool_threads);
    release_lock();
}

void blas_loop_begin(int threads)
{
    count_loops(threads, 1);
}

void blas_loop_end(int threads)
{
    count_loops(threads, -1);
}
