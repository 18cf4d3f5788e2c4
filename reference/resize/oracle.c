#include "reference/resize/oracle.h"

#include <float.h>
#include <math.h>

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
    if (at->o->type == LKS_U8)
        w = nearbyint(256 * w) / 256;
    return i == at->first ? 1 - w : w;
}

static double pixel(const lks_resize_options *o, const void *src, int64_t y, int64_t x, int channel)
{
    y = y < 0 ? 0 : y < o->src_height ? y : o->src_height - 1;
    x = x < 0 ? 0 : x < o->src_width ? x : o->src_width - 1;
    int64_t i = (y * o->src_width + x) * o->channels + channel;
    if (o->type == LKS_F32)
        return ((const float *)src)[i];
    return o->type == LKS_U8 ? ((const uint8_t *)src)[i] : ((const uint16_t *)src)[i];
}

double resize_oracle(const lks_resize_options *o, const void *src, int64_t y, int64_t x, int channel)
{
    sample row = locate(o, o->src_height, o->height, y), column = locate(o, o->src_width, o->width, x);
    double sum = 0;
    for (int64_t j = row.first; j <= row.last; j++)
        for (int64_t i = column.first; i <= column.last; i++)
            sum += weight(&row, j) * weight(&column, i) * pixel(o, src, j, i, channel);
    if (o->type == LKS_F32)
        return sum;
    if (o->type == LKS_U8 && o->method == LKS_RESIZE_BILINEAR)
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
