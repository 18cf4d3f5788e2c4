#include "tests/support/gemm.h"

#include "common/device.h"
#include "fixtures/patterns.h"
#include "reference/gemm/oracle.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { POISON = 0xFF }; /* NaN in either type */

static array matrix(lks_type type, int64_t rows, int64_t columns, bool transposed)
{
    array a;
    ASSERT_OK(array_create(&a, type, transposed ? LKS_SHAPE(columns, rows) : LKS_SHAPE(rows, columns)));
    memset(until_the_end(a.data), POISON, array_bytes(&a));
    return a;
}

gemm_trial gemm_trial_of(lks_gemm_options o, double lo)
{
    o.size = sizeof o;
    gemm_trial t = {.options = o,
                    .a = matrix(o.type, o.m, o.k, o.transa),
                    .b = matrix(o.type, o.k, o.n, o.transb),
                    .c = matrix(o.type, o.m, o.n, false),
                    .out = matrix(o.type, o.m, o.n, false)};
    pattern_fill(&t.a, PATTERN_SIGNED, (value_range){lo, 1}, 1);
    pattern_fill(&t.b, PATTERN_SIGNED, (value_range){lo, 1}, 2);
    if (o.beta != 0)
        pattern_fill(&t.c, PATTERN_SIGNED, (value_range){lo, 1}, 3);
    return t;
}

void gemm_set_a(gemm_trial *t, int64_t row, int64_t l, double value)
{
    const lks_gemm_options *o = &t->options;
    array_write(&t->a, o->transa ? l * o->m + row : row * o->k + l, 1, &value);
}

void gemm_set_b(gemm_trial *t, int64_t l, int64_t column, double value)
{
    const lks_gemm_options *o = &t->options;
    array_write(&t->b, o->transb ? column * o->k + l : l * o->n + column, 1, &value);
}

typedef struct {
    device_region region;
    char *data;
    int64_t ld; /* as the library is told it */
    size_t rows, width, pitch;
} placed;

static placed place(const device *d, const array *a, int pad)
{
    size_t element = dtype_of(a->type)->size, columns = a->shape.extent[1];
    placed p = {.ld = pad ? (int64_t)columns + pad : 0,
                .rows = a->shape.extent[0],
                .width = columns * element,
                .pitch = (columns + pad) * element};
    size_t span = (p.rows - 1) * p.pitch + p.width;
    ASSERT_OK(d->map(span, &p.region));
    p.data = p.region.base + p.region.bytes - span;
    d->fill(p.region.base, POISON, p.region.bytes);
    d->copy((device_copy){p.data, a->data, p.width, p.rows, p.pitch, p.width});
    return p;
}

static void fetch(const device *d, const placed *p, array *a)
{
    unsigned char *all = must_have(malloc(p->region.bytes));
    d->copy(flat_copy(all, p->region.base, p->region.bytes));
    ASSERT_OK(d->wait());
    for (size_t i = 0; i < p->rows; i++) {
        unsigned char *row = all + (p->data - p->region.base) + i * p->pitch;
        memcpy((char *)a->data + i * p->width, row, p->width);
        memset(row, POISON, p->width);
    }
    bool untouched = all[0] == POISON && !memcmp(all, all + 1, p->region.bytes - 1);
    free(all);
    cr_assert(untouched, "written outside out");
}

void gemm_widen_lines(gemm_trial *t, int a_gap, int b_gap)
{
    for (int i = 0; i < t->options.m; i++) {
        gemm_set_a(t, i, 0, ldexp(1, a_gap));
        gemm_set_a(t, i, 1, 0);
    }
    for (int j = 0; j < t->options.n; j++) {
        gemm_set_b(t, 0, j, 0);
        gemm_set_b(t, 1, j, ldexp(1, b_gap));
    }
}

void gemm_run(gemm_trial *t, bool on_gpu)
{
    const device *d = on_gpu ? cuda_device() : host_device();
    ASSERT_OK(d->open());
    int more = t->pad > 0;
    memset(t->out.data, POISON, array_bytes(&t->out));
    placed a = place(d, &t->a, t->pad), b = place(d, &t->b, t->pad + more);
    placed apart = place(d, &t->c, t->pad + 2 * more);
    placed out = place(d, t->in_place ? &t->c : &t->out, t->pad + 3 * more), c = t->in_place ? out : apart;
    const void *c_data = t->options.beta != 0 || t->pad ? c.data : NULL;
    if (on_gpu) {
        lks_gemm_cuda *plan;
        ASSERT_OK(lks_gemm_cuda_create(&t->options, &plan));
        ASSERT_OK(
            lks_gemm_cuda_run(plan, a.data, a.ld, b.data, b.ld, c_data, c.ld, out.data, out.ld, d->stream()));
        ASSERT_OK(d->wait());
        lks_gemm_cuda_destroy(plan);
    } else {
        lks_gemm_cpu *plan;
        ASSERT_OK(lks_gemm_cpu_create(&t->options, &plan));
        ASSERT_OK(lks_gemm_cpu_run(plan, a.data, a.ld, b.data, b.ld, c_data, c.ld, out.data, out.ld));
        lks_gemm_cpu_destroy(plan);
    }
    fetch(d, &out, &t->out);
    d->unmap(a.region);
    d->unmap(b.region);
    d->unmap(apart.region);
    d->unmap(out.region);
}

