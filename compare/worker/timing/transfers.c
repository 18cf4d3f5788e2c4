/* The whole trip from host memory and back, on the host's clock. */
#include "compare/worker/timing/measure.h"

#include "common/samples.h"
#include "common/system.h"

#include <string.h>

static const double budget_seconds = 0.1;

enum { UPLOAD, COMPUTE, DOWNLOAD, TOTAL, PHASES };

typedef struct {
    timed_calls *calls;
    const device *owner; /* pinned by the variant's device, or pageable from the host */
    void *in[MAX_BUFFERS], *out[MAX_BUFFERS];
} staging;

typedef struct {
    bool after_upload, after_compute;
} waits;

static lks_status stage(const variant_buffers *vb, staging *s)
{
    EACH_BUFFER (i, &vb->problem) {
        const lks_buffer *b = &vb->problem.buffers[i];
        size_t bytes = vb->slots[i].width * vb->slots[i].rows;
        if (is_read(b) && !b->unread && !b->constant)
            TRY(s->owner->pin(bytes, &s->in[i]));
        if (is_written(b)) {
            TRY(s->owner->pin(bytes, &s->out[i]));
            memset(s->out[i], 0, bytes); /* or the first download would pay for the page faults */
        }
    }
    return success();
}

static void unstage(const staging *s)
{
    for (int i = 0; i < MAX_BUFFERS; i++) {
        if (s->in[i])
            s->owner->unpin(s->in[i]);
        if (s->out[i])
            s->owner->unpin(s->out[i]);
    }
}

/* The device makes them faster than the host would. */
static lks_status stage_fresh_inputs(variant_buffers *vb, const staging *s)
{
    TRY(timed_refresh(s->calls));
    EACH_BUFFER (i, &vb->problem)
        if (s->in[i])
            vb->device->copy(buffers_download(&vb->slots[i], s->in[i]));
    return buffers_wait(vb);
}

static lks_status round_trip(variant_buffers *vb, const staging *s, waits wait, double *marks)
{
    marks[UPLOAD] = clock_seconds();
    EACH_BUFFER (i, &vb->problem)
        if (s->in[i])
            vb->device->copy(buffers_upload(&vb->slots[i], s->in[i]));
    if (wait.after_upload)
        TRY(buffers_wait(vb));
    else
        vb->device->fork();
    marks[COMPUTE] = clock_seconds();
    TRY(wait.after_compute ? buffers_call(vb) : buffers_launch(vb));
    marks[DOWNLOAD] = clock_seconds();
    if (!wait.after_compute)
        vb->device->join();
    EACH_BUFFER (i, &vb->problem)
        if (s->out[i])
            vb->device->copy(buffers_download(&vb->slots[i], s->out[i]));
    TRY(buffers_wait(vb));
    marks[TOTAL] = clock_seconds();
    return success();
}

static lks_status time_trips(variant_buffers *vb, const staging *s, waits wait, round_trip_times *medians)
{
    samples phases[PHASES] = {0};
    for (double start = clock_seconds();
         !samples_enough(&phases[TOTAL], clock_seconds() - start, budget_seconds);) {
        double marks[PHASES] = {0};
        TRY(stage_fresh_inputs(vb, s));
        TRY(round_trip(vb, s, wait, marks));
        TRY(timed_record(s->calls, marks[wait.after_compute ? DOWNLOAD : TOTAL] - marks[COMPUTE]));
        for (int i = 0; i < PHASES; i++)
            phases[i].at[phases[i].count++] =
                i == TOTAL ? marks[TOTAL] - marks[UPLOAD] : marks[i + 1] - marks[i];
    }
    *medians = (round_trip_times){samples_median(&phases[UPLOAD]), samples_median(&phases[COMPUTE]),
                                  samples_median(&phases[DOWNLOAD]), samples_median(&phases[TOTAL])};
    return success();
}

static lks_status time_from(variant_buffers *vb, staging *s, timing *t)
{
    bool pinned = s->owner == vb->device;
    round_trip_times *apart = pinned ? &t->pinned : &t->pageable, together, naive;
    TRY(stage(vb, s));
    TRY(time_trips(vb, s, (waits){true, true}, apart));
    TRY(time_trips(vb, s, (waits){false, false}, &together));
    apart->end_to_end_seconds = together.end_to_end_seconds;
    if (pinned)
        return success();
    TRY(time_trips(vb, s, (waits){true, false}, &naive));
    t->naive_timer = (round_trip_times){.compute_seconds = naive.compute_seconds,
                                        .download_seconds = naive.download_seconds};
    return success();
}

lks_status measure_transfers(timed_calls *calls, timing *t)
{
    variant_buffers *vb = calls->buffers;
    const device *owners[] = {vb->device, host_device()};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        staging s = {.calls = calls, .owner = owners[i]};
        lks_status status = time_from(vb, &s, t);
        unstage(&s);
        TRY(status);
    }
    return success();
}
