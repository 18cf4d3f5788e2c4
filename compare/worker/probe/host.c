/* The CPU's memory bandwidth and arithmetic rates, against the number of threads. */
#include "compare/worker/probe/probe.h"

#include "common/device.h"
#include "common/system.h"
#include "common/vectorise.h"

#include <math.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

/* Here, unlike in a reference, a product and a sum should become one instruction. */
#pragma GCC optimize("fp-contract=fast")

enum { CHAINS = 12, ROUNDS = 1 << 20, REPEATS = 3 };

typedef struct {
    uint64_t *words;
    size_t count;
} slice;

/* Does one thread's share, and returns its bytes or FLOPs. */
typedef double exercise(slice s);

static volatile double factor = 0.999;
static _Thread_local volatile double sink;

/* Enough independent chains to fill two pipelined units, and few enough for sixteen registers. */
#define MULTIPLY_ADD(name, type, bytes, attributes)                                                          \
    attributes static double name(slice s)                                                                   \
    {                                                                                                        \
        (void)s;                                                                                             \
        __typeof__(type) __attribute__((vector_size(bytes))) x[CHAINS], zero = {0}, f = zero + (type)factor; \
        for (int c = 0; c < CHAINS; c++)                                                                     \
            x[c] = f * (type)c;                                                                              \
        for (int round = 0; round < ROUNDS; round++) {                                                       \
            _Pragma("GCC unroll 12") for (int c = 0; c < CHAINS; c++) x[c] = x[c] * f + f;                   \
        }                                                                                                    \
        for (int c = 0; c < CHAINS; c++)                                                                     \
            zero += x[c];                                                                                    \
        for (size_t lane = 0; lane < (bytes) / sizeof(type); lane++)                                         \
            sink += zero[lane];                                                                              \
        return 2.0 * ROUNDS * CHAINS * (bytes) / sizeof(type);                                               \
    }

MULTIPLY_ADD(f32_plain, float, 16, )
MULTIPLY_ADD(f64_plain, double, 16, )
#ifdef __x86_64__
MULTIPLY_ADD(f32_avx2, float, 32, __attribute__((target("avx2,fma"))))
MULTIPLY_ADD(f64_avx2, double, 32, __attribute__((target("avx2,fma"))))
MULTIPLY_ADD(f32_avx512, float, 64, __attribute__((target("avx512f"))))
MULTIPLY_ADD(f64_avx512, double, 64, __attribute__((target("avx512f"))))
#endif

static exercise *widest_arithmetic(bool f64)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return f64 ? f64_avx512 : f32_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return f64 ? f64_avx2 : f32_avx2;
#endif
    return f64 ? f64_plain : f32_plain;
}

/* Four streams at once, since one keeps too few loads in flight. */
VECTORISED static double read_all(slice s)
{
    uint64_t sum = 0;
    size_t part = s.count / 4;
    for (size_t i = 0; i < part; i++)
        sum += s.words[i] ^ s.words[part + i] ^ s.words[2 * part + i] ^ s.words[3 * part + i];
    sink = (double)sum;
    return 32.0 * (double)part;
}

static double write_all(slice s)
{
    memset(s.words, 0x5A, s.count * 8);
    return 8.0 * (double)s.count;
}

static double copy_half(slice s)
{
    memcpy(s.words, s.words + s.count / 2, s.count / 2 * 8);
    return 8.0 * (double)s.count;
}

/* An update in place reads each line once and writes it once, which no plain store can match. */
VECTORISED static double update_all(slice s)
{
    for (size_t i = 0; i < s.count; i++)
        s.words[i] += i;
    return 16.0 * (double)s.count;
}

static double best_rate(exercise *work, slice all, int threads, int repeats)
{
    double best = 0;
    for (int i = 0; i < repeats; i++) {
        double start = clock_seconds(), done = 0;
        size_t each = all.count / threads / 512 * 512;
#pragma omp parallel for num_threads(threads) schedule(static, 1) reduction(+ : done)
        for (int t = 0; t < threads; t++)
            done += work((slice){all.words + t * each, each});
        best = fmax(best, done / (clock_seconds() - start));
    }
    return best;
}

static void raise_to(json_t *object, const char *key, double value)
{
    put(object, key, json_figure(fmax(get_number(object, key), value)));
}

static void probe_threads(slice all, int threads, json_t *probe)
{
    static const struct {
        const char *name;
        exercise *work;
    } passes[] = {{"read", read_all}, {"write", write_all}, {"copy", copy_half}, {"update", update_all}};
    json_t *row = json_pack("{si}", "threads", threads),
           *ceilings = object_at(object_at(probe, "ceilings"), "host");
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        raise_to(row, passes[i].name, best_rate(passes[i].work, all, threads, REPEATS));
        raise_to(ceilings, "bandwidth", get_number(row, passes[i].name));
    }
    for (int f64 = 0; f64 < 2; f64++) {
        const char *type = f64 ? "f64" : "f32";
        raise_to(row, type, best_rate(widest_arithmetic(f64), all, threads, 3 * REPEATS));
        raise_to(object_at(ceilings, "flops"), type, get_number(row, type));
    }
    push(list_at(probe, "host"), row);
}

lks_status probe_host(json_t *probe)
{
    int most = omp_get_max_threads();
    long cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    size_t bytes = GREATER(4 * (size_t)GREATER(cache, 0), (size_t)GREATER(most, 16) << 24);
    bytes = LESSER(LESSER(bytes, (size_t)2 << 30), host_memory_free() / 4);
    device_region region;
    TRY(host_device()->map(bytes, &region));
    slice all = {(uint64_t *)region.base, bytes / 8};
    best_rate(write_all, all, most, 1); /* each page lands near the thread that will use it */
    for (int threads = 1; threads <= most; threads = next_count(threads, most))
        probe_threads(all, threads, probe);
    host_device()->unmap(region);
    return success();
}
