/* What the CPU and GPU tests of resize share. */
#ifndef TESTS_REFERENCE_RESIZE_IMAGES_H
#define TESTS_REFERENCE_RESIZE_IMAGES_H

#include "common/array.h"
#include "common/resize/geometry.h"
#include "tests/support/support.h"

#include <lockstep/resize.h>

/* Each method, type and channel count. */
enum { RESIZE_KINDS = 4 * 3 * 4 };

typedef struct {
    int64_t src_width, src_height, width, height;
} resize_sizes;

lks_resize_options resize_kind(int kind, resize_sizes sizes);
/* Noise over the type's whole range, or from -1 to 1. The caller frees these. */
array resize_noise(const lks_resize_options *o, uint64_t seed);
array resized_on_cpu(const lks_resize_options *o, const array *src);
void resize_assert_near_oracle(const lks_resize_options *o, const array *src, const array *dst);
const char *resize_as_text(const lks_resize_options *o);

#endif
