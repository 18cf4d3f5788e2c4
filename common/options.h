/* Taking a caller's options struct, which may come from an older or a newer header than this build's. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include "common/status.h"

#include <string.h>

/* Each struct's size in the release that brought it. New fields go after its end, and 0 in one of them keeps
 * the earlier behaviour. */
enum {
    FIRST_SIZE_lks_correlate_options = 40,
    FIRST_SIZE_lks_ct_options = 72,
    FIRST_SIZE_lks_fftconv_options = 72,
    FIRST_SIZE_lks_gemm_options = 64,
    FIRST_SIZE_lks_lightfield_optics = 80,
    FIRST_SIZE_lks_lightfield_options = 72,
    FIRST_SIZE_lks_resize_options = 56,
    FIRST_SIZE_lks_sky_image_options = 128
};

/* Fields that the caller lacks become zero. Fields that this build lacks must have been left at zero. */
static inline lks_status copy_options(const void *given, size_t first_size, void *whole, size_t known)
{
    if (!given)
        return bad_input("options is NULL");
    size_t size = *(const size_t *)given;
    if (size < first_size || size > 4096)
        return bad_input("options.size is %zu; set it to the size of the struct, %zu", size, known);
    for (size_t i = known; i < size; i++)
        if (((const unsigned char *)given)[i])
            return failure(LKS_ERROR_UNAVAILABLE, "these options need a newer Lockstep than " LKS_VERSION);
    memcpy(memset(whole, 0, known), given, LESSER(size, known));
    *(size_t *)whole = known;
    return success();
}

/* Opens each public function that takes options: from here on, `options` points to a whole copy. */
#define TAKE_OPTIONS(type, options)                                                                          \
    type options##_copy;                                                                                     \
    TRY(copy_options(options, FIRST_SIZE_##type, &options##_copy, sizeof options##_copy));                   \
    (options) = &options##_copy

#endif
