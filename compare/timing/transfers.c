/* The whole trip from host memory and back, on the host's clock. */
#include "compare/timing/measure.h"

#include "common/system.h"
#include "compare/results/samples.h"

#include <string.h>

static const double budget_seconds = 0.1;

enum { UPLOAD, COMPUTE, DOWNLOAD, TOTAL, PHASES };

typedef struct {
    const device *owner; /* pinned by the rig's device, or pageable from the host */
    void *in[MAX_BUFFERS], *out[MAX_BUFFERS];
} staging;

typedef struct {
    bool after_upload, after_compute;
} waits;

static lks_status stage(const rig *r, staging *s)
{
    EACH_BUFFER (i, &r->problem) {
        const lks_buffer *b = &r->problem.buffers[i];
        size_t bytes = r->slots[i].width * r->slots[i].rows;
        if (is_read(b) && !b->unread) {
            TRY(s->owner->pin(bytes, &s->in[i]));
            memcpy(s->in[i], r->slots[i].source, bytes);
        }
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

static lks_status round_trip(rig *r, const staging *s, waits wait, double *marks)
{
    marks[UPLOAD] = clock_seconds();
    EACH_BUFFER (i, &r->problem)
        if (s->in[i])
            r->device->copy(rig_upload(&r->slots[i], s->in[i]));
    if (wait.after_upload)
        TRY(rig_wait(r));
    else
        r->device->fork();
    marks[COMPUTE] = clock_seconds();
    TRY(wait.after_compute ? rig_call(r) : rig_launch(r));
    marks[DOWNLOAD] = clock_seconds();
    if (!wait.after_compute)
        r->device->join();
    EACH_BUFFER (i, &r->problem)
        if (s->out[i])
            r->device->copy(rig_download(&r->slots[i], s->out[i]));
    TRY(rig_wait(r));
    marks[TOTAL] = clock_seconds();
    return success();
}

/* Stores the median of each phase that has a name. */
static lks_status time_trips(rig *r, const staging *s, waits wait, const char *const names[PHASES],
                             json_t *into)
{
    samples phases[PHASES] = {0};
    for (double start = clock_seconds();
         !samples_enough(&phases[TOTAL], clock_seconds() - start, budget_seconds);) {
        double marks[PHASES] = {0};
        TRY(round_trip(r, s, wait, marks));
        for (int i = 0; i < PHASES; i++)
            phases[i].at[phases[i].count++] =
                i == TOTAL ? marks[TOTAL] - marks[UPLOAD] : marks[i + 1] - marks[i];
    }
    for (int i = 0; i < PHASES; i++)
        if (names[i])
            put(into, names[i], json_measure(samples_median(&phases[i])));
    return success();
}

static lks_status time_from(rig *r, staging *s, json_t *record)
{
    static const char *const apart[PHASES] = {"upload_seconds", "compute_seconds", "download_seconds", NULL};
    static const char *const together[PHASES] = {[TOTAL] = "end_to_end_seconds"};
    static const char *const naive[PHASES] = {NULL, "compute_seconds", "download_seconds", NULL};
    bool pinned = s->owner == r->device;
    json_t *into = pinned ? record : object_at(record, "pageable");
    TRY(stage(r, s));
    TRY(time_trips(r, s, (waits){true, true}, apart, into));
    TRY(time_trips(r, s, (waits){false, false}, together, into));
    return pinned ? success()
                  : time_trips(r, s, (waits){true, false}, naive, object_at(record, "naive_timer"));
}

lks_status measure_transfers(rig *r, json_t *record)
{
    const device *owners[] = {r->device, host_device()};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        staging s = {.owner = owners[i]};
        lks_status status = time_from(r, &s, record);
        unstage(&s);
        TRY(status);
    }
    return success();
}
