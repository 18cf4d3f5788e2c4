/* Overlap-save on FFTW. Each thread takes whole tiles, sized to stay in its cache; where the tiles are too
 * few for that, the threads share each transform. */
#include "common/fftconv/geometry.h"
#include "common/options.h"
#include "common/vectorise.h"
#include "reference/fft/plan.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_BYTES = 1 << 20, PARALLEL_FROM = 1 << 15, CHUNK = 1 << 12 };

struct lks_fftconv_cpu {
    conv_geometry g;
    conv_tiling tiling;
    int workers, team; /* threads with a tile each, and threads on one tile; one of the two is 1 */
    fft_plan *forward, *inverse;
    size_t area_bytes; /* enough for a tile or its spectrum */
    char *areas;       /* h's spectrum, then two for each worker */
    void *kept_h;
    bool keeping;
};

static lks_status prepare(lks_fftconv_cpu *p)
{
    p->tiling = conv_best_tiling(&p->g, CACHE_BYTES / (3.0 * p->g.element));
    int64_t tiles = conv_tiles(&p->tiling), points = conv_points(&p->tiling);
    int threads = tiles * points < PARALLEL_FROM ? 1 : omp_get_max_threads();
    bool shared = tiles < 2L * threads && points * p->g.element > CACHE_BYTES;
    p->workers = shared ? 1 : (int)LESSER(threads, tiles);
    p->team = shared ? threads : 1;
    p->area_bytes = (conv_frequencies(&p->tiling) * 2 * p->g.element + 63) / 64 * 64;
    if (!(p->areas = aligned_alloc(64, (1 + 2 * p->workers) * p->area_bytes)))
        return out_of_memory("the fftconv plan");
    TRY(fft_plan_create(conv_fft_shape(&p->g, &p->tiling, FFT_REAL_FORWARD, 1), p->team, &p->forward));
    return fft_plan_create(conv_fft_shape(&p->g, &p->tiling, FFT_REAL_INVERSE, 1), p->team, &p->inverse);
}

lks_status lks_fftconv_cpu_create(const lks_fftconv_options *options, lks_fftconv_cpu **plan)
{
    if (!plan)
        return bad_input("plan is NULL");
    *plan = NULL;
    TAKE_OPTIONS(lks_fftconv_options, options);
    conv_geometry g;
    TRY(conv_make_geometry(options, &g));
    lks_fftconv_cpu *made = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory("the fftconv plan");
    made->g = g;
    lks_status status = prepare(made);
    if (status.code)
        lks_fftconv_cpu_destroy(made);
    else
        *plan = made;
    return status;
}

/* Where a tile's part of y begins. */
static void locate(const conv_tiling *t, int64_t tile, int64_t corner[3])
{
    for (int axis = 2; axis >= 0; tile /= t->axis[axis--].tiles)
        corner[axis] = tile % t->axis[axis].tiles * t->axis[axis].step;
}

static void fill_tile(const lks_fftconv_cpu *p, const conv_tiling *t, int64_t tile, const char *from,
                      const int64_t shape[3], char *to)
{
    int64_t corner[3], size = p->g.element, length = t->axis[2].length;
    locate(t, tile, corner);
    int64_t left = corner[2] + t->axis[2].first, begin = GREATER(left, 0),
            end = LESSER(left + length, shape[2]);
#pragma omp parallel for num_threads(p->team)
    for (int64_t row = 0; row < t->axis[0].length * t->axis[1].length; row++) {
        int64_t z = corner[0] + t->axis[0].first + row / t->axis[1].length;
        int64_t y = corner[1] + t->axis[1].first + row % t->axis[1].length;
        memset(to + row * length * size, 0, length * size);
        if (z >= 0 && z < shape[0] && y >= 0 && y < shape[1] && begin < end)
            memcpy(to + (row * length + begin - left) * size,
                   from + ((z * shape[1] + y) * shape[2] + begin) * size, (end - begin) * size);
    }
}

static void empty_tile(const lks_fftconv_cpu *p, int64_t tile, const char *from, char *to)
{
    const conv_cut *cut = p->tiling.axis;
    int64_t corner[3], count[3], size = p->g.element;
    locate(&p->tiling, tile, corner);
    for (int axis = 0; axis < 3; axis++)
        count[axis] = LESSER(cut[axis].step, p->g.y[axis] - corner[axis]);
#pragma omp parallel for num_threads(p->team)
    for (int64_t row = 0; row < count[0] * count[1]; row++) {
        int64_t z = row / count[1], y = row % count[1];
        memcpy(to + (((corner[0] + z) * p->g.y[1] + corner[1] + y) * p->g.y[2] + corner[2]) * size,
               from + (((cut[0].skip + z) * cut[1].length + cut[1].skip + y) * cut[2].length + cut[2].skip) *
                          size,
               count[2] * size);
    }
}

