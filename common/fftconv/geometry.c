#include "common/fftconv/geometry.h"

#include "common/fft/sizes.h"

#include <inttypes.h>
#include <math.h>

static lks_status check_shapes(const lks_fftconv_options *o)
{
    double full = 1;
    bool x_longer = false, h_longer = false;
    for (int axis = 0; axis < o->rank; axis++) {
        int64_t x = o->x_shape[axis], h = o->h_shape[axis];
        if (x < 1 || h < 1)
            return bad_input("axis %d of x and h has lengths %" PRId64 " and %" PRId64
                             "; each must be at least 1",
                             axis, x, h);
        full *= (double)x + (double)h;
        x_longer = x_longer || (x > h && h > 1);
        h_longer = h_longer || (h > x && x > 1);
    }
    if (full > 0x1p50)
        return bad_input("the size of the convolution overflows");
    if (o->mode == LKS_FFTCONV_VALID && x_longer && h_longer)
        return bad_input("mode=valid needs one of x and h to be at least as long as the other on every axis");
    return success();
}

static lks_status check_options(const lks_fftconv_options *o)
{
    if (o->rank < 1 || o->rank > 3)
        return bad_input("rank is %d; it must be from 1 to 3", (int)o->rank);
    if (o->type != LKS_F32 && o->type != LKS_F64)
        return bad_input("type must be LKS_F32 or LKS_F64");
    if ((unsigned)o->mode > LKS_FFTCONV_VALID)
        return bad_input("mode %d is unknown", (int)o->mode);
    if ((unsigned)o->kernel > LKS_FFTCONV_KERNEL_WHOLE)
        return bad_input("kernel %d is unknown", (int)o->kernel);
    return check_shapes(o);
}

lks_status conv_make_geometry(const lks_fftconv_options *o, conv_geometry *g)
{
    TRY(check_options(o));
    *g = (conv_geometry){
        {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, .type = o->type, .element = o->type == LKS_F32 ? 4 : 8};
    for (int from = o->rank - 1, to = 2; from >= 0; from--) {
        int64_t x = o->x_shape[from], h = o->h_shape[from];
        int64_t lengths[] = {x + h - 1, x, GREATER(x, h) - LESSER(x, h) + 1};
        int64_t starts[] = {0, (h - 1) / 2, LESSER(x, h) - 1};
        g->x[to] = x;
        g->h[to] = h;
        g->y[to] = lengths[o->mode];
        g->start[to] = starts[o->mode];
        to -= x > 1 || h > 1;
    }
    g->swapped = conv_elements(g->h) > conv_elements(g->x);
    for (int axis = 0; g->swapped && axis < 3; axis++) {
        int64_t x = g->x[axis];
        g->x[axis] = g->h[axis];
        g->h[axis] = x;
    }
    return success();
}

static bool overlaps_y(const conv_geometry *g, const void *input, const int64_t *shape, const void *y)
{
    return (uintptr_t)input < (uintptr_t)y + conv_elements(g->y) * g->element &&
           (uintptr_t)y < (uintptr_t)input + conv_elements(shape) * g->element;
}

lks_status conv_check_operands(const conv_geometry *g, const void **x, const void **h, const void *y)
{
    const void *larger = g->swapped ? *h : *x, *smaller = g->swapped ? *x : *h;
    if (!larger || !smaller || !y || ((uintptr_t)larger | (uintptr_t)smaller | (uintptr_t)y) % g->element)
        return bad_input("x, h or y is NULL, or not aligned to its elements");
    if (overlaps_y(g, larger, g->x, y) || overlaps_y(g, smaller, g->h, y))
        return bad_input("y overlaps x or h");
    *x = larger;
    *h = smaller;
    return success();
}

lks_status conv_check_kept_h(const conv_geometry *g, const void *h, size_t *bytes)
{
    *bytes = conv_elements(g->swapped ? g->x : g->h) * g->element;
    return h && (uintptr_t)h % g->element == 0 ? success()
                                               : bad_input("h is NULL, or not aligned to its elements");
}

/* What wraps round may land on the parts of the full result that y leaves out. Inputs beyond this length
 * reach only those parts, so they may be dropped. */
static int64_t least_whole_length(const conv_geometry *g, int axis)
{
    return GREATER(g->start[axis] + g->y[axis], g->x[axis] + g->h[axis] - 1 - g->start[axis]);
}

conv_cut conv_cut_axis(const conv_geometry *g, int axis, int64_t length)
{
    if (length >= least_whole_length(g, axis))
        return (conv_cut){length, 1, g->y[axis], 0, g->start[axis]};
    int64_t overlap = g->h[axis] - 1, step = length - overlap;
    return (conv_cut){length, (g->y[axis] + step - 1) / step, step, g->start[axis] - overlap, overlap};
}

conv_tiling conv_whole_tiling(const conv_geometry *g)
{
    conv_tiling t;
    for (int axis = 0; axis < 3; axis++)
        t.axis[axis] = conv_cut_axis(
            g, axis, (axis == 2 ? fft_even_size : fft_smooth_size)(least_whole_length(g, axis)));
    return t;
}

enum { MOST_CUTS = 8 };

/* The whole axis, and powers of two. Short rows waste vector lanes, and an axis that h lacks needs no FFT. */
static int list_cuts(const conv_geometry *g, int axis, conv_cut whole, conv_cut *cuts)
{
    int count = 0;
    if (g->h[axis] == 1 && axis < 2) {
        cuts[0] = conv_cut_axis(g, axis, 1);
        return 1;
    }
    cuts[count++] = whole;
    for (int64_t length = axis == 2 ? 128 : 8; length < whole.length && count < MOST_CUTS; length *= 2)
        if (length > g->h[axis])
            cuts[count++] = conv_cut_axis(g, axis, length);
    return count;
}

/* Two transforms for each tile and one for h, with a few passes to fill, multiply and empty each. Lengths
 * other than powers of two are slower. */
static double work_of(const conv_tiling *t, double cached_points)
{
    double points = (double)conv_points(t), each = points * (log2(points) + 8) + 2000;
    for (int axis = 0; axis < 3; axis++)
        each *= t->axis[axis].length & (t->axis[axis].length - 1) ? 1.2 : 1;
    return (2 * (double)conv_tiles(t) + 1) * each * (points > cached_points ? 2 : 1);
}

conv_tiling conv_best_tiling(const conv_geometry *g, double cached_points)
{
    conv_tiling best = conv_whole_tiling(g);
    conv_cut cuts[3][MOST_CUTS];
    int counts[3];
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = list_cuts(g, axis, best.axis[axis], cuts[axis]);
    for (int i = 0; i < counts[0] * counts[1] * counts[2]; i++) {
        conv_tiling t = {
            {cuts[0][i / counts[2] / counts[1]], cuts[1][i / counts[2] % counts[1]], cuts[2][i % counts[2]]}};
        if (work_of(&t, cached_points) < work_of(&best, cached_points))
            best = t;
    }
    return best;
}

conv_tiling conv_tiling_of_h(const conv_tiling *t)
{
    conv_tiling one;
    for (int axis = 0; axis < 3; axis++)
        one.axis[axis] = (conv_cut){.length = t->axis[axis].length, .tiles = 1};
    return one;
}

fft_shape conv_fft_shape(const conv_geometry *g, const conv_tiling *t, fft_kind kind, int64_t batch)
{
    fft_shape shape = {kind, g->type, .batch = batch};
    for (int axis = 0; axis < 3; axis++)
        if (t->axis[axis].length > 1)
            shape.n[shape.rank++] = t->axis[axis].length;
    return shape;
}
