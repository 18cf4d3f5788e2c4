/* The CPU resizer's plan. Each thread takes a band of output rows and keeps the last few source rows that it
 * has resampled, so that an enlargement resamples each once. */
#include "reference/resize/rows.h"

#include "common/options.h"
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
    int64_t useful = LESSER(o->height, 1 + work / ELEMENTS_WORTH_A_THREAD);
    plan->bands = (int)LESSER(useful, omp_get_max_threads());
    int64_t line = o->channels * (area ? o->src_width * 8 : o->width * 4);
    plan->line_bytes = (line + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    plan->band_bytes = plan->line_bytes * (area ? 1 : resize_tap_count(o->method));
    plan->workspace = aligned_alloc(CACHE_LINE, plan->bands * plan->band_bytes);
    return plan->workspace;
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
    if (!plan || !plan_bands(plan) ||
        !(options->method == LKS_RESIZE_AREA ? plan_spans : plan_columns)(plan)) {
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

lks_status lks_resize_cpu_run(lks_resize_cpu *plan, const void *src, int64_t src_pitch, void *dst,
                              int64_t dst_pitch)
{
    if (!plan)
        return bad_input("plan is NULL");
    const lks_resize_options *o = &plan->options;
    TRY(resize_check_images(o, src, &src_pitch, dst, &dst_pitch));
#pragma omp parallel for if (plan->bands > 1)
    for (int band = 0; band < plan->bands; band++) {
        int64_t begin = o->height * band / plan->bands, end = o->height * (band + 1) / plan->bands;
        void *workspace = plan->workspace + band * plan->band_bytes;
        if (o->method == LKS_RESIZE_AREA)
            for (int64_t y = begin; y < end; y++)
                resize_area_row(o, plan->spans, y, src, src_pitch, workspace, (char *)dst + y * dst_pitch);
        else
            separable_band(plan, workspace, begin, end, src, src_pitch, dst, dst_pitch);
    }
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
    free(plan);
}
