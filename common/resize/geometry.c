#include "common/resize/geometry.h"

#include "common/status.h"

#include <inttypes.h>
#include <math.h>

int resize_tap_count(lks_resize_method method)
{
    return method == LKS_RESIZE_NEAREST ? 1 : method == LKS_RESIZE_BILINEAR ? 2 : 4;
}

int resize_element_size(lks_type type)
{
    return type == LKS_U8 ? 1 : type == LKS_U16 ? 2 : 4;
}

/* OpenCV's expression, to the last rounding. The build turns contraction to FMA off. */
static double source_position(int64_t source, int64_t output, int64_t x)
{
    double scale = 1.0 / ((double)output / (double)source);
    return scale * ((double)x + 0.5) - 0.5;
}

static resize_taps bilinear_taps(int64_t source, double position)
{
    int64_t first = (int64_t)floor(position);
    double fraction = first < 0 || first >= source - 1 ? 0 : position - (double)first;
    int one = 1 << RESIZE_LINEAR_BITS, fixed = (int)nearbyint(one * fraction);
    return (resize_taps){.first = resize_clamp(first, source),
                         .weight = {(float)(1 - fraction), (float)fraction},
                         .fixed = {(int16_t)(one - fixed), (int16_t)fixed}};
}

static resize_taps cubic_taps(double position)
{
    const double a = -0.75, t = position - floor(position), s = 1 - t;
    const double weight[4] = {a * t * s * s, 1 + t * t * ((a + 2) * t - (a + 3)),
                              1 + s * s * ((a + 2) * s - (a + 3)), a * s * t * t};
    resize_taps taps = {.first = (int64_t)floor(position) - 1};
    int shortfall = 1 << RESIZE_CUBIC_BITS;
    for (int i = 0; i < 4; i++) {
        taps.weight[i] = (float)weight[i];
        taps.fixed[i] = (int16_t)nearbyint(ldexp(weight[i], RESIZE_CUBIC_BITS));
        shortfall -= taps.fixed[i];
    }
    int heaviest = t < 0.5 ? 1 : 2; /* takes up the rounding, so that a flat image stays flat */
    taps.fixed[heaviest] = (int16_t)(taps.fixed[heaviest] + shortfall);
    return taps;
}

resize_taps resize_taps_at(lks_resize_method method, int64_t source, int64_t output, int64_t x)
{
    if (method == LKS_RESIZE_NEAREST)
        return (resize_taps){.first = (2 * x + 1) * source / (2 * output), .weight = {1}, .fixed = {1}};
    double position = source_position(source, output, x);
    return method == LKS_RESIZE_BILINEAR ? bilinear_taps(source, position) : cubic_taps(position);
}

resize_span resize_span_at(int64_t source, int64_t output, int64_t x)
{
    int64_t begin = x * source, end = begin + source, first = begin / output, last = (end - 1) / output;
    return (resize_span){.first = first,
                         .count = last - first + 1,
                         .head = (double)(LESSER(end, (first + 1) * output) - begin),
                         .tail = (double)(end - GREATER(begin, last * output))};
}

lks_status resize_check_options(const lks_resize_options *o)
{
    /* A row's bytes then fit 32 bits; whole images are indexed in 64. */
    const int64_t longest = (int64_t)1 << 27, sides[] = {o->src_width, o->src_height, o->width, o->height};
    const char *names[] = {"src_width", "src_height", "width", "height"};
    for (int i = 0; i < 4; i++)
        if (sides[i] < 1 || sides[i] > longest)
            return bad_input("%s is %" PRId64 "; it must be from 1 to %" PRId64, names[i], sides[i], longest);
    if (o->batch < 0 || o->batch > INT32_MAX)
        return bad_input("batch is %" PRId64 "; it must be from 1 to %d", o->batch, INT32_MAX);
    if (o->channels < 1 || o->channels > 4)
        return bad_input("channels is %d; it must be from 1 to 4", o->channels);
    if (o->type != LKS_U8 && o->type != LKS_U16 && o->type != LKS_F32)
        return bad_input("type must be LKS_U8, LKS_U16 or LKS_F32");
    if ((unsigned)o->method > LKS_RESIZE_AREA)
        return bad_input("method %d is unknown", (int)o->method);
    if ((unsigned)o->kernel > LKS_RESIZE_KERNEL_NAIVE)
        return bad_input("kernel %d is unknown", (int)o->kernel);
    if ((unsigned)o->alpha > LKS_RESIZE_ALPHA_PREMULTIPLY)
        return bad_input("alpha %d is unknown", (int)o->alpha);
    return success();
}

static lks_status check_image(const lks_resize_options *o, const char *name, const void *data, int64_t width,
                              int64_t height, int64_t *pitch)
{
    int element = resize_element_size(o->type);
    int64_t row = width * o->channels * element;
    if (!data || (uintptr_t)data % element)
        return bad_input("%s is NULL or not aligned to its elements", name);
    if (!*pitch)
        *pitch = row;
    if (*pitch < row || *pitch % element || *pitch > INT64_MAX / height / resize_batch(o))
        return bad_input("%s_pitch is %" PRId64 "; it must be a whole number of elements, at least %" PRId64
                         " bytes, and not overflow",
                         name, *pitch, row);
    return success();
}

lks_status resize_check_images(const lks_resize_options *o, const void *src, int64_t *src_pitch,
                               const void *dst, int64_t *dst_pitch)
{
    TRY(check_image(o, "src", src, o->src_width, o->src_height, src_pitch));
    TRY(check_image(o, "dst", dst, o->width, o->height, dst_pitch));
    return src == dst ? bad_input("src and dst are the same image") : success();
}
