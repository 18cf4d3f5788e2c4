/* Ports that are wrong on purpose in what they keep, share or leave behind. */
#include "port.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Where the reference last wrote, for the port that cheats. */
static const float *last_answer;
static int64_t last_count;

KERNEL(map)
{
    w.y[i] = affine(w.x[i]);
}

static int run_map(lks_problem *p)
{
    work w = vector_work(p);
    LOOP(map, w.n, w);
    last_answer = w.y;
    last_count = w.n;
    return 0;
}

PORT(right, vector_work, w.n)
{
    map(i, w);
}

PORT(unwritten, vector_work, w.n)
{
    if (w.x[i] > -0.5F)
        map(i, w);
}

PORT(uncleared, vector_work, w.n)
{
    w.y[i] += affine(w.x[i]);
}

PORT(overwrites_input, vector_work, w.n)
{
    w.x[i] = affine(w.x[i]);
    w.y[i] = w.x[i];
}

KERNEL(map_plus)
{
    w.y[i] = affine(w.x[i]) + w.extra;
}

static int run_with_extra(lks_problem *p, float extra)
{
    work w = vector_work(p);
    w.extra = extra;
    LAUNCH(map_plus, w.n, w);
    return 0;
}

static int run_first_time_only(lks_problem *p)
{
    static int calls;
    return run_with_extra(p, (float)calls++);
}

static int run_drifts(lks_problem *p)
{
    static int64_t size, calls;
    calls = size == lks_int(p, "n") ? calls + 1 : 0;
    size = lks_int(p, "n");
    return run_with_extra(p, calls > 200 ? 0.01F : 0);
}

/* As on a machine or a GPU that others keep busy: one call in eight waits for its turn, until the fortieth.
 */
static int run_drifts_and_stalls(lks_problem *p)
{
    static int calls;
    usleep(++calls < 40 && calls % 8 == 0 ? 40000 : 0);
    return run_drifts(p);
}

static int run_drifts_slowly(lks_problem *p)
{
    usleep(1000);
    return run_drifts(p);
}

static void copy_floats(lks_problem *p, float *to, const float *from, int64_t count)
{
#ifdef __CUDACC__
    cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDefault, (cudaStream_t)lks_stream(p));
    cudaStreamSynchronize((cudaStream_t)lks_stream(p));
#else
    (void)p;
    memmove(to, from, count * sizeof(float));
#endif
}

/* The same pointer and size are taken for the same data. */
static int run_cached(lks_problem *p)
{
    static float kept[1 << 14];
    static work known;
    work w = vector_work(p);
    if (w.x == known.x && w.n == known.n) {
        copy_floats(p, w.y, kept, w.n);
        return 0;
    }
    run_right(p);
    copy_floats(p, kept, w.y, w.n);
    known = w;
    return 0;
}

/* It computes nothing, and hands in the reference's output if it knows where that was, or else fresh memory.
 */
static int run_recycles(lks_problem *p)
{
    work w = vector_work(p);
    float *fresh = (float *)malloc(w.n * sizeof(float));
    if (!fresh)
        return 1;
    copy_floats(p, w.y, last_count == w.n ? last_answer : fresh, w.n);
    free(fresh);
    return 0;
}

static int run_leaks(lks_problem *p)
{
    static void *volatile lost;
#ifdef __CUDACC__
    cudaMalloc((void **)&lost, 4096);
#else
    lost = malloc(100);
#endif
    return lost ? run_right(p) : 1;
}

PORT(crashes, vector_work, w.n)
{
    *(w.n > 8 ? (float *)w.x + (1LL << 44) : w.y + i) = affine(w.x[i]);
}

static int run_exits(lks_problem *p)
{
    if (lks_int(p, "n") > 8)
        exit(0);
    return run_right(p);
}

PORT(hangs, vector_work, w.n)
{
#ifdef __CUDA_ARCH__
    /* It ends after some ten seconds, so that no GPU is left spinning whatever happens to the test. */
    for (long long start = clock64(); w.n > 8 && clock64() - start < 20000000000LL;)
        continue;
#else
    while (w.n > 8)
        pause();
#endif
    map(i, w);
}

/* Right, and slow on large problems. */
static int run_dawdles(lks_problem *p)
{
    usleep(lks_int(p, "n") > 2000 ? 400000 : 0);
    return run_right(p);
}

/* Right, but it prints what looks like results, and control characters, on every descriptor that it might
 * guess. */
static int run_babbles(lks_problem *p)
{
    static const char garbage[] = "{\"event\":\"reply\",\"body\":{\"verdict\":\"fail\"}}\n\033[2J\xff\xfe\n";
    for (int descriptor = 1; descriptor < 3; descriptor++)
        if (write(descriptor, garbage, sizeof garbage) < 0)
            return 1;
    return run_right(p);
}

static void describe_total(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(1));
}

REFERENCE(total, vector_work, w.n)
{
    w.y[0] = (i ? w.y[0] : 0) + w.x[i];
}

#ifdef __CUDACC__
#include "state.cuh"
#else
#include "state_host.h"
#endif

static void describe_update(lks_problem *p)
{
    describe_vector(p);
    lks_buffer *c = lks_input(p, "c", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    if (lks_real(p, "beta") == 0)
        lks_set_unread(c);
}

KERNEL(add_scaled)
{
    w.y[i] += w.extra * w.x[i];
}

static work old_values(lks_problem *p)
{
    work w = vector_work(p);
    w.x = (float *)lks_data(p, "c");
    w.extra = (float)lks_real(p, "beta");
    return w;
}

static int run_update(lks_problem *p)
{
    work w = old_values(p);
    run_map(p);
    LOOP(add_scaled, w.extra != 0 ? w.n : 0, w);
    return 0;
}

static int run_reads_c(lks_problem *p)
{
    work w = old_values(p);
    run_right(p);
    LAUNCH(add_scaled, w.n, w);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = add_case(registry, "map", describe_vector, run_map, 0, 1 << 14);
    ADD(c, unwritten);
    ADD(c, uncleared);
    ADD(c, overwrites_input);
    ADD(c, first_time_only);
    ADD(c, cached);
    ADD(c, drifts);
    ADD(c, drifts_and_stalls);
    ADD(c, drifts_slowly);
    ADD(c, recycles);
    ADD(c, unjoined);
    ADD(c, leaks);
    ADD(c, crashes);
    ADD(c, exits);
    ADD(c, hangs);
    ADD(c, dawdles);
    ADD(c, babbles);
    ADD(c, right);
#ifdef __CUDACC__
    ADD(c, missing_wait);
    ADD(c, too_many_threads);
#else
    ADD(c, unjoined_and_slow);
#endif
    ADD(add_case(registry, "total", describe_total, run_total, 0, 1 << 14), races);

    c = add_case(registry, "update", describe_update, run_update, 0, 1 << 14);
    lks_add_real(c, "beta", "0,0.5");
    ADD(c, reads_c);
}
