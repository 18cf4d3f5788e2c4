/* The CPU resizer's plan. Each thread takes a band of the batch's output rows, and keeps the last few source
 * rows that it has resampled, so that an enlargement resamples each once. */
#include "reference/resize/rows.h"

#include "common/options.h"
#include "common/resize/alpha.h"
#include "common/status.h"

#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, ELEMENTS_WORTH_A_THREAD = 16384 };

struct lks_resize_cpu {
    lks_resize_options options;
    resize_columns columns; /* the separable methods */
    resize_span *spans;     /* area */
    int bands;
    int64_t line_bytes, band_bytes;
    char *workspace;
    /* With premultiplied alpha, these do the work instead, an image at a time. */
    lks_resize_cpu *of_floats;
    float *src_floats, *dst_floats;
};

static bool plan_windows(resize_columns *columns, int32_t row_bytes)
{
    const int64_t most = columns->count / RESIZE_WINDOW_ELEMENTS;
    columns->windows = malloc((most + 1) * sizeof *columns->windows);
    for (; columns->windows && columns->window_count < most; columns->window_count++) {
        const int32_t *left = columns->offset + columns->window_count * RESIZE_WINDOW_ELEMENTS,
                      *right = left + columns->count;
        resize_window *w = &columns->windows[columns->window_count];
        w->start = row_bytes - RESIZE_WINDOW_BYTES;
        for (int i = 0; i < RESIZE_WINDOW_ELEMENTS; i++)
            w->start = LESSER(w->start, left[i]);
        for (int i = 0; i < RESIZE_WINDOW_ELEMENTS; i++) {
            if (w->start < 0 || right[i] - w->start >= RESIZE_WINDOW_BYTES)
                return true;
            w->places[2 * i] = (uint8_t)(left[i] - w->start);
            w->places[2 * i + 1] = (uint8_t)(right[i] - w->start);
        }
    }
    return columns->windows;
}

static bool plan_columns(lks_resize_cpu *plan)
{
    const lks_resize_options *o = &plan->options;
    resize_columns *columns = &plan->columns;
    int taps = resize_tap_count(o->method);
    columns->count = o->width * o->channels;
    columns->offset = malloc(taps * columns->count * sizeof *columns->offset);
    columns->fixed = malloc(taps * columns->count * sizeof *columns->fixed);
    columns->weight = malloc(taps * columns->count * sizeof *columns->weight);
    if (!columns->offset || !columns->fixed || !columns->weight)
        return false;
    for (int64_t x = 0; x < o->width; x++) {
        resize_taps at = resize_taps_at(o->method, o->src_width, o->width, x);
        for (int t = 0; t < taps; t++)
            for (int c = 0; c < o->channels; c++) {
                int64_t i = t * columns->count + x * o->channels + c;
                columns->offset[i] = (int32_t)(resize_clamp(at.first + t, o->src_width) * o->channels + c);
                columns->fixed[i] = at.fixed[t];
                columns->weight[i] = at.weight[t];
            }
    }
    bool windowed = o->method == LKS_RESIZE_BILINEAR && o->type == LKS_U8;
    return !windowed || plan_windows(columns, (int32_t)(o->src_width * o->channels));
}

static bool plan_spans(lks_resize_cpu *plan)
{
    const lks_resize_options *o = &plan->options;
    plan->spans = malloc(o->width * sizeof *plan->spans);
    for (int64_t x = 0; plan->spans && x < o->width; x++)
        plan->spans[x] = resize_span_at(o->src_width, o->width, x);
    return plan->spans;
}