/* Scaling h's spectrum first keeps the product from overflowing before the result does. */
#define DEFINE_MULTIPLY(name, real)                                                                          \
    VECTORISED static void name(void *spectrum, const void *by, int64_t count, double scale)                 \
    {                                                                                                        \
        typedef real pair[2];                                                                                \
        pair *restrict a = spectrum;                                                                         \
        const pair *restrict b = by;                                                                         \
        for (int64_t i = 0; i < count; i++) {                                                                \
            pair x = {a[i][0], a[i][1]}, h = {b[i][0] * (real)scale, b[i][1] * (real)scale};                 \
            a[i][0] = x[0] * h[0] - x[1] * h[1];                                                             \
            a[i][1] = x[0] * h[1] + x[1] * h[0];                                                             \
        }                                                                                                    \
    }
DEFINE_MULTIPLY(multiply_f32, float)
DEFINE_MULTIPLY(multiply_f64, double)

static void convolve_tile(const lks_fftconv_cpu *p, int64_t tile, int worker, const char *x, char *y)
{
    char *values = p->areas + (1 + 2 * worker) * p->area_bytes, *spectrum = values + p->area_bytes;
    int64_t frequencies = conv_frequencies(&p->tiling), size = 2L * p->g.element;
    fill_tile(p, &p->tiling, tile, x, p->g.x, values);
    fft_plan_run(p->forward, values, spectrum);
#pragma omp parallel for num_threads(p->team)
    for (int64_t i = 0; i < frequencies; i += CHUNK)
        (p->g.type == LKS_F32 ? multiply_f32 : multiply_f64)(spectrum + i * size, p->areas + i * size,
                                                             LESSER(CHUNK, frequencies - i),
                                                             1 / (double)conv_points(&p->tiling));
    fft_plan_run(p->inverse, spectrum, values);
    empty_tile(p, tile, values, y);
}

static void transform_h(const lks_fftconv_cpu *p, const void *h)
{
    conv_tiling one = conv_tiling_of_h(&p->tiling);
    fill_tile(p, &one, 0, h, p->g.h, p->areas + p->area_bytes);
    fft_plan_run(p->forward, p->areas + p->area_bytes, p->areas);
}

lks_status lks_fftconv_cpu_keep_h(lks_fftconv_cpu *plan, const void *h)
{
    if (!plan)
        return bad_input("plan is NULL");
    size_t bytes = 0;
    TRY(conv_check_kept_h(&plan->g, h, &bytes));
    if (!plan->kept_h && !(plan->kept_h = malloc(bytes)))
        return out_of_memory("a copy of h");
    memcpy(plan->kept_h, h, bytes);
    if (!plan->g.swapped)
        transform_h(plan, h);
    plan->keeping = true;
    return success();
}

lks_status lks_fftconv_cpu_run(lks_fftconv_cpu *plan, const void *x, const void *h, void *y)
{
    if (!plan)
        return bad_input("plan is NULL");
    const bool kept = !h && plan->keeping;
    h = kept ? plan->kept_h : h;
    TRY(conv_check_operands(&plan->g, &x, &h, y));
    plan->keeping = kept;
    if (!kept || plan->g.swapped)
        transform_h(plan, h);
    int64_t tiles = conv_tiles(&plan->tiling);
    if (plan->workers == 1) { /* outside any parallel region, where a team can use OpenMP's pool of threads */
        for (int64_t tile = 0; tile < tiles; tile++)
            convolve_tile(plan, tile, 0, x, y);
        return success();
    }
#pragma omp parallel for num_threads(plan->workers) schedule(guided)
    for (int64_t tile = 0; tile < tiles; tile++)
        convolve_tile(plan, tile, omp_get_thread_num(), x, y);
    return success();
}

void lks_fftconv_cpu_destroy(lks_fftconv_cpu *plan)
{
    if (!plan)
        return;
    fft_plan_destroy(plan->forward);
    fft_plan_destroy(plan->inverse);
    free(plan->areas);
    free(plan->kept_h);
    free(plan);
}
