/* The two passes of nearest, bilinear and cubic. Each is a flat loop over a row's elements, whatever the
 * number of channels, with the tap count and the type fixed at compile time. */
#include "common/vectorise.h"
#include "reference/resize/rows.h"

#include "common/status.h"

#include <string.h>

SPECIALISED void pick(const resize_columns *columns, const char *source, char *restrict line, int size)
{
    const int32_t *offset = columns->offset;
    for (int64_t i = 0, n = columns->count; i < n; i++)
        memcpy(line + i * size, source + (int64_t)offset[i] * size, size);
}

static void pick_u8(const resize_columns *columns, const void *source, void *line)
{
    pick(columns, source, line, 1);
}

static void pick_u16(const resize_columns *columns, const void *source, void *line)
{
    pick(columns, source, line, 2);
}

static void pick_f32(const resize_columns *columns, const void *source, void *line)
{
    pick(columns, source, line, 4);
}

/* No compiler vectorises a gather of bytes by itself. Returns how many elements it made. */
SPECIALISED int64_t shuffle_across(const resize_columns *columns, const uint8_t *source, uint16_t *line)
{
#if defined(__clang__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    (void)columns, (void)source, (void)line;
    return 0;
#else
    typedef uint8_t bytes __attribute__((vector_size(16), aligned(1), may_alias));
    typedef uint16_t words __attribute__((vector_size(16), aligned(1), may_alias));
    const resize_window *windows = columns->windows;
    const words *w0 = (const words *)columns->fixed, *w1 = (const words *)(columns->fixed + columns->count);
    for (int64_t i = 0, n = columns->window_count; i < n; i++) {
        const bytes *p = (const bytes *)(source + windows[i].start);
        words pairs = (words)__builtin_shuffle(p[0], p[1], *(const bytes *)windows[i].places);
        ((words *)line)[i] = w0[i] * (pairs & 255) + w1[i] * (pairs >> 8);
    }
    return columns->window_count * RESIZE_WINDOW_ELEMENTS;
#endif
}

VECTORISED static void linear_across_u8(const resize_columns *columns, const void *source, void *line)
{
    const int64_t n = columns->count;
    const int32_t *left = columns->offset, *right = left + n;
    const int16_t *w0 = columns->fixed, *w1 = w0 + n;
    const uint8_t *p = source;
    const int64_t done = shuffle_across(columns, p, line);
    uint16_t *restrict h = line;
#pragma omp simd
    for (int64_t i = done; i < n; i++)
        h[i] = (uint16_t)(w0[i] * p[left[i]] + w1[i] * p[right[i]]);
}

/* With h = 256 high + low, the 24-bit blend splits into two that fit 16 bits, which doubles the lanes:
 * (w0 h0 + w1 h1 + 32768) >> 16 = (blend of highs + (blend of lows >> 8) + 128) >> 8. */
VECTORISED static void linear_down_u8(void *const *lines, const resize_taps *taps, int64_t n, void *output)
{
    const uint16_t *h0 = lines[0], *h1 = lines[1], w0 = taps->fixed[0], w1 = taps->fixed[1];
    uint8_t *restrict out = output;
#pragma omp simd
    for (int64_t i = 0; i < n; i++) {
        uint16_t high = (uint16_t)(w0 * (h0[i] >> 8) + w1 * (h1[i] >> 8));
        uint16_t low = (uint16_t)(w0 * (h0[i] & 255) + w1 * (h1[i] & 255));
        out[i] = (uint8_t)((uint16_t)(high + (low >> 8) + 128) >> 8);
    }
}

VECTORISED static void cubic_across_u8(const resize_columns *columns, const void *source, void *line)
{
    const int64_t n = columns->count;
    const int shift = RESIZE_CUBIC_BITS - RESIZE_CUBIC_KEPT_BITS;
    const int32_t *offset = columns->offset;
    const int16_t *w = columns->fixed;
    const uint8_t *p = source;
    int16_t *restrict h = line;
    for (int64_t i = 0; i < n; i++) {
        int sum = 1 << (shift - 1);
        for (int t = 0; t < 4; t++)
            sum += w[t * n + i] * p[offset[t * n + i]];
        h[i] = (int16_t)(sum >> shift);
    }
}

