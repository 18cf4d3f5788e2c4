/* The light that a point puts on the sensor, before faint taps are dropped and kernels are scaled. */
#ifndef REFERENCE_LIGHTFIELD_OPTICS_H
#define REFERENCE_LIGHTFIELD_OPTICS_H

#include "common/lightfield/optics.h"

/* `light` is the computed kernels, [kernels][S][S], and `peak` the largest of it. */
typedef void lf_plane_fn(const lf_optics *g, int64_t plane, const double *light, double peak, void *user);
lks_status lf_each_lit_plane(const lks_lightfield_optics *o, const double *depths, lf_plane_fn *take,
                             void *user);

#endif
