/* The wave-optics model of a light-field microscope (Broxton et al. 2013), as its CPU and CUDA forms share
 * it.
 *
 * A point at depth z gives the lenslets the Debye field U(r). The lenslets multiply it by a chirp, and the
 * light then travels their focal length, which is a circular convolution on a grid of 2 half + 1 samples.
 * Both steps are separable, so each is done along one axis at a time. A phase of the point within its lenslet
 * shifts the chirp under the field. Only the kernels of phases (b, a) with a <= b <= N / 2 are computed: the
 * rest are their transposes and mirror images. Everything is in double until the taps are stored. */
#ifndef COMMON_LIGHTFIELD_OPTICS_H
#define COMMON_LIGHTFIELD_OPTICS_H

#include "common/lightfield/arguments.h"

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Samples across a pixel, and the share of a plane's brightest tap below which a tap is dropped. Both are as
 * in the field's tools, whose PSFs these must match. */
enum { LF_OVERSAMPLING = 3 };
#define LF_FAINT 0.005

/* U is tabulated every half radian of its fastest ripple. Through 16 points, it then interpolates to 5e-11.
 */
#define LF_TABLE_STEP 0.5
enum { LF_TABLE_POINTS = 16 };

/* One node of the Debye integral, whose term is weight exp(i z defocus) J0(r radial). r counts samples. */
typedef struct {
    double weight, defocus, radial;
} lf_node;

typedef struct {
    int n, reach, side;
    int half, seen;      /* half-widths in samples: of the grid, and of what the kernels keep */
    int phases, kernels; /* that are computed, along an axis and in a plane */
    int nodes;
    double deepest;       /* the largest |z| */
    double chirp;         /* radians at one sample from a lenslet's centre */
    double table_density; /* entries to a sample */
} lf_optics;

lks_status lf_check_optics(const lks_lightfield_optics *o);
lks_status lf_make_optics(const lks_lightfield_optics *o, const double *depths, lf_optics *made);
/* Fills in `count` of them. */
void lf_debye_nodes(const lks_lightfield_optics *o, int count, lf_node *nodes);
/* The half-width, in lenslets, of the field that a plane keeps. A file's CAindex records it. */
int lf_plane_reach(const lf_optics *g, double z);

static inline int lf_field_half(const lf_optics *g, double z)
{
    return LESSER(lf_plane_reach(g, z) * g->n * LF_OVERSAMPLING, g->half);
}

static inline int lf_table_entries(const lf_optics *g, int field_half)
{
    return (int)(M_SQRT2 * field_half * g->table_density) + LF_TABLE_POINTS;
}

/* Complex values are pairs of doubles. */
LF_INLINE void lf_debye_field(const lf_node *nodes, int count, double z, double r, double *value)
{
    double re = 0, im = 0;
    for (int i = 0; i < count; i++) {
        double term = nodes[i].weight * j0(r * nodes[i].radial);
        re += term * cos(z * nodes[i].defocus);
        im += term * sin(z * nodes[i].defocus);
    }
    value[0] = re;
    value[1] = im;
}

/* Lagrange's polynomial in its barycentric form. U is even, which gives the entries before the first. */
LF_INLINE void lf_interpolate_field(const lf_optics *g, const double *table, int y, int x, double *value)
{
    double at = sqrt((double)y * y + (double)x * x) * g->table_density, binomial = 1, re = 0, im = 0, sum = 0;
    int first = (int)at - LF_TABLE_POINTS / 2 + 1;
    for (int i = 0; i < LF_TABLE_POINTS; i++) {
        int64_t entry = first + i < 0 ? -(first + i) : first + i;
        double apart = at - (first + i), weight = binomial / (apart != 0 ? apart : 0x1p-200);
        re += weight * table[2 * entry];
        im += weight * table[2 * entry + 1];
        sum += weight;
        binomial *= (i + 1.0 - LF_TABLE_POINTS) / (i + 1);
    }
    value[0] = re / sum;
    value[1] = im / sum;
}

/* The lenslets' phase, in radians, at sample x from the point. The grid wraps around, as a cyclic shift does.
 */
LF_INLINE double lf_lenslet_angle(const lf_optics *g, int phase, int x)
{
    int period = g->n * LF_OVERSAMPLING, length = 2 * g->half + 1;
    int shifted = (x + LF_OVERSAMPLING * (phase - g->n / 2) + g->half + length) % length;
    int from_centre = (shifted + period / 2) % period - period / 2;
    return -g->chirp * from_centre * from_centre;
}

/* The phase that a frequency of the grid, from 0 to 2 half, gains on the way to the sensor. */
LF_INLINE double lf_travel_angle(const lf_optics *g, int frequency)
{
    int length = 2 * g->half + 1;
    double cycles = (double)(frequency > g->half ? frequency - length : frequency) / length;
    return -M_PI * M_PI / g->chirp * cycles * cycles;
}

LF_INLINE int lf_computed_kernel(int b, int a)
{
    return b * (b + 1) / 2 + a;
}

/* Where the computed kernels, [kernels][S][S], have tap (y, x) of any phase (b, a). */
LF_INLINE int64_t lf_computed_tap(const lf_optics *g, int b, int a, int y, int x, int *kernel)
{
    y = b > g->n / 2 ? g->side - 1 - y : y;
    x = a > g->n / 2 ? g->side - 1 - x : x;
    b = LESSER(b, g->n - 1 - b);
    a = LESSER(a, g->n - 1 - a);
    *kernel = lf_computed_kernel(GREATER(b, a), LESSER(b, a));
    return ((int64_t)*kernel * g->side + (b < a ? x : y)) * g->side + (b < a ? y : x);
}

#ifdef __cplusplus
}
#endif

#endif
