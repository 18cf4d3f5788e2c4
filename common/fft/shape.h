/* A batch of discrete Fourier transforms, as both FFTW and cuFFT are asked for one. None is normalised. */
#ifndef COMMON_FFT_SHAPE_H
#define COMMON_FFT_SHAPE_H

#include "common/status.h"

#include <stdbool.h>

typedef enum {
    FFT_FORWARD,      /* complex to complex, exp(-i...) */
    FFT_INVERSE,      /* complex to complex, exp(+i...) */
    FFT_REAL_FORWARD, /* real to the first n/2 + 1 frequencies of the last axis */
    FFT_REAL_INVERSE  /* and back; it overwrites its input */
} fft_kind;

/* Both count that side's elements, real or complex. 0 means dense. */
typedef struct {
    int64_t stride;   /* between neighbours on the last axis; the other axes follow densely from it */
    int64_t distance; /* between the transforms of the batch */
} fft_layout;

typedef struct {
    fft_kind kind;
    lks_type type; /* the precision: LKS_F32 or LKS_F64 */
    int rank;      /* 1 to 3 */
    int64_t n[3];  /* slowest first */
    int64_t batch; /* 0 means 1 */
    bool in_place; /* real rows are then padded to 2 (n/2 + 1) */
    fft_layout in, out;
} fft_shape;

/* One side of a transform, with the defaults filled in. */
typedef struct {
    int64_t extent[3], stride, distance;
} fft_side;

static inline fft_side fft_side_of(const fft_shape *shape, bool output)
{
    fft_layout layout = output ? shape->out : shape->in;
    fft_side side = {{shape->n[0], shape->n[1], shape->n[2]}, GREATER(layout.stride, 1), layout.distance};
    if (shape->kind == FFT_REAL_FORWARD || shape->kind == FFT_REAL_INVERSE) {
        int64_t *last = &side.extent[shape->rank - 1];
        if (output == (shape->kind == FFT_REAL_FORWARD))
            *last = *last / 2 + 1;
        else if (shape->in_place)
            *last = 2 * (*last / 2 + 1);
    }
    if (!side.distance) {
        side.distance = side.stride;
        for (int axis = 0; axis < shape->rank; axis++)
            side.distance *= side.extent[axis];
    }
    return side;
}

#endif
