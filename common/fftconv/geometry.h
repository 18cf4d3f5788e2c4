/* The argument checks of a convolution, and the ways to cut one into circular ones. */
#ifndef COMMON_FFTCONV_GEOMETRY_H
#define COMMON_FFTCONV_GEOMETRY_H

#include "common/fft/shape.h"

#include <lockstep/fftconv.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Always of three axes, with those on which everything has length 1 first. h is the input of fewer elements.
 */
typedef struct {
    int64_t x[3], h[3], y[3];
    int64_t start[3]; /* of y in the full result */
    lks_type type;
    int element;  /* bytes */
    bool swapped; /* x and h have changed places */
} conv_geometry;

/* Along one axis, tile t holds x from first + t step on, and its circular convolution with h holds y from t
 * step on, `skip` in. */
typedef struct {
    int64_t length, tiles, step, first, skip;
} conv_cut;

typedef struct {
    conv_cut axis[3];
} conv_tiling;

lks_status conv_make_geometry(const lks_fftconv_options *options, conv_geometry *g);
/* Swaps x and h if the geometry has. */
lks_status conv_check_operands(const conv_geometry *g, const void **x, const void **h, const void *y);
/* Also gives the size of the caller's h. */
lks_status conv_check_kept_h(const conv_geometry *g, const void *h, size_t *bytes);

/* With one tile, if `length` is enough for that. Otherwise it must be at least h's. */
conv_cut conv_cut_axis(const conv_geometry *g, int axis, int64_t length);
conv_tiling conv_whole_tiling(const conv_geometry *g);
/* The least work for an FFT library that slows down on transforms of more than `cached_points`. */
conv_tiling conv_best_tiling(const conv_geometry *g, double cached_points);
/* One tile that holds h. */
conv_tiling conv_tiling_of_h(const conv_tiling *t);
/* Of a batch of tiles, out of place. */
fft_shape conv_fft_shape(const conv_geometry *g, const conv_tiling *t, fft_kind kind, int64_t batch);

static inline int64_t conv_elements(const int64_t shape[3])
{
    return shape[0] * shape[1] * shape[2];
}

static inline int64_t conv_tiles(const conv_tiling *t)
{
    return t->axis[0].tiles * t->axis[1].tiles * t->axis[2].tiles;
}

/* Of one tile, and of its spectrum. */
static inline int64_t conv_points(const conv_tiling *t)
{
    return t->axis[0].length * t->axis[1].length * t->axis[2].length;
}

static inline int64_t conv_frequencies(const conv_tiling *t)
{
    return t->axis[0].length * t->axis[1].length * (t->axis[2].length / 2 + 1);
}

#ifdef __cplusplus
}
#endif

#endif
