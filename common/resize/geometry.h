/* What the CPU and CUDA resizers share: argument checks, and which source samples each output reads. */
#ifndef COMMON_RESIZE_GEOMETRY_H
#define COMMON_RESIZE_GEOMETRY_H

#include <lockstep/resize.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fixed point for u8. Bilinear is exact in 8 + 8 bits. Cubic keeps 6 fractional bits between the passes,
 * which with its overshoot fills an int16 and stays within 0.1 of the real-valued result before rounding. */
enum { RESIZE_LINEAR_BITS = 8, RESIZE_CUBIC_BITS = 14, RESIZE_CUBIC_KEPT_BITS = 6, RESIZE_MAX_TAPS = 4 };

/* An output sample of nearest, bilinear or cubic. Tap t reads source sample first + t, clamped to the axis.
 */
typedef struct {
    int64_t first;
    float weight[RESIZE_MAX_TAPS];
    int16_t fixed[RESIZE_MAX_TAPS];
} resize_taps;

/* An output sample of area. It covers `count` source samples from `first`, in units of 1/D of a sample:
 * `head` of the first, `tail` of the last, and D of each between. The weights are whole and sum to S. */
typedef struct {
    int64_t first, count;
    double head, tail;
} resize_span;

int resize_tap_count(lks_resize_method method);
int resize_element_size(lks_type type);
resize_taps resize_taps_at(lks_resize_method method, int64_t source, int64_t output, int64_t x);
resize_span resize_span_at(int64_t source, int64_t output, int64_t x);

/* What turns a sum over both axes' spans into a mean. */
static inline double resize_area_reciprocal(const lks_resize_options *o)
{
    return 1 / ((double)o->src_width * (double)o->src_height);
}

static inline int64_t resize_batch(const lks_resize_options *o)
{
    return o->batch ? o->batch : 1;
}

static inline int64_t resize_clamp(int64_t index, int64_t length)
{
    return index < 0 ? 0 : index >= length ? length - 1 : index;
}

lks_status resize_check_options(const lks_resize_options *options);
/* Also replaces a pitch of 0 with the dense one. */
lks_status resize_check_images(const lks_resize_options *options, const void *src, int64_t *src_pitch,
                               const void *dst, int64_t *dst_pitch);

#ifdef __cplusplus
}
#endif

#endif
