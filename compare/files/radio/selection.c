#include "compare/files/radio/selection.h"

#include "common/text.h"
#include "compare/files/radio/copying.h"

#include <stdlib.h>
#include <string.h>

/* Enough for every thread to have a share, and little beside a long capture that is read at once. */
enum { CHUNK_BYTES = 32 << 20 };

typedef struct {
    array_source all;
    uint8_t *chunk;
    int64_t chunk_samples;
    int inputs[];
} selection;

static void gather(const uint8_t *restrict from, const int *restrict inputs, int64_t count,
                   uint8_t *restrict to)
{
    for (int64_t i = 0; i < count; i++)
        to[i] = from[inputs[i]];
}

static lks_status read_selected(array_source *source, int64_t steps, void *into, int64_t *got)
{
    selection *s = source->state;
    const int64_t *extent = source->shape.extent;
    int64_t kept = extent[2] * extent[3], given = extent[2] * s->all.shape.extent[3], more = s->chunk_samples;
    for (*got = 0; *got < steps && more == s->chunk_samples; *got += more) {
        TRY(s->all.read(&s->all, LESSER(steps - *got, s->chunk_samples), s->chunk, &more));
        uint8_t *to = (uint8_t *)into + *got * extent[1] * kept;
#pragma omp parallel for num_threads(copy_threads(more *extent[1] * given, s->all.live))
        for (int64_t row = 0; row < more * extent[1]; row++)
            gather(s->chunk + row * given, s->inputs, kept, to + row * kept);
    }
    return success();
}

static char *remark(const array_source *source)
{
    const array_source *all = &((const selection *)source->state)->all;
    return all->remark ? all->remark(all) : NULL;
}

static void close_selected(array_source *source)
{
    selection *s = source->state;
    s->all.close(&s->all);
    free(s->chunk);
    free(s);
}

void select_inputs(array_source *voltages, const int *inputs, int polarisations)
{
    const int64_t *extent = voltages->shape.extent;
    int64_t count = extent[2] * polarisations, sample_bytes = extent[1] * extent[2] * extent[3];
    bool unchanged = polarisations == extent[3];
    for (int64_t i = 0; i < count; i++)
        unchanged = unchanged && inputs[i] == i;
    if (unchanged)
        return;
    selection *s = zeroed(1, sizeof *s + count * sizeof *inputs);
    s->all = *voltages;
    s->chunk_samples = GREATER(CHUNK_BYTES / sample_bytes, 1);
    s->chunk = copy_buffer(s->chunk_samples * sample_bytes);
    memcpy(s->inputs, inputs, count * sizeof *inputs);
    voltages->shape.extent[3] = polarisations;
    voltages->read = read_selected;
    voltages->remark = remark;
    voltages->close = close_selected;
    voltages->state = s;
}
