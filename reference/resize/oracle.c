#include "reference/resize/oracle.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

/* One output sample along one axis: S source samples, D outputs, this one at x. */
typedef struct {
    const lks_resize_options *o;
    int64_t S, D, x;
    int64_t first, last; /* the source samples that it reads, before the edge is replicated */
    double f;            /* its position among them */
} sample;

static sample locate(const lks_resize_options *o, int64_t S, int64_t D, int64_t x)
{
    double s = 1 / ((double)D / (double)S), f = s * ((double)x + 0.5) - 0.5;
    sample at = {.o = o, .S = S, .D = D, .x = x, .f = f};
    switch (o->method) {
    case LKS_RESIZE_NEAREST:
        at.first = at.last = (2 * x + 1) * S / (2 * D);
        break;
    case LKS_RESIZE_BILINEAR:
        at.f = fmin(fmax(f, 0), (double)(S - 1));
        at.first = (int64_t)at.f;
        at.last = at.first + 1;
        break;
    case LKS_RESIZE_CUBIC:
        at.first = (int64_t)floor(f) - 1;
        at.last = at.first + 3;
        break;
    case LKS_RESIZE_AREA:
        at.first = x * S / D;
        at.last = ((x + 1) * S + D - 1) / D - 1;
        break;
    }
    return at;
}

static bool premultiplied(const lks_resize_options *o)
{
    return o->alpha == LKS_RESIZE_ALPHA_PREMULTIPLY && (o->channels == 2 || o->channels == 4) &&
           o->method != LKS_RESIZE_NEAREST;
}

static double keys(double d)
{
    const double a = -0.75;
    return d <= 1 ? (a + 2) * d * d * d - (a + 3) * d * d + 1 : a * (d * d * d - 5 * d * d + 8 * d - 4);
}

static double weight(const sample *at, int64_t i)
{
    if (at->o->method == LKS_RESIZE_NEAREST)
        return 1;
    if (at->o->method == LKS_RESIZE_CUBIC)
        return keys(fabs(at->f - (double)i));
    if (at->o->method == LKS_RESIZE_AREA) {
        int64_t begin = at->x * at->S, end = begin + at->S, left = i * at->D, right = left + at->D;
        return (double)((end < right ? end : right) - (begin > left ? begin : left)) / (double)at->S;
    }
    double w = at->f - (double)at->first;
    if (at->o->type == LKS_U8 && !premultiplied(at->o))
        w = nearbyint(256 * w) / 256;
    return i == at->first ? 1 - w : w;
}

static double element(const lks_resize_options *o, const void *src, int64_t i)
{
    if (o->type == LKS_F32)
        return ((const float *)src)[i];
    return o->type == LKS_U8 ? ((const uint8_t *)src)[i] : ((const uint16_t *)src)[i];
}

/* What is resized: a colour times its alpha, or else the element itself. */
static double resized_value(const lks_resize_options *o, const void *src, int64_t pixel, int channel)
{
    double value = element(o, src, pixel * o->channels + channel);
    return premultiplied(o) && channel < o->channels - 1
               ? value * element(o, src, (pixel + 1) * o->channels - 1)
               : value;
}

static int64_t within(int64_t i, int64_t length)
{
    return i < 0 ? 0 : i < length ? i : length - 1;
}

static double weighted_sum(const lks_resize_options *o, const void *src, int64_t y, int64_t x, int channel)
{
    sample row = locate(o, o->src_height, o->height, y % o->height),
           column = locate(o, o->src_width, o->width, x);
    double sum = 0;
    for (int64_t j = row.first; j <= row.last; j++) {
        int64_t start = (y / o->height * o->src_height + within(j, o->src_height)) * o->src_width;
        for (int64_t i = column.first; i <= column.last; i++)
            sum += weight(&row, j) * weight(&column, i) *
                   resized_value(o, src, start + within(i, o->src_width), channel);
    }
    return sum;
}

