/* A scan is stored by projection and a sinogram is a row of every projection, so rows are read in bands: a
 * compressed projection is then unpacked once a band, and not once a row. */
#include "compare/files/tomography/sinograms.h"

#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BAND_BYTES = 128 << 20 };
static const float least_ratio = 1e-6F;

typedef struct {
    scan *scan;
    bool last_use;
    index_range rows;
    int64_t next, band_first, band_rows, most_rows; /* counted among `rows` */
    array band, flat, dark;                         /* [angles][band_rows][bins], and twice [rows][bins] */
    int64_t dead, floored, undefined;
} reader;

/* Frames that follow each other are read together, since they may share a compressed chunk. */
static lks_status read_set(const frame_set *set, int64_t first, int64_t count, index_range rows, float *into)
{
    for (int64_t done = 0, run = 0; done < count; done += run) {
        const int64_t *frames = set->frames + first + done;
        for (run = 1; done + run < count && frames[run] == frames[0] + run;)
            run++;
        TRY(set->stack->read(set->stack, frames[0], run, rows, into + done * rows.count * set->stack->bins));
    }
    return success();
}

static lks_status average(const reader *r, const frame_set *set, array *mean)
{
    int64_t pixels = r->rows.count * r->scan->bins;
    int64_t most = GREATER(LESSER(BAND_BYTES / (int64_t)sizeof(float) / pixels, set->count), 1);
    array frames;
    TRY(array_create(mean, LKS_F64, LKS_SHAPE(pixels)));
    TRY(array_create(&frames, LKS_F32, LKS_SHAPE(most, pixels)));
    double *sum = memset(mean->data, 0, array_bytes(mean));
    lks_status status = success();
    for (int64_t first = 0; first < set->count && !status.code; first += most) {
        int64_t count = LESSER(most, set->count - first);
        status = read_set(set, first, count, r->rows, frames.data);
        for (int64_t frame = 0; frame < count && !status.code; frame++)
            for (int64_t i = 0; i < pixels; i++)
                sum[i] += ((const float *)frames.data)[frame * pixels + i];
    }
    for (int64_t i = 0; i < pixels; i++)
        sum[i] = set->count ? sum[i] / (double)set->count : set->level;
    array_free(&frames);
    return status;
}

/* With air and no flats, the beam is taken as even, and the air gives its strength. */
static lks_status prepare(reader *r)
{
    const scan *s = r->scan;
    const frame_stack *stack = s->projections.stack;
    if (r->last_use && !s->by_row && r->most_rows < r->rows.count && stack->keep)
        TRY(stack->keep(stack, r->rows));
    if (!s->raw)
        return success();
    TRY(average(r, &s->flats, &r->flat));
    TRY(average(r, &s->darks, &r->dark));
    double *flat = r->flat.data;
    const double *dark = r->dark.data;
    int64_t pixels = array_scalars(&r->flat);
    for (int64_t i = 0; i < pixels; i++) {
        flat[i] = s->flats.given ? flat[i] : dark[i] + 1;
        r->dead += !(flat[i] > dark[i]);
    }
    return r->dead < pixels
               ? success()
               : bad_input("the flats are nowhere brighter than the darks; are the two swapped?");
}

static lks_status read_band(reader *r)
{
    const frame_set *set = &r->scan->projections;
    index_range rows = part_of_range(r->rows, r->next, r->most_rows);
    if (!r->next)
        TRY(prepare(r));
    r->band_first = r->next;
    r->band_rows = rows.count;
    return r->scan->by_row ? read_set(set, rows.first, 1, whole_range(r->scan->angles), r->band.data)
                           : read_set(set, 0, set->count, rows, r->band.data);
}

/* The beam's strength in one projection, against the flats'. NaN if the air shows no beam. */
static double beam_in_air(const scan *s, const float *counts, const double *flat, const double *dark)
{
    double seen = 0, expected = 0;
    for (int64_t k = 0; k < s->bins; k++)
        if (s->air[k] && flat[k] > dark[k] && isfinite(counts[k])) {
            seen += counts[k] - dark[k];
            expected += flat[k] - dark[k];
        }
    return seen > 0 ? seen / expected : NAN;
}

static void correct(reader *r, float *sinogram)
{
    const scan *s = r->scan;
    int64_t floored = 0, undefined = 0;
    const double *flat = (const double *)r->flat.data + r->next * s->bins;
    const double *dark = (const double *)r->dark.data + r->next * s->bins;
#pragma omp parallel for reduction(+ : floored, undefined) if (s->angles * s->bins > 65536)
    for (int64_t angle = 0; angle < s->angles; angle++) {
        float *counts = sinogram + angle * s->bins;
        double beam = s->air ? beam_in_air(s, counts, flat, dark) : 1;
        for (int64_t k = 0; k < s->bins; k++) {
            double ratio = flat[k] > dark[k] ? (counts[k] - dark[k]) / ((flat[k] - dark[k]) * beam) : 1;
            undefined += !isfinite(ratio);
            ratio = isfinite(ratio) ? ratio : 1;
            floored += ratio < least_ratio;
            counts[k] = (float)-log(GREATER(ratio, least_ratio));
        }
    }
    r->floored += floored;
    r->undefined += undefined;
}

static lks_status read_rows(array_source *source, int64_t steps, void *into, int64_t *got)
{
    reader *r = source->state;
    int64_t angles = r->scan->angles, bins = r->scan->bins;
    for (*got = 0; *got < steps && r->next < r->rows.count; ++*got, r->next++) {
        if (r->next >= r->band_first + r->band_rows)
            TRY(read_band(r));
        float *sinogram = (float *)into + *got * angles * bins;
        const float *row = (const float *)r->band.data + (r->next - r->band_first) * bins;
        for (int64_t angle = 0; angle < angles; angle++)
            memcpy(sinogram + angle * bins, row + angle * r->band_rows * bins, bins * sizeof *row);
        if (r->scan->raw)
            correct(r, sinogram);
    }
    return success();
}

static char *remark(const array_source *source)
{
    const reader *r = source->state;
    char *text = NULL;
    if (r->dead)
        text_join(&text, "; ", "%" PRId64 " dead pixel%s (flat at or below dark) taken as clear", r->dead,
                  plural(r->dead));
    if (r->floored)
        text_join(&text, "; ", "%" PRId64 " dead reading%s (at or near dark) raised to a ratio of 1e-6",
                  r->floored, plural(r->floored));
    if (r->undefined)
        text_join(&text, "; ", "%" PRId64 " reading%s of NaN or infinity%s taken as clear", r->undefined,
                  plural(r->undefined), r->scan->air ? ", or with no beam in the air," : "");
    return text;
}

static void close_reader(array_source *source)
{
    reader *r = source->state;
    if (r->last_use)
        scan_close(r->scan);
    array_free(&r->band);
    array_free(&r->flat);
    array_free(&r->dark);
    free(r);
}

lks_status sinograms_open(scan *s, index_range rows, bool last_use, array_source *source)
{
    int64_t fitting = s->by_row ? 1 : BAND_BYTES / (int64_t)sizeof(float) / s->angles / s->bins;
    reader r = {s, last_use, rows, .most_rows = GREATER(LESSER(fitting, rows.count), 1)};
    TRY(array_create(&r.band, LKS_F32, LKS_SHAPE(s->angles, r.most_rows, s->bins)));
    *source = (array_source){.type = LKS_F32,
                             .shape = LKS_SHAPE(rows.count, s->angles, s->bins),
                             .read = read_rows,
                             .remark = remark,
                             .close = close_reader,
                             .state = zeroed(1, sizeof r)};
    *(reader *)source->state = r;
    return success();
}
