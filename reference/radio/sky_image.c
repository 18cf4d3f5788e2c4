/* Sky images on the CPU: the plan, and all that comes before and after a method. A thread does one channel of
 * one image at a time. */
#include "common/options.h"
#include "common/radio/arguments.h"
#include "common/radio/frequencies.h"
#include "reference/blas/pool.h"
#include "reference/radio/imager.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

struct lks_sky_image_cpu {
    sky_geometry geometry;
    bool staged;
    fft_plan *fft;
    int threads;
    workspace of_thread[];
};

/* Rough nanoseconds for one channel of one image. Only their ratio matters. */
static bool stages_are_faster(const sky_geometry *g)
{
    double pixels = (double)g->size * g->size, pairs = (double)g->antennas * g->antennas;
    double samples = (double)g->accumulate, cells = (double)g->support * g->support;
    double staged = samples * g->polarisations * (5 * pixels + g->antennas * (4 + cells)) +
                    g->remove_autos * 0.2 * g->antennas * g->products * pixels;
    return staged < pairs * (8 + 4 * cells + g->products * (1 + 0.05 * samples)) + 3 * g->products * pixels;
}

static lks_status workspace_init(workspace *w, const sky_geometry *g, bool staged)
{
    size_t pixels = (size_t)g->size * g->size, k = g->support;
    w->placed = calloc(g->antennas, sizeof *w->placed);
    w->taps = calloc(2 * k * g->antennas, sizeof *w->taps);
    w->whole_taps = calloc(2 * k, sizeof *w->whole_taps);
    w->mean_kernel = calloc(k * k, sizeof *w->mean_kernel);
    w->flattening = calloc(g->flatten ? pixels : 1, sizeof *w->flattening);
    w->line = calloc(4 * k + 2 * g->size, sizeof *w->line);
    w->grids = calloc(pixels * g->products, sizeof *w->grids);
    w->spectrum = calloc(pixels, sizeof *w->spectrum);
    w->sums = calloc(staged ? pixels * g->products : 1, sizeof *w->sums);
    w->planes = calloc(pixels * g->products, sizeof *w->planes);
    if (!w->placed || !w->taps || !w->whole_taps || !w->mean_kernel || !w->flattening || !w->line ||
        !w->sums || !w->grids || !w->spectrum || !w->planes)
        return out_of_memory("the imager's plan");
    return staged ? success()
                  : covariance_init(&w->covariance, g->antennas * g->polarisations, g->accumulate);
}

lks_status lks_sky_image_cpu_create(const lks_sky_image_options *options, lks_sky_image_cpu **result)
{
    if (!result)
        return bad_input("plan is NULL");
    *result = NULL;
    TAKE_OPTIONS(lks_sky_image_options, options);
    sky_geometry g;
    TRY(sky_check_options(options, &g));
    int threads = (int)LESSER(omp_get_max_threads(), g.images * g.channels);
    lks_sky_image_cpu *plan = calloc(1, sizeof *plan + threads * sizeof(workspace));
    if (!plan)
        return out_of_memory("the imager's plan");
    plan->geometry = g;
    plan->staged = options->method ? options->method == LKS_SKY_IMAGE_STAGED : stages_are_faster(&g);
    plan->threads = threads;
    lks_status status = fft_plan_create((fft_shape){.kind = plan->staged ? FFT_INVERSE : FFT_REAL_INVERSE,
                                                    .type = LKS_F32,
                                                    .rank = 2,
                                                    .n = {g.size, g.size}},
                                        1, &plan->fft);
    for (int i = 0; i < threads && !status.code; i++)
        status = workspace_init(&plan->of_thread[i], &g, plan->staged);
    if (status.code)
        lks_sky_image_cpu_destroy(plan);
    else
        *result = plan;
    return status;
}

void lks_sky_image_cpu_destroy(lks_sky_image_cpu *plan)
{
    if (!plan)
        return;
    for (workspace *w = plan->of_thread; w < plan->of_thread + plan->threads; w++) {
        void *owned[] = {w->placed, w->taps, w->whole_taps, w->mean_kernel, w->flattening,
                         w->line,   w->sums, w->grids,      w->spectrum,    w->planes};
        for (size_t i = 0; i < COUNT_OF(owned); i++)
            free(owned[i]);
        covariance_free(&w->covariance);
    }
    fft_plan_destroy(plan->fft);
    free(plan);
}