double resize_oracle(const lks_resize_options *o, const void *src, int64_t y, int64_t x, int channel)
{
    double sum = weighted_sum(o, src, y, x, channel);
    if (premultiplied(o) && channel < o->channels - 1) {
        double alpha = weighted_sum(o, src, y, x, o->channels - 1);
        sum = alpha <= 0 ? 0 : sum / alpha;
    }
    if (o->type == LKS_F32)
        return sum;
    if (o->type == LKS_U8 && o->method == LKS_RESIZE_BILINEAR && !premultiplied(o))
        return floor(sum + 0.5); /* the sum is a multiple of 2^-16, held exactly */
    return fmin(fmax(sum, 0), o->type == LKS_U8 ? 255 : 65535);
}

/* In float, a pass of t taps commits t roundings in its sum and a few in each weight, on magnitudes that the
 * cubic's overshoot raises to at most 1.9 peak: 32 u peak covers both passes. Area adds a rounding a tap. */
double resize_error_bound(const lks_resize_options *o, double peak)
{
    if (o->method == LKS_RESIZE_NEAREST || (o->type == LKS_U8 && o->method == LKS_RESIZE_BILINEAR))
        return 0;
    if (o->type == LKS_U8)
        return 1;
    double roundings = 32;
    if (o->method == LKS_RESIZE_AREA)
        roundings += (double)o->src_width / (double)o->width + (double)o->src_height / (double)o->height;
    double arithmetic = roundings * (FLT_EPSILON / 2 * peak + FLT_MIN);
    return o->type == LKS_U16 ? fmin(0.5 + arithmetic, 1) : arithmetic;
}

/* The largest finite magnitude that is resized, in the channels from `first` up to `end`. */
static double peak_of(const lks_resize_options *o, const void *src, int first, int end)
{
    double peak = 0;
    for (int64_t i = 0; i < (o->batch ? o->batch : 1) * o->src_height * o->src_width; i++)
        for (int c = first; c < end; c++) {
            double magnitude = fabs(resized_value(o, src, i, c));
            peak = isfinite(magnitude) && magnitude > peak ? magnitude : peak;
        }
    return peak;
}

/* The product P and alpha A are resized as floats, with errors of at most p and a. Their quotient is then
 * within (p + a |P / A|) / (A - a), and one rounding. It can be anything where A may have either sign. */
static void premultiplied_bounds(const lks_resize_options *o, const void *src, int64_t rows, double *bound)
{
    lks_resize_options floats = *o;
    floats.type = LKS_F32;
    const int last = o->channels - 1;
    const double peak = peak_of(o, src, 0, last), u = FLT_EPSILON / 2,
                 rounding = o->type == LKS_F32 ? FLT_MIN : 0.5;
    const double p = resize_error_bound(&floats, peak) +
                     2 * u * peak, /* the product's rounding, with overshoot */
        a = resize_error_bound(&floats, peak_of(o, src, last, o->channels));
    const double anything = o->type == LKS_F32 ? FLT_MAX : o->type == LKS_U8 ? 255 : 65535;
#pragma omp parallel for if (rows * o->width > 4096)
    for (int64_t i = 0; i < rows * o->width; i++) {
        double alpha = weighted_sum(o, src, i / o->width, i % o->width, last);
        for (int c = 0; c < last; c++) {
            double colour = fabs(weighted_sum(o, src, i / o->width, i % o->width, c) / alpha);
            bound[i * o->channels + c] =
                alpha > a    ? rounding + (p + a * colour) / (alpha - a) * (1 + u) + u * colour
                : alpha < -a ? 0
                             : anything;
        }
        bound[i * o->channels + last] = rounding + a;
    }
}

void resize_error_bounds(const lks_resize_options *o, const void *src, double *bound)
{
    const int64_t rows = (o->batch ? o->batch : 1) * o->height;
    if (premultiplied(o)) {
        premultiplied_bounds(o, src, rows, bound);
        return;
    }
    double limit = resize_error_bound(o, peak_of(o, src, 0, o->channels));
    for (int64_t i = 0; i < rows * o->width * o->channels; i++)
        bound[i] = limit;
}
