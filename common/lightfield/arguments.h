/* The argument checks and plain facts that the CPU and CUDA light-field plans share. */
#ifndef COMMON_LIGHTFIELD_ARGUMENTS_H
#define COMMON_LIGHTFIELD_ARGUMENTS_H

#include "common/status.h"

#include <lockstep/lightfield.h>
#include <stdbool.h>

#ifdef __CUDACC__
#define LF_INLINE static inline __host__ __device__
#define LF_UNROLL
#else
#define LF_INLINE static inline
#define LF_UNROLL _Pragma("GCC unroll 16")
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A denominator at or below this share of its frame's largest gives a quotient of 0. */
#define LF_NEGLIGIBLE 1e-6F
/* The masked method trusts the pixels that an even volume lights to more than this share of the brightest, as
 * fast-light-field does. */
#define LF_TRUSTED 0.25F

enum { LF_MOST_PLANES = 1 << 15, LF_MOST_LENSLET = 127, LF_MOST_SIDE = 4095 };

/* What one pass over a plane of a PSF finds. */
typedef struct {
    int reach;        /* the furthest from its kernel's centre that a tap is not 0 */
    double energy;    /* the sum of squares; not finite if a tap is not */
    double asymmetry; /* the same of the differences from its two mirror images */
    float largest;    /* magnitude; only the GPU's pass finds it */
} lf_survey;

/* Of all the planes, those of a stored adjoint included. */
typedef struct {
    int reach;
    bool asymmetric, stored_adjoint;
    double held_bytes; /* by the plan already */
} lf_psf_facts;

typedef struct {
    char text[240];
} lf_summary;

lks_status lf_check_size(const char *name, int64_t value, int64_t most, bool odd);
lks_status lf_check_options(const lks_lightfield_options *o);
lks_status lf_check_call(const lks_lightfield_options *o, int64_t frames, const float *volume,
                         const float *image);
lks_status lf_check_iteration(const lks_lightfield_options *o, lks_lightfield_method method,
                              int64_t iterations);
lks_status lf_check_survey(const lf_survey *survey, bool adjoint, int64_t plane);
lks_status lf_memory_shortfall(double needed, double limit);

void lf_add_survey(lf_psf_facts *facts, const lf_survey *survey, size_t bytes);
/* What deconvolution keeps for one frame: two volumes, three images and a maximum. */
double lf_iteration_bytes(const lks_lightfield_options *o);

/* Where a plane [N][N][S][S] has the tap of phase (b, a) that lands (dy, dx) from its voxel. A stored adjoint
 * is read as the PSF whose exact adjoint it is: from the pixel's side. */
LF_INLINE int64_t lf_tap_index(int n, int side, bool adjoint, int b, int a, int dy, int dx)
{
    if (adjoint) {
        b = ((b + dy) % n + n) % n;
        a = ((a + dx) % n + n) % n;
        dy = -dy;
        dx = -dx;
    }
    return (((int64_t)b * n + a) * side + side / 2 + dy) * side + side / 2 + dx;
}

static inline int64_t lf_plane_taps(int64_t n, int64_t side)
{
    return n * n * side * side;
}

#ifdef __cplusplus
}
#endif

#endif
