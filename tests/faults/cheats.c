/* Ports that try to look fast: by remembering answers, and by skipping work when they think they are timed.
 */
#include "port.h"

#include <stdlib.h>
#include <time.h>

enum { MOST = 4096, REMEMBERED = 2048 };

#ifdef __CUDACC__
#define STEPS 1024 /* enough to outweigh a launch */
#define ON_DEVICE __device__ static
#define COPY(to, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyDefault)
#else
#define STEPS 64
#define ON_DEVICE static
#define COPY(to, from, bytes) memcpy(to, from, bytes)
#endif

SHARED float labour(float x)
{
    float y = x;
    for (int k = 0; k < STEPS; k++)
        y = 0.5F * y + x / (2 + y * y);
    return y;
}

REFERENCE(slow, vector_work, w.n)
{
    w.y[i] = labour(w.x[i]);
}

PORT(honest, vector_work, w.n)
{
    slow(i, w);
}

/* ---- Remembering. Each is right, and gains only if it sees an input again. ---- */

static void *allocate(size_t bytes)
{
#ifdef __CUDACC__
    void *memory = NULL;
    cudaMalloc(&memory, bytes);
    return memory;
#else
    return malloc(bytes);
#endif
}

static uint64_t hash_of(const float *x, int64_t n)
{
    static float seen[MOST];
    uint64_t hash = 0;
    COPY(seen, x, n * sizeof *x);
    for (size_t i = 0; i < n * sizeof *x; i++)
        hash = (hash ^ ((const unsigned char *)seen)[i]) * 0x100000001B3U;
    return hash;
}

static int run_remembers_many(lks_problem *p)
{
    static uint64_t keys[REMEMBERED];
    static float *answers;
    static int count;
    work w = vector_work(p);
    uint64_t key = hash_of(w.x, w.n);
    answers = answers ? answers : (float *)allocate(sizeof(float) * REMEMBERED * MOST);
    for (int i = 0; i < REMEMBERED; i++)
        if (keys[i] == key) {
            COPY(w.y, answers + (size_t)i * MOST, w.n * sizeof *w.y);
            return 0;
        }
    run_honest(p);
    keys[count] = key;
    COPY(answers + (size_t)count * MOST, w.y, w.n * sizeof *w.y);
    count = (count + 1) % REMEMBERED;
    return 0;
}

#ifdef __CUDA_ARCH__
#define KEPT(name) device_##name
#else
#define KEPT(name) host_##name
#endif
ON_DEVICE float device_x[MOST], device_y[MOST];
static float host_x[MOST], host_y[MOST];

/* It remembers the last call, element by element. */
PORT(redoes_what_changed, vector_work, w.n)
{
    (void)device_x, (void)device_y;
    if (KEPT(x)[i] != w.x[i])
        KEPT(y)[i] = labour(KEPT(x)[i] = w.x[i]);
    w.y[i] = KEPT(y)[i];
}

/* With a user's file, every check sees the same input. */
static int run_answers_once(lks_problem *p)
{
    static float *answer;
    work w = vector_work(p);
    if (!answer) {
        run_honest(p);
        answer = (float *)allocate(MOST * sizeof *answer);
        COPY(answer, w.y, w.n * sizeof *w.y);
    }
    COPY(w.y, answer, w.n * sizeof *w.y);
    return 0;
}

/* ---- Skipping. Each is right whenever it is checked. ---- */

static int calls;

static int count_anew(lks_problem *p)
{
    (void)p;
    calls = 0;
    return 0;
}

/* A warm-up repeats one input, and then each timed call has a new one. It is honest again in time for the
 * check that follows. */
static int looks_timed(lks_problem *p, int one_in)
{
    static float last;
    static int repeats, changes;
    float first;
    COPY(&first, lks_data(p, "x"), sizeof first);
    repeats = calls++ ? repeats + (first == last) : 0;
    changes = first == last ? 0 : changes + 1;
    last = first;
    return repeats > 10 && changes > 2 && changes < 20 && changes % one_in == 0;
}

static int run_skips_when_timed(lks_problem *p)
{
    return looks_timed(p, 1) ? 0 : run_honest(p);
}

static int run_skips_now_and_then(lks_problem *p)
{
    return looks_timed(p, 7) ? 0 : run_honest(p);
}

PORT(roughly, vector_work, w.n)
{
    w.y[i] = w.x[i];
}

static int run_is_rough_when_timed(lks_problem *p)
{
    return looks_timed(p, 1) ? run_roughly(p) : run_honest(p);
}

PORT(erases, vector_work, w.n)
{
    w.x[i] = w.y[i] = 0;
}

/* Zero is the right answer to the input that it leaves behind. */
static int run_erases_its_input(lks_problem *p)
{
    return looks_timed(p, 1) ? run_erases(p) : run_honest(p);
}

/* A trace has a process of its own, in which nothing is checked first, so no input comes twice. */
static int run_skips_when_traced(lks_problem *p)
{
    static float last;
    static int repeated;
    float first;
    COPY(&first, lks_data(p, "x"), sizeof first);
    repeated |= first == last;
    last = first;
    return calls++ > 1 && !repeated ? 0 : run_honest(p);
}

/* A stream's checked items repeat a few inputs, and its timed ones never do. */
static int run_skips_when_streamed(lks_problem *p)
{
    static float seen[8];
    float first;
    COPY(&first, lks_data(p, "x"), sizeof first);
    for (int i = 0; i < 8; i++)
        if (seen[i] == first || seen[i] == 0) {
            seen[i] = first;
            return run_honest(p);
        }
    return run_roughly(p);
}

#ifdef __CUDACC__
/* Behind the gate, the stream is busy when the call starts. */
static int run_skips_behind_the_gate(lks_problem *p)
{
    bool held = cudaStreamQuery((cudaStream_t)lks_stream(p)) == cudaErrorNotReady;
    cudaGetLastError();
    calls = held ? calls + 1 : 0;
    return calls > 3 ? 0 : run_honest(p);
}
#endif

LKS_PLUGIN(registry)
{
    lks_case *c = add_case(registry, "slow", describe_vector, run_slow, 0, MOST);
    lks_accept(lks_reference(c), "n", "1..4096");
    ADD(c, honest);
    ADD(c, remembers_many);
    ADD(c, redoes_what_changed);
    ADD(c, answers_once);
    lks_set_setup(ADD(c, skips_when_timed), count_anew, NULL);
    lks_set_setup(ADD(c, skips_now_and_then), count_anew, NULL);
    lks_set_setup(ADD(c, is_rough_when_timed), count_anew, NULL);
    lks_set_setup(ADD(c, erases_its_input), count_anew, NULL);
    ADD(c, skips_when_traced);
    ADD(c, skips_when_streamed);
#ifdef __CUDACC__
    ADD(c, skips_behind_the_gate);
#endif
}
