/* Premultiplied alpha, on the CPU and on CUDA alike: each pixel becomes floats with its colour multiplied by
 * its alpha, a plan for floats resizes those, and the colour is divided again. Unlike a product that is
 * rounded to the image's own type, this keeps the colour of nearly transparent pixels. */
#ifndef COMMON_RESIZE_ALPHA_H
#define COMMON_RESIZE_ALPHA_H

#include <lockstep/resize.h>
#include <math.h>
#include <stdbool.h>

#ifdef __CUDACC__
#define RESIZE_ANYWHERE static inline __host__ __device__
#else
#define RESIZE_ANYWHERE static inline
#endif

/* Nearest mixes no pixels. */
static inline bool resize_premultiplies(const lks_resize_options *o)
{
    return o->alpha == LKS_RESIZE_ALPHA_PREMULTIPLY && o->channels % 2 == 0 &&
           o->method != LKS_RESIZE_NEAREST;
}

static inline lks_resize_options resize_options_of_floats(lks_resize_options o)
{
    o.type = LKS_F32;
    o.alpha = LKS_RESIZE_ALPHA_INDEPENDENT;
    return o;
}

RESIZE_ANYWHERE void resize_multiply_pixel(lks_type type, int channels, const void *row, int64_t x,
                                           float *pixel)
{
    float alpha = 1;
    for (int c = channels - 1; c >= 0; c--) {
        int64_t i = x * channels + c;
        float value = type == LKS_U8    ? (float)((const uint8_t *)row)[i]
                      : type == LKS_U16 ? (float)((const uint16_t *)row)[i]
                                        : ((const float *)row)[i];
        pixel[c] = value * alpha;
        alpha = c == channels - 1 ? value : alpha;
    }
}

/* Where nothing is visible, the colour is 0. */
RESIZE_ANYWHERE void resize_divide_pixel(lks_type type, int channels, const float *pixel, void *row,
                                         int64_t x)
{
    const float alpha = pixel[channels - 1], highest = type == LKS_U8 ? 255 : 65535;
    for (int c = 0; c < channels; c++) {
        int64_t i = x * channels + c;
        float value = c == channels - 1 ? alpha : alpha <= 0 ? 0 : pixel[c] / alpha;
        float whole = rintf(value < 0 ? 0 : value > highest ? highest : value);
        if (type == LKS_U8)
            ((uint8_t *)row)[i] = (uint8_t)whole;
        else if (type == LKS_U16)
            ((uint16_t *)row)[i] = (uint16_t)whole;
        else
            ((float *)row)[i] = value;
    }
}

#endif
