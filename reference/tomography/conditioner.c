#include "reference/tomography/conditioner.h"

#include <stdlib.h>

enum { PARALLEL_FROM = 16384 };

lks_status ct_conditioner_open(ct_conditioner *c, const lks_ct_options *o)
{
    int64_t ring_rays = o->rings ? o->angles * o->bins : 1;
    *c = (ct_conditioner){.options = *o,
                          .order = ct_order(o),
                          .angle_weights = malloc(o->angles * sizeof *c->angle_weights),
                          .bin_weights = ct_bin_weights(o),
                          .ranked = malloc(o->angles * sizeof *c->ranked),
                          .keys = malloc(ring_rays * sizeof *c->keys),
                          .sorted = malloc(ring_rays * sizeof *c->sorted),
                          .ringless = malloc(ring_rays * sizeof *c->ringless),
                          .roughness = malloc(o->bins * sizeof *c->roughness),
                          .bad = calloc(o->bins, sizeof *c->bad)};
    return c->order && c->angle_weights && c->bin_weights && c->ranked && c->keys && c->sorted &&
                   c->ringless && c->roughness && c->bad
               ? success()
               : out_of_memory("the tomography plan");
}

void ct_conditioner_close(ct_conditioner *c)
{
    void *owned[] = {c->order,  c->angle_weights, c->bin_weights, c->ranked, c->keys,
                     c->sorted, c->ringless,      c->roughness,   c->bad};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

void ct_conditioner_weigh(const ct_conditioner *c, const double *theta)
{
    if (c->options.weights)
        ct_angle_weights(theta, c->options.angles, ct_period(&c->options), c->ranked, c->angle_weights);
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Neighbouring columns see nearly the same values in the course of a scan, so once each is sorted, what still
 * sets one apart is its pixel's own response (Vo, Atwood and Drakopoulos, 2018). */
static void remove_rings(const ct_conditioner *c, const float *sinogram)
{
    int64_t angles = c->options.angles, bins = c->options.bins;
#pragma omp parallel if (angles * bins > PARALLEL_FROM)
    {
#pragma omp for
        for (int64_t bin = 0; bin < bins; bin++) {
            uint64_t *keys = c->keys + bin * angles;
            for (int64_t angle = 0; angle < angles; angle++)
                keys[angle] = ct_sort_key(sinogram[angle * bins + bin], angle);
            qsort(keys, angles, sizeof *keys, ascending);
            for (int64_t rank = 0; rank < angles; rank++)
                c->sorted[rank * bins + bin] = sinogram[(uint32_t)keys[rank] * bins + bin];
        }
#pragma omp for
        for (int64_t rank = 0; rank < angles; rank++)
            for (int bin = 0; bin < bins; bin++)
                c->ringless[(uint32_t)c->keys[bin * angles + rank] * bins + bin] =
                    ct_median(c->sorted + rank * bins, 1, (int)bins, bin, (int)c->options.rings);
    }
}

static void find_bad_columns(const ct_conditioner *c, const float *sinogram)
{
    enum { ABREAST = 16 }; /* a cache line */
    int64_t angles = c->options.angles;
    int bins = (int)c->options.bins;
#pragma omp parallel for if (angles * bins > PARALLEL_FROM)
    for (int first = 0; first < bins; first += ABREAST) {
        double sums[ABREAST] = {0};
        int count = LESSER(ABREAST, bins - first);
        for (int64_t angle = 0; angle < angles; angle++)
            for (int i = 0; i < count; i++)
                sums[i] += ct_roughness(sinogram + angle * bins, bins, first + i);
        for (int i = 0; i < count; i++)
            c->roughness[first + i] = (float)(sums[i] / (double)angles);
    }
    for (int bin = 0; bin < bins; bin++)
        c->bad[bin] = ct_is_bad_column(c->roughness, bins, bin);
}

void ct_condition(const ct_conditioner *c, const float *sinogram, float *wide)
{
    const lks_ct_options *o = &c->options;
    int64_t width = ct_widened(o).bins, before = ct_bins_before(o);
    if (o->mend_columns)
        find_bad_columns(c, sinogram);
    if (o->rings) {
        remove_rings(c, sinogram);
        sinogram = c->ringless;
    }
#pragma omp parallel for if (o->angles * width > PARALLEL_FROM)
    for (int64_t step = 0; step < o->angles; step++) {
        const float *projection = sinogram + c->order[step] * o->bins;
        float weight = o->weights ? c->angle_weights[c->order[step]] : 1;
        for (int64_t k = 0; k < width; k++) {
            int bin = (int)GREATER(LESSER(k - before, o->bins - 1), 0);
            wide[step * width + k] =
                weight * c->bin_weights[k] * ct_mended(projection, c->bad, (int)o->bins, bin);
        }
    }
}
