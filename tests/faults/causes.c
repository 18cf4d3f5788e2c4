/* Faults whose cause is easily mistaken, and a layer norm that only a user's file shows to be wrong. */
#include <assert.h>
#include <lockstep.h>
#include <math.h>
#include <string.h>

static int is(lks_problem *p, const char *name)
{
    return lks_user(p) && !strcmp(lks_user(p), name);
}

static void describe_mean(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "rows")));
}

static int mean(lks_problem *p)
{
    int64_t n = lks_int(p, "n"), divisor = is(p, "undivided") ? 1 : is(p, "one_short") && n > 1 ? n - 1 : n;
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    assert(!is(p, "asserts") || !(n & (n - 1)));
    int64_t used = is(p, "in_sixes") ? n / 6 * 6 : n;
    for (int64_t row = 0, rows = lks_int(p, "rows"); row < rows; row++) {
        double sum = 0;
        for (int64_t i = 0; i < used; i++)
            sum += x[row * n + i];
        y[row] = (float)(sum / (double)divisor);
    }
    return 0;
}

/* As atomic additions of each block's sum do, in another order at each call. */
static int shuffled_mean(lks_problem *p)
{
    enum { BLOCK = 32 };
    static uint64_t calls;
    int64_t n = lks_int(p, "n"), blocks = (n + BLOCK - 1) / BLOCK;
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    int64_t first = (int64_t)((++calls * 0x9E3779B97F4A7C15U >> 33) % (uint64_t)blocks) / 4;
    for (int64_t row = 0, rows = lks_int(p, "rows"); row < rows; row++) {
        float sum = 0;
        for (int64_t block = 0; block < blocks; block++) {
            float part = 0;
            for (int64_t start = (first + block) % blocks * BLOCK, i = start; i < start + BLOCK && i < n; i++)
                part += x[row * n + i];
            sum += part;
        }
        y[row] = sum / (float)n;
    }
    return 0;
}

static int deviation(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y"), gain = is(p, "zeros") ? 0 : is(p, "a_little_more") ? 1.01F : 1;
    for (int64_t row = 0, rows = lks_int(p, "rows"); row < rows; row++, x += n) {
        float centre = 0, squares = 0;
        for (int64_t i = 0; i < n; i++)
            centre += x[i];
        centre /= (float)n;
        int one_pass = is(p, "one_pass");
        for (int64_t i = 0; i < n; i++)
            squares += one_pass ? x[i] * x[i] : (x[i] - centre) * (x[i] - centre);
        y[row] = gain / sqrtf(fmaxf(squares / (float)n - (one_pass ? centre * centre : 0), 0) + 1e-5F);
    }
    return 0;
}

static void describe_pairs(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_inout(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_scratch(p, "pad", LKS_F32, LKS_SHAPE(lks_int(p, "n") + 1));
}

static int add_pairs(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    float *y = lks_data(p, "y"), *pad = memcpy(lks_data(p, "pad"), lks_data(p, "x"), n * sizeof *pad);
    int overwrites = is(p, "overwrites");
    if (!is(p, "trusts_scratch"))
        pad[n] = 0;
    for (int64_t i = 0; i < n; i++)
        y[i] = (overwrites ? 0 : y[i]) + pad[i] + pad[i + 1];
    return 0;
}

static void add_ports(lks_case *c, lks_run_fn *run, const char *const *names)
{
    for (; *names; names++)
        lks_set_user(lks_add_variant(c, *names, LKS_HOST, run), (void *)*names);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "mean", describe_mean, mean);
    lks_add_size(c, "rows", 1, 64);
    lks_add_size(c, "n", 1, 512);
    add_ports(c, mean, (const char *[]){"undivided", "one_short", "asserts", "in_sixes", NULL});
    lks_add_variant(c, "shuffled", LKS_HOST, shuffled_mean);

    c = lks_add_case(registry, "deviation", describe_mean, deviation);
    lks_add_size(c, "rows", 1, 16);
    lks_add_size(c, "n", 64, 1024);
    add_ports(c, deviation, (const char *[]){"same", "zeros", "a_little_more", "one_pass", NULL});

    c = lks_add_case(registry, "pairs", describe_pairs, add_pairs);
    lks_add_size(c, "n", 1, 256);
    add_ports(c, add_pairs, (const char *[]){"overwrites", "trusts_scratch", NULL});
}