static void place_antennas(const sky_geometry *g, const sky_antennas *in, const double middle[2], int f,
                           workspace *w)
{
    int k = g->support;
    memset(w->mean_kernel, 0, sizeof(double) * k * k);
    w->count = 0;
    for (int a = 0; a < g->antennas; a++) {
        double at[] = {sky_coordinate(g, in, middle, f, a, 0), sky_coordinate(g, in, middle, f, a, 1)};
        if (!sky_within(g, at[0], k / 2) || !sky_within(g, at[1], k / 2) || !sky_in_use(g, in, a))
            continue;
        float *taps = w->taps + 2 * k * a;
        placed *p = &w->placed[w->count++];
        *p = (placed){a, {(int)floor(at[0]), (int)floor(at[1])}, {1, 1}, taps};
        if (in->gains)
            memcpy(p->gain, in->gains + ((int64_t)f * g->antennas + a) * g->polarisations * 2,
                   g->polarisations * sizeof *p->gain);
        for (int axis = 0; axis < 2; axis++)
            sky_taps(g, in, f, a, axis, at[axis], taps + axis * k, w->whole_taps + axis * k);
        for (int i = 0; i < k * k; i++)
            w->mean_kernel[i] += w->whole_taps[i / k] * w->whole_taps[k + i % k];
    }
    for (int i = 0; i < k * k && w->count; i++)
        w->mean_kernel[i] /= w->count;
}

static void invert_response(const sky_geometry *g, workspace *w)
{
    double peak = 0;
    for (int i = 0; i < g->size * g->size; i++) {
        w->flattening[i] = sky_response(g, w->mean_kernel, i);
        peak = fmax(peak, w->flattening[i]);
    }
    for (int i = 0; i < g->size * g->size; i++)
        w->flattening[i] = sky_flattening(w->flattening[i], peak);
}

static void add_to_image(const sky_geometry *g, const workspace *w, int64_t time, int channel, float *image)
{
    int64_t n = g->size;
    bool add = g->add || channel % g->average;
    for (int k = 0; k < g->products; k++)
        for (int row = 0; row < n; row++)
            for (int first = 0; first < n; first += g->size / 2) {
                int64_t from = sky_transform_index(g->size, row, first);
                float *to = image + (sky_plane_of(g, time, k, channel) * n + row) * n + first;
                for (int64_t i = 0; i < n / 2; i++)
                    to[i] = (add ? to[i] : 0) + w->planes[k * n * n + from + i] *
                                                    (g->flatten ? (float)w->flattening[from + i] : 1);
            }
}

void sky_cpu_use_frequencies(lks_sky_image_cpu *plan, const double *frequencies)
{
    plan->geometry.frequencies = frequencies;
}

lks_status lks_sky_image_cpu_run(lks_sky_image_cpu *plan, const uint8_t *voltages, const double *positions,
                                 const float *gains, const float *taps, float *image)
{
    if (!plan)
        return bad_input("plan is NULL");
    const sky_geometry *g = &plan->geometry;
    sky_antennas in = {positions, gains, taps};
    double middle[2];
    int64_t off_grid = 0, inputs = g->antennas * g->polarisations;
    TRY(sky_check_operands(voltages, &in, image));
    TRY(sky_survey(g, &in, middle, &off_grid));
    blas_loop_begin(plan->threads);
#pragma omp parallel for num_threads(plan->threads) schedule(dynamic) ordered
    for (int64_t unit = 0; unit < g->images * g->channels; unit++) {
        workspace *w = &plan->of_thread[omp_get_thread_num()];
        int64_t time = unit / g->channels;
        int channel = (int)(unit % g->channels), f = g->first_channel + channel;
        place_antennas(g, &in, middle, f, w);
        if (g->flatten)
            invert_response(g, w);
        (plan->staged ? image_in_stages : image_correlating_first)(
            g, plan->fft, voltages + (time * g->accumulate * g->band + f) * inputs, sky_samples_in(g, time),
            w);
        /* Averaged channels are added in order, so that the result does not depend on the threads. */
#pragma omp ordered
        add_to_image(g, w, time, channel, image);
    }
    blas_loop_end(plan->threads);
    return success();
}
