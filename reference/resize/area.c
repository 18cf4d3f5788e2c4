/* The area method: down first, since that pass is contiguous and reads the most. Whole weights in double
 * make the sums of an integer image exact, in any order, so every back end gets the same pixel. */
#include "common/vectorise.h"
#include "reference/resize/rows.h"

#include <math.h>
#include <string.h>

VECTORISED static void add_row(lks_type type, const void *row, double weight, int64_t n,
                               double *restrict sums)
{
    if (type == LKS_U8)
        for (int64_t i = 0; i < n; i++)
            sums[i] += weight * ((const uint8_t *)row)[i];
    else if (type == LKS_U16)
        for (int64_t i = 0; i < n; i++)
            sums[i] += weight * ((const uint16_t *)row)[i];
    else
        for (int64_t i = 0; i < n; i++)
            sums[i] += weight * ((const float *)row)[i];
}

SPECIALISED double span_weight(const resize_span *span, int64_t t, int64_t outputs)
{
    return t == 0 ? span->head : t == span->count - 1 ? span->tail : (double)outputs;
}

VECTORISED static void sum_across(const lks_resize_options *o, const resize_span *columns, const double *sums,
                                  void *restrict output)
{
    const double scale = resize_area_reciprocal(o);
    for (int64_t x = 0, i = 0; x < o->width; x++)
        for (int c = 0; c < o->channels; c++, i++) {
            double sum = 0;
            for (int64_t t = 0; t < columns[x].count; t++)
                sum += span_weight(&columns[x], t, o->width) * sums[(columns[x].first + t) * o->channels + c];
            if (o->type == LKS_U8)
                ((uint8_t *)output)[i] = (uint8_t)rint(sum * scale);
            else if (o->type == LKS_U16)
                ((uint16_t *)output)[i] = (uint16_t)rint(sum * scale);
            else
                ((float *)output)[i] = (float)(sum * scale);
        }
}

void resize_area_row(const lks_resize_options *o, const resize_span *columns, int64_t y, const char *src,
                     int64_t src_pitch, double *sums, void *output)
{
    resize_span rows = resize_span_at(o->src_height, o->height, y);
    int64_t n = o->src_width * o->channels;
    memset(sums, 0, n * sizeof *sums);
    for (int64_t t = 0; t < rows.count; t++)
        add_row(o->type, src + (rows.first + t) * src_pitch, span_weight(&rows, t, o->height), n, sums);
    sum_across(o, columns, sums, output);
}
