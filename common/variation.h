/* How one input gets new values for a timed call. The host and the device kernel share this arithmetic. */
#ifndef COMMON_VARIATION_H
#define COMMON_VARIATION_H

#include <lockstep/types.h>
#include <math.h>

#ifdef __CUDACC__
#define VARIATION_INLINE __host__ __device__ static inline
#else
#define VARIATION_INLINE static inline __attribute__((always_inline))
#endif

typedef enum {
    VARY_DRAW = 1, /* uniform from lo to hi */
    /* An odd, rising function of the base's distance from `centre`. It keeps zeros, signs, order, ties and
     * symmetry and, having no negative coefficient, a matrix's positive definiteness (Schur's product
     * theorem). It is not linear, so a normalised result changes too. */
    VARY_BEND,
    VARY_DITHER /* the base, moved by up to `reach` and reflected at lo and hi */
} variation_kind;

typedef struct {
    variation_kind kind;
    lks_type type;
    int64_t scalars;
    uint64_t seed;
    double lo, hi, reach;
    double centre, peak, linear, cubic; /* `peak` is the greatest distance */
} variation;

/* In (0, 1). Two rounds of 32-bit multiplications, which vector units have. */
VARIATION_INLINE double variation_unit(uint64_t seed, int64_t index)
{
    uint32_t z = ((uint32_t)index + (uint32_t)seed) * 0x9E3779B1U;
    z = ((z ^ (z >> 16)) + (uint32_t)(seed >> 32) + (uint32_t)(index >> 32)) * 0x85EBCA6BU;
    z = (z ^ (z >> 13)) * 0xC2B2AE35U;
    return ((int32_t)(z ^ (z >> 16)) + 0.5) * 0x1p-32 + 0.5;
}

/* Before it is rounded to the type. */
VARIATION_INLINE double varied_value(variation_kind kind, const variation *v, int64_t index, double base)
{
    if (kind == VARY_DRAW)
        return v->lo + (v->hi - v->lo) * variation_unit(v->seed, index);
    if (kind == VARY_BEND) {
        double distance = base - v->centre, share = distance / v->peak;
        return distance == 0 ? base : v->centre + distance * (v->linear + v->cubic * share * share);
    }
    double moved = base + v->reach * (2 * variation_unit(v->seed, index) - 1);
    return moved < v->lo ? 2 * v->lo - moved : moved > v->hi ? 2 * v->hi - moved : moved;
}

#endif
