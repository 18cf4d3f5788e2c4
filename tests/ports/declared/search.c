/* Where each key stands in a sorted table. The keys are drawn from the table, and any equal entry will do.
 * ok-bisection     halves a table whose length is a power of two
 * ok-last          gives the last of equals, on an even number of keys
 * bad-insertion    gives the place after the last of equals
 * bad-misses-first never looks at the first entry */
#include "../port.h"

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void draw_keys(lks_problem *p, void *data, uint64_t seed)
{
    int n = lks_int(p, "n");
    float *table = lks_data(p, "table"), *keys = data;
    qsort(table, n, sizeof *table, ascending);
    FOR (i, lks_int(p, "keys"))
        keys[i] = table[(int)(random_unit(seed, i) * n)];
}

static int finds_each_key(lks_problem *p, const void *answer, const void *expected)
{
    (void)expected;
    const int *at = answer;
    const float *table = lks_data(p, "table"), *keys = lks_data(p, "key");
    FOR (i, lks_int(p, "keys"))
        if (at[i] < 0 || at[i] >= lks_int(p, "n") || table[at[i]] != keys[i])
            return lks_fail(p, "key %d is not at %d", i, at[i]);
    return 0;
}

static void describe(lks_problem *p)
{
    lks_input(p, "table", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_set_generator(lks_input(p, "key", LKS_F32, LKS_SHAPE(lks_int(p, "keys"))), draw_keys);
    lks_set_checker(lks_output(p, "at", LKS_I32, LKS_SHAPE(lks_int(p, "keys"))), finds_each_key);
}

static int scan(lks_problem *p, int from, int past_equals, int back)
{
    int n = lks_int(p, "n"), *at = lks_data(p, "at");
    const float *table = lks_data(p, "table"), *keys = lks_data(p, "key");
    FOR (i, lks_int(p, "keys")) {
        int place = from;
        while (place < n && (past_equals ? table[place] <= keys[i] : table[place] < keys[i]))
            place++;
        at[i] = place - back;
    }
    return 0;
}

static int reference(lks_problem *p)
{
    return scan(p, 0, 0, 0);
}

static int last(lks_problem *p)
{
    return lks_int(p, "keys") % 2 ? lks_fail(p, "an odd count") : scan(p, 0, 1, 1);
}

static int insertion(lks_problem *p)
{
    return scan(p, 0, 1, 0);
}

static int misses_first(lks_problem *p)
{
    return scan(p, 1, 0, 0);
}

static int bisection(lks_problem *p)
{
    int *at = lks_data(p, "at");
    const float *table = lks_data(p, "table"), *keys = lks_data(p, "key");
    FOR (i, lks_int(p, "keys")) {
        at[i] = 0;
        for (int half = lks_int(p, "n") / 2; half; half /= 2)
            at[i] += table[at[i] + half] <= keys[i] ? half : 0;
    }
    return 0;
}

static int has_pairs(lks_problem *p)
{
    return lks_int(p, "keys") % 2 ? lks_skip(p, "it takes keys in pairs") : 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "search", describe, reference);
    lks_add_size(c, "n", 1, 256);
    lks_add_size(c, "keys", 1, 64);
    lks_require_power_of_two(lks_add_variant(c, "ok-bisection", LKS_HOST, bisection), "n");
    lks_set_condition(lks_add_variant(c, "ok-last", LKS_HOST, last), has_pairs);
    lks_add_variant(c, "bad-insertion", LKS_HOST, insertion);
    lks_add_variant(c, "bad-misses-first", LKS_HOST, misses_first);
}