VECTORISED static void cubic_down_u8(void *const *lines, const resize_taps *taps, int64_t n, void *output)
{
    const int shift = RESIZE_CUBIC_BITS + RESIZE_CUBIC_KEPT_BITS;
    const int16_t *h0 = lines[0], *h1 = lines[1], *h2 = lines[2], *h3 = lines[3];
    const int16_t w0 = taps->fixed[0], w1 = taps->fixed[1], w2 = taps->fixed[2], w3 = taps->fixed[3];
    uint8_t *restrict out = output;
#pragma omp simd
    for (int64_t i = 0; i < n; i++) {
        int value = (w0 * h0[i] + w1 * h1[i] + w2 * h2[i] + w3 * h3[i] + (1 << (shift - 1))) >> shift;
        out[i] = (uint8_t)LESSER(GREATER(value, 0), 255);
    }
}

SPECIALISED void real_across(const resize_columns *columns, const void *source, float *restrict h,
                             lks_type type, int taps)
{
    const int64_t n = columns->count;
    const int32_t *offset = columns->offset;
    const float *w = columns->weight;
    for (int64_t i = 0; i < n; i++) {
        float sum = 0;
        for (int t = 0; t < taps; t++) {
            int32_t at = offset[t * n + i];
            sum += w[t * n + i] *
                   (type == LKS_U16 ? (float)((const uint16_t *)source)[at] : ((const float *)source)[at]);
        }
        h[i] = sum;
    }
}

SPECIALISED void real_down(void *const *lines, const resize_taps *taps, int64_t n, void *restrict output,
                           lks_type type, int count)
{
    const float *h0 = lines[0], *h1 = lines[1], *h2 = lines[count - 2], *h3 = lines[count - 1];
    const float w0 = taps->weight[0], w1 = taps->weight[1], w2 = taps->weight[2], w3 = taps->weight[3];
#pragma omp simd
    for (int64_t i = 0; i < n; i++) {
        float sum = w0 * h0[i] + w1 * h1[i];
        if (count == 4)
            sum += w2 * h2[i] + w3 * h3[i];
        if (type == LKS_F32) {
            ((float *)output)[i] = sum;
        } else {
            int value = (int)(sum + 0.5F); /* NOLINT(bugprone-incorrect-roundings): negatives saturate */
            ((uint16_t *)output)[i] = (uint16_t)LESSER(GREATER(value, 0), 65535);
        }
    }
}

VECTORISED static void linear_across_u16(const resize_columns *columns, const void *source, void *line)
{
    real_across(columns, source, line, LKS_U16, 2);
}

VECTORISED static void linear_across_f32(const resize_columns *columns, const void *source, void *line)
{
    real_across(columns, source, line, LKS_F32, 2);
}

VECTORISED static void cubic_across_u16(const resize_columns *columns, const void *source, void *line)
{
    real_across(columns, source, line, LKS_U16, 4);
}

VECTORISED static void cubic_across_f32(const resize_columns *columns, const void *source, void *line)
{
    real_across(columns, source, line, LKS_F32, 4);
}

VECTORISED static void linear_down_u16(void *const *lines, const resize_taps *taps, int64_t n, void *output)
{
    real_down(lines, taps, n, output, LKS_U16, 2);
}

VECTORISED static void linear_down_f32(void *const *lines, const resize_taps *taps, int64_t n, void *output)
{
    real_down(lines, taps, n, output, LKS_F32, 2);
}

VECTORISED static void cubic_down_u16(void *const *lines, const resize_taps *taps, int64_t n, void *output)
{
    real_down(lines, taps, n, output, LKS_U16, 4);
}

VECTORISED static void cubic_down_f32(void *const *lines, const resize_taps *taps, int64_t n, void *output)
{
    real_down(lines, taps, n, output, LKS_F32, 4);
}

resize_passes resize_passes_for(lks_resize_method method, lks_type type)
{
    static const resize_passes table[3][3] = {
        [LKS_RESIZE_BILINEAR] = {{linear_across_u8, linear_down_u8},
                                 {linear_across_u16, linear_down_u16},
                                 {linear_across_f32, linear_down_f32}},
        [LKS_RESIZE_NEAREST] = {{pick_u8, NULL}, {pick_u16, NULL}, {pick_f32, NULL}},
        [LKS_RESIZE_CUBIC] = {{cubic_across_u8, cubic_down_u8},
                              {cubic_across_u16, cubic_down_u16},
                              {cubic_across_f32, cubic_down_f32}},
    };
    return table[method][type == LKS_U8 ? 0 : type == LKS_U16 ? 1 : 2];
}
