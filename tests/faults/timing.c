/* Host ports of y = 2x that give the right answer, and lose time or mislead a timer. The reference has a
 * fault too: it works on one thread. */
#include <lockstep.h>

#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { WORKSPACE_BYTES = 48000000, TEMPORARY_BYTES = 24000000 };

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(n));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(n));
}

static int sound(lks_problem *p)
{
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        y[i] = 2 * x[i];
    return 0;
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Stands for long work. */
static void labour_for(double seconds)
{
    for (double start = cpu_seconds(); cpu_seconds() - start < seconds;)
        continue;
}

static int serial(lks_problem *p)
{
    lks_stage(p, "prepare");
    labour_for(1e-3);
    lks_stage(p, "solve");
    labour_for(4e-3);
    lks_stage(p, NULL);
    return sound(p);
}

static int in_threads(lks_problem *p, int threads)
{
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (int i = 0; i < threads; i++)
        labour_for(2e-3);
    return sound(p);
}

static int parallel(lks_problem *p)
{
    return in_threads(p, omp_get_num_procs());
}

/* As when a library keeps a pool of its own beside OpenMP's. */
static int crowded(lks_problem *p)
{
    return in_threads(p, 2 * omp_get_num_procs() + 1);
}

static int lazy(lks_problem *p)
{
    static bool built;
    if (!built)
        labour_for(78e-3);
    built = true;
    return sound(p);
}

static void *fresh_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memset(memory, 1, bytes);
}

static int setup(lks_problem *p)
{
    lks_set_state(p, fresh_memory(WORKSPACE_BYTES));
    return !lks_state(p);
}

static int teardown(lks_problem *p)
{
    return munmap(lks_state(p), WORKSPACE_BYTES);
}

static int allocates(lks_problem *p)
{
    void *temporary = fresh_memory(TEMPORARY_BYTES);
    return !temporary || sound(p) || munmap(temporary, TEMPORARY_BYTES);
}

static int wrong(lks_problem *p)
{
    sound(p);
    *(float *)lks_data(p, "y") += 1;
    return 0;
}

static int crashes(lks_problem *p)
{
    (void)p;
    abort();
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "twice", describe, serial);
    lks_add_size(c, "n", 1, 1 << 20);
    lks_set_default(c, "n", 4096);
    lks_add_variant(c, "sound", LKS_HOST, sound);
    lks_add_variant(c, "parallel", LKS_HOST, parallel);
    lks_add_variant(c, "crowded", LKS_HOST, crowded);
    lks_add_variant(c, "lazy", LKS_HOST, lazy);
    lks_set_setup(lks_add_variant(c, "allocates", LKS_HOST, allocates), setup, teardown);
    lks_add_variant(c, "wrong", LKS_HOST, wrong);
    lks_add_variant(c, "crashes", LKS_HOST, crashes);
}