double gemm_assert_right(const gemm_trial *t)
{
    const lks_gemm_options *o = &t->options;
    double *bound = until_the_end(must_have(malloc(o->m * o->n * sizeof *bound)));
    double roundoff = o->kernel == LKS_GEMM_KERNEL_CUBLAS_TF32 ? 0x1p-11 : 0;
    ASSERT_OK(gemm_error_bound(o, t->a.data, t->b.data, t->c.data, roundoff, true, bound));
    long double errors = 0, truths = 0;
    for (int64_t i = 0; i < o->m * o->n; i++) {
        long double truth = gemm_oracle(o, t->a.data, t->b.data, t->c.data, i / o->n, i % o->n);
        long double actual = array_at(&t->out, i), error = actual - truth;
        if (!(isfinite(truth) ? fabsl(error) <= bound[i] : isnan(truth) ? isnan(actual) : actual == truth))
            cr_assert_fail(
                "kernel %d, %ld x %ld x %ld, transposes %d %d: out[%ld][%ld] is %.10Lg, not %.10Lg +- %g",
                o->kernel, o->m, o->n, o->k, o->transa, o->transb, i / o->n, i % o->n, actual, truth,
                bound[i]);
        errors += isfinite(truth) ? error * error : 0;
        truths += isfinite(truth) ? truth * truth : 0;
    }
    return (double)sqrtl(errors / truths);
}

/* 2 [1 2 3; 4 5 6] [7 8; 9 10; 11 12] - [1 2; 3 4] = 2 [58 64; 139 154] - [1 2; 3 4]. The second time, the
 * three terms lie far apart among zeros, in a sum long enough to be split. */
void gemm_assert_worked_example(lks_type type, lks_gemm_kernel kernel, bool on_gpu)
{
    static const double c[] = {1, 2, 3, 4}, expected[] = {115, 126, 275, 304};
    for (int gap = 1; gap <= 50; gap += 49) {
        lks_gemm_options o = {
            .m = 2, .n = 2, .k = 2 * gap + 1, .alpha = 2, .beta = -1, .type = type, .kernel = kernel};
        gemm_trial t = gemm_trial_of(o, 0);
        memset(t.a.data, 0, array_bytes(&t.a));
        for (int l = 0; l < 3; l++)
            for (int i = 0; i < 2; i++) {
                gemm_set_a(&t, i, l * gap, 1 + 3 * i + l);
                gemm_set_b(&t, l * gap, i, 7 + 2 * l + i);
            }
        array_write(&t.c, 0, 4, c);
        gemm_run(&t, on_gpu);
        for (int i = 0; i < 4; i++)
            cr_assert(array_at(&t.out, i) == expected[i], "kernel %d: out[%d] is %Lg", kernel, i,
                      array_at(&t.out, i));
    }
}

void gemm_assert_every_form(lks_type type, lks_gemm_kernel kernel, bool on_gpu)
{
    static const struct {
        int m, n, k, pad;
        double alpha, beta;
        bool in_place;
    } forms[] = {{1, 1, 1, 0, 1, 0, false},     {33, 31, 63, 1, -0.7, 0.3, false},
                 {128, 128, 64, 0, 1, 1, true}, {259, 130, 97, 3, 1.5, -2, true},
                 {1, 257, 300, 2, 1, 0, false}, {5, 3, 4100, 0, -1, 0.3, false}};
    for (size_t i = 0; i < 4 * COUNT_OF(forms); i++) {
        size_t f = i / 4;
        lks_gemm_options o = {0,    forms[f].m, forms[f].n,     forms[f].k, forms[f].alpha, forms[f].beta,
                              type, i % 2 != 0, i / 2 % 2 != 0, kernel};
        gemm_trial t = gemm_trial_of(o, -1);
        t.pad = forms[f].pad;
        t.in_place = forms[f].in_place;
        gemm_run(&t, on_gpu);
        gemm_assert_right(&t);
    }
}
