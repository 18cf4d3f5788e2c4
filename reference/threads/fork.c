/* A forked child has none of its parent's OpenMP threads, but libgomp would wait for them for ever. So the
 * forking thread lets them go first, and each process starts new ones when it next needs them. That holds for
 * the loops of FFTW and OpenBLAS too. */
#include <omp.h>
#include <pthread.h>

static void release_threads(void)
{
    omp_pause_resource_all(omp_pause_soft);
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(release_threads, NULL, NULL);
}
