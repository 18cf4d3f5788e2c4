#include "compare/files/radio/sky_files.h"

#include "common/text.h"
#include "compare/files/files.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_SIDE = 512 };

typedef struct {
    array_sink file;
    int64_t size, zoom, channels, products, planes_seen;
    double sums[];
} picture;

static lks_status add_planes(array_sink *sink, const array *steps)
{
    picture *p = sink->state;
    int64_t pixels = p->size * p->size;
    const float *plane = steps->data;
    for (int64_t left = array_scalars(steps) / pixels; left > 0; left--, plane += pixels)
        if (p->planes_seen++ / p->channels % p->products < 2)
            for (int64_t i = 0; i < pixels; i++)
                p->sums[i] += plane[i];
    return success();
}

/* From night blue through red and amber to white, ever lighter. */
static void colour(double share, uint8_t *rgb)
{
    static const double stops[][3] = {
        {6, 8, 28}, {60, 30, 110}, {200, 70, 70}, {250, 180, 60}, {255, 255, 240}};
    double at = share * 4;
    int stop = (int)fmin(at, 3);
    for (int i = 0; i < 3; i++)
        rgb[i] = (uint8_t)lround(stops[stop][i] + (at - stop) * (stops[stop + 1][i] - stops[stop][i]));
}

static lks_status draw(picture *p)
{
    double lo = INFINITY, hi = -INFINITY;
    for (int64_t i = 0; i < p->size * p->size; i++) {
        lo = fmin(lo, p->sums[i]);
        hi = fmax(hi, p->sums[i]);
    }
    int64_t side = p->size * p->zoom;
    array rgb;
    TRY(array_create(&rgb, LKS_U8, LKS_SHAPE(side, side, 3)));
    for (int64_t i = 0; i < side * side; i++) {
        double value = p->sums[(p->size - 1 - i / side / p->zoom) * p->size + i % side / p->zoom];
        colour(fmax(0, (value - lo) / (hi - lo)), (uint8_t *)rgb.data + 3 * i); /* a flat image is dark */
    }
    lks_status status = p->file.write(&p->file, &rgb);
    array_free(&rgb);
    return status;
}

static lks_status close_picture(array_sink *sink, lks_status written)
{
    picture *p = sink->state;
    written = p->file.close(&p->file, written.code ? written : draw(p));
    free(p);
    *sink = (array_sink){0};
    return written;
}

lks_status sky_picture_open(const char *path, lks_shape shape, array_sink *sink)
{
    const int64_t *extent = shape.extent + shape.rank - 4;
    int64_t size = extent[2], zoom = (LEAST_SIDE + size - 1) / size;
    array_sink file;
    TRY(sink_open(path, LKS_U8, LKS_SHAPE(size * zoom, size * zoom, 3), false, &file));
    picture *p = zeroed(1, sizeof *p + size * size * sizeof(double));
    *p = (picture){file, size, zoom, extent[1], extent[0], 0};
    *sink = (array_sink){add_planes, close_picture, p};
    return success();
}
