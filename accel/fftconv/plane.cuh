/* A convolution of each plane of x by itself, in the 32-bit terms of the kernels for a small h. */
#ifndef ACCEL_FFTCONV_PLANE_CUH
#define ACCEL_FFTCONV_PLANE_CUH

#include "common/fftconv/geometry.h"

#include <climits>

struct Planes {
    int x_height, x_width, h_height, h_width, y_height, y_width;
    int top, left; /* where in x the taps of y's first element start */
};

/* For a grid whose second dimension is bands of rows, and whose third is the planes. Both stop at 65535. */
inline bool fits_in_planes(const conv_geometry &g, int64_t band)
{
    return g.type == LKS_F32 && g.h[0] == 1 && g.y[0] <= 65535 && g.y[1] <= 65535 * band &&
           g.x[2] < INT_MAX / 2;
}

inline Planes planes_of(const conv_geometry &g)
{
    return {int(g.x[1]),
            int(g.x[2]),
            int(g.h[1]),
            int(g.h[2]),
            int(g.y[1]),
            int(g.y[2]),
            int(g.start[1] - g.h[1] + 1),
            int(g.start[2] - g.h[2] + 1)};
}

#endif
