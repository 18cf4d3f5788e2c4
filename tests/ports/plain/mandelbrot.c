/* Escape counts, to 200, on an n x n grid of the usual window. There is no input buffer.
 * ok-factored    (x + y)(x - y), and a step that is worked out once
 * bad-late-test  tests for escape only every second iteration
 * bad-radius     escapes at |z|^2 > 2 */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_output(p, "count", LKS_I32, LKS_SHAPE(lks_int(p, "n"), lks_int(p, "n")));
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n"), *count = lks_data(p, "count");
    FOR (i, n * n) {
        int row = i / n;
        float a = -2 + 2.5f * (i % n + 0.5f) / n, b = -1.25f + 2.5f * (row + 0.5f) / n, x = 0, y = 0, t;
        int k = 0;
        for (; k < 200 && x * x + y * y <= 4; k++)
            t = x * x - y * y + a, y = 2 * x * y + b, x = t;
        count[i] = k;
    }
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), *count = lks_data(p, "count"), late = is_port(p, "bad-late-test");
    float step = 2.5f / n, limit = is_port(p, "bad-radius") ? 2 : 4;
    FOR (i, n * n) {
        int row = i / n;
        float a = fmaf(i % n + 0.5f, step, -2), b = fmaf(row + 0.5f, step, -1.25f), x = 0, y = 0, t;
        int k = 0;
        for (; k < 200 && ((late && k % 2) || x * x + y * y <= limit); k++)
            t = fmaf(x + y, x - y, a), y = fmaf(x + x, y, b), x = t;
        count[i] = k;
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-factored", "bad-late-test", "bad-radius"};
    lks_case *c = lks_add_case(registry, "mandelbrot", describe, reference);
    lks_add_size(c, "n", 1, 48);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
        lks_accept(v, "n", "1..48"); /* or a failure is retried at up to 1024, which is slow */
    }
}