static bool plan_bands(lks_resize_cpu *plan)
{
    const lks_resize_options *o = &plan->options;
    bool area = o->method == LKS_RESIZE_AREA;
    int64_t work = (o->width * o->height + (area ? o->src_width * o->src_height : 0)) * o->channels;
    double batch = (double)resize_batch(o);
    double useful = fmin(batch * (double)o->height, 1 + batch * (double)work / ELEMENTS_WORTH_A_THREAD);
    plan->bands = (int)fmin(useful, omp_get_max_threads());
    int64_t line = o->channels * (area ? o->src_width * 8 : o->width * 4);
    plan->line_bytes = (line + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    plan->band_bytes = plan->line_bytes * (area ? 1 : resize_tap_count(o->method));
    plan->workspace = aligned_alloc(CACHE_LINE, plan->bands * plan->band_bytes);
    return plan->workspace;
}

static bool plan_alpha(lks_resize_cpu *plan)
{
    lks_resize_options floats = resize_options_of_floats(plan->options);
    floats.batch = 1;
    plan->src_floats = calloc(floats.src_width * floats.src_height, floats.channels * sizeof(float));
    plan->dst_floats = calloc(floats.width * floats.height, floats.channels * sizeof(float));
    return plan->src_floats && plan->dst_floats && !lks_resize_cpu_create(&floats, &plan->of_floats).code;
}

static bool prepare(lks_resize_cpu *plan)
{
    if (resize_premultiplies(&plan->options))
        return plan_alpha(plan);
    return plan_bands(plan) && (plan->options.method == LKS_RESIZE_AREA ? plan_spans : plan_columns)(plan);
}

lks_status lks_resize_cpu_create(const lks_resize_options *options, lks_resize_cpu **result)
{
    if (!result)
        return bad_input("plan is NULL");
    *result = NULL;
    TAKE_OPTIONS(lks_resize_options, options);
    TRY(resize_check_options(options));
    lks_resize_cpu *plan = calloc(1, sizeof *plan);
    if (plan)
        plan->options = *options;
    if (!plan || !prepare(plan)) {
        lks_resize_cpu_destroy(plan);
        return out_of_memory("the resize plan");
    }
    *result = plan;
    return success();
}

static void separable_band(const lks_resize_cpu *plan, char *workspace, int64_t begin, int64_t end,
                           const char *src, int64_t src_pitch, char *dst, int64_t dst_pitch)
{
    const lks_resize_options *o = &plan->options;
    resize_passes passes = resize_passes_for(o->method, o->type);
    int taps = resize_tap_count(o->method);
    int64_t held[RESIZE_MAX_TAPS] = {-1, -1, -1, -1}; /* source row r lives in line r mod taps */
    for (int64_t y = begin; y < end; y++) {
        resize_taps at = resize_taps_at(o->method, o->src_height, o->height, y);
        void *lines[RESIZE_MAX_TAPS] = {workspace};
        for (int t = 0; t < taps; t++) {
            int64_t row = resize_clamp(at.first + t, o->src_height), slot = row % taps;
            lines[t] = workspace + slot * plan->line_bytes;
            if (held[slot] != row)
                passes.across(&plan->columns, src + row * src_pitch, lines[t]);
            held[slot] = row;
        }
        if (passes.down)
            passes.down(lines, &at, plan->columns.count, dst + y * dst_pitch);
        else
            memcpy(dst + y * dst_pitch, lines[0], plan->columns.count * resize_element_size(o->type));
    }
}

static void resize_images(const lks_resize_cpu *plan, const char *src, int64_t src_pitch, char *dst,
                          int64_t dst_pitch)
{
    const lks_resize_options *o = &plan->options;
    const int64_t share = (resize_batch(o) * o->height + plan->bands - 1) / plan->bands;
#pragma omp parallel for if (plan->bands > 1)
    for (int band = 0; band < plan->bands; band++) {
        const int64_t first = band * share, last = LESSER(first + share, resize_batch(o) * o->height);
        void *workspace = plan->workspace + band * plan->band_bytes;
        for (int64_t image = first / o->height; image * o->height < last; image++) {
            int64_t top = image * o->height, begin = GREATER(first - top, 0),
                    end = LESSER(last - top, o->height);
            const char *from = src + image * o->src_height * src_pitch;
            char *to = dst + top * dst_pitch;
            if (o->method == LKS_RESIZE_AREA)
                for (int64_t y = begin; y < end; y++)
                    resize_area_row(o, plan->spans, y, from, src_pitch, workspace, to + y * dst_pitch);
            else
                separable_band(plan, workspace, begin, end, from, src_pitch, to, dst_pitch);
        }
    }
}

static void resize_premultiplied(const lks_resize_cpu *plan, const char *src, int64_t src_pitch, char *dst,
                                 int64_t dst_pitch)
{
    const lks_resize_options *o = &plan->options;
    const int64_t pixel_bytes = o->channels * (int64_t)sizeof(float);
#pragma omp parallel for if (o->src_height * o->src_width > ELEMENTS_WORTH_A_THREAD)
    for (int64_t y = 0; y < o->src_height; y++)
        for (int64_t x = 0; x < o->src_width; x++)
            resize_multiply_pixel(o->type, o->channels, src + y * src_pitch, x,
                                  plan->src_floats + (y * o->src_width + x) * o->channels);
    resize_images(plan->of_floats, (const char *)plan->src_floats, o->src_width * pixel_bytes,
                  (char *)plan->dst_floats, o->width * pixel_bytes);
#pragma omp parallel for if (o->height * o->width > ELEMENTS_WORTH_A_THREAD)
    for (int64_t y = 0; y < o->height; y++)
        for (int64_t x = 0; x < o->width; x++)
            resize_divide_pixel(o->type, o->channels, plan->dst_floats + (y * o->width + x) * o->channels,
                                dst + y * dst_pitch, x);
}

lks_status lks_resize_cpu_run(lks_resize_cpu *plan, const void *src, int64_t src_pitch, void *dst,
                              int64_t dst_pitch)
{
    if (!plan)
        return bad_input("plan is NULL");
    const lks_resize_options *o = &plan->options;
    TRY(resize_check_images(o, src, &src_pitch, dst, &dst_pitch));
    if (!plan->of_floats)
        resize_images(plan, src, src_pitch, dst, dst_pitch);
    else
        for (int64_t image = 0; image < resize_batch(o); image++)
            resize_premultiplied(plan, (const char *)src + image * o->src_height * src_pitch, src_pitch,
                                 (char *)dst + image * o->height * dst_pitch, dst_pitch);
    return success();
}

void lks_resize_cpu_destroy(lks_resize_cpu *plan)
{
    if (!plan)
        return;
    free(plan->columns.offset);
    free(plan->columns.fixed);
    free(plan->columns.weight);
    free(plan->columns.windows);
    free(plan->spans);
    free(plan->workspace);
    lks_resize_cpu_destroy(plan->of_floats);
    free(plan->src_floats);
    free(plan->dst_floats);
    free(plan);
}
