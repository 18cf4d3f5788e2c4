#include "tests/support/fftconv.h"

#include "fixtures/patterns.h"
#include "reference/fftconv/oracle.h"

#include <math.h>
#include <string.h>

static array filled(const lks_fftconv_options *o, const int64_t *extent, value_range range, uint64_t seed)
{
    array a;
    ASSERT_OK(array_create(&a, o->type, lks_make_shape(o->rank, extent[0], extent[1], extent[2], 1, 1, 1)));
    pattern_fill(&a, PATTERN_SIGNED, range, seed);
    return a;
}

void conv_assert_right(conv_runner *run, const lks_fftconv_options *o, double lowest)
{
    const value_range range = {lowest, 1};
    int64_t extent[3] = {0};
    for (int axis = 0; axis < o->rank; axis++)
        extent[axis] = fftconv_length(o, axis);
    array x = filled(o, o->x_shape, range, 1), h = filled(o, o->h_shape, range, 2),
          y = filled(o, extent, range, 3);
    memset(y.data, 0xFF, array_bytes(&y));
    run(o, &x, &h, &y);
    double bound = fftconv_error_bound(o, x.data, h.data, 0);
    int64_t count = array_scalars(&y), i = 0;
    int64_t stride = count * LESSER(array_scalars(&x), array_scalars(&h)) / 3000000 | 1;
    /* Every element is written, and a sample that ends on the last is right. */
    while (i < count && ((count - 1 - i) % stride
                             ? isfinite(array_at(&y, i))
                             : fabsl(array_at(&y, i) - fftconv_oracle(o, x.data, h.data, i)) <= bound))
        i++;
    cr_assert(i == count, "%s * %s, mode %d: y%s is %Lg, not %g within %g", shape_as_text(&x.shape).text,
              shape_as_text(&h.shape).text, o->mode, index_as_text(&y.shape, i).text, array_at(&y, i),
              fftconv_oracle(o, x.data, h.data, i), bound);
    array_free(&x);
    array_free(&h);
    array_free(&y);
}

void conv_test_shapes(conv_runner *run, lks_fftconv_kernel kernel, lks_type type)
{
    static const struct {
        int rank;
        int64_t x[3], h[3];
        bool crossed; /* neither is the longer on every axis */
    } shapes[] = {{1, {1}, .h = {1}},
                  {1, {101}, .h = {4}},
                  {1, {3}, .h = {100}},
                  {1, {100003}, .h = {47}},
                  {1, {40000}, .h = {300}},
                  {1, {5000}, .h = {2500}},
                  {2, {67, 131}, .h = {15, 14}},
                  {2, {200, 1}, .h = {9, 1}},
                  {2, {1, 30}, .h = {6, 3}},
                  {2, {70, 300}, .h = {1, 5}},
                  {2, {4, 90}, {11, 7}, true},
                  {2, {1100, 900}, .h = {3, 2}},
                  {2, {900, 400}, .h = {129, 34}},
                  {2, {230, 1500}, .h = {17, 130}},
                  {3, {19, 23, 29}, .h = {4, 5, 6}},
                  {3, {70, 60, 80}, .h = {3, 3, 3}},
                  {3, {5, 200, 240}, .h = {1, 12, 11}},
                  {2, {75, 301}, .h = {11, 11}},
                  {2, {40, 200}, .h = {3, 33}},
                  {3, {3, 50, 140}, .h = {1, 7, 6}},
                  {3, {60, 70, 3}, .h = {9, 8, 1}},
                  {3, {110, 5, 40}, .h = {6, 1, 4}},
                  {3, {3, 9, 2}, {8, 2, 13}, true}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        for (lks_fftconv_mode mode = 0; mode <= (shapes[i].crossed ? LKS_FFTCONV_SAME : LKS_FFTCONV_VALID);
             mode++) {
            lks_fftconv_options o = {sizeof o, .rank = shapes[i].rank, type, mode, kernel};
            memcpy(o.x_shape, shapes[i].x, sizeof o.x_shape);
            memcpy(o.h_shape, shapes[i].h, sizeof o.h_shape);
            conv_assert_right(run, &o, (i + mode) % 2 ? 0.5 : -1);
        }
}
