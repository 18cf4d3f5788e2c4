#include "compare/timing/measure.h"

#include "common/system.h"
#include "compare/results/samples.h"

#include <math.h>

static const double warm_up_seconds = 0.02, budget_seconds = 0.25;

typedef struct {
    rig *rig;
    bool warm_cache;
    device_stopwatch stopwatch;
    device_reading reading;
} bench;

static void prepare(const bench *b)
{
    device_region regions[MAX_BUFFERS];
    rig_restore(b->rig);
    EACH_BUFFER (i, &b->rig->problem)
        regions[i] = (device_region){b->rig->slots[i].data, rig_span(&b->rig->slots[i])};
    if (!b->warm_cache)
        b->rig->device->evict(regions, b->rig->problem.buffer_count);
}

static lks_status time_on_device(bench *b, double *seconds)
{
    const device *d = b->rig->device;
    prepare(b);
    d->start_clock(b->stopwatch);
    lks_status launched = rig_launch(b->rig), stopped = d->stop_clock(&b->reading);
    b->rig->faulted = b->rig->faulted || stopped.code;
    *seconds = b->reading.seconds;
    return launched.code ? launched : stopped;
}

static lks_status time_on_the_wall(bench *b, double *seconds)
{
    prepare(b);
    TRY(rig_wait(b->rig));
    double start = clock_seconds();
    TRY(rig_call(b->rig));
    *seconds = clock_seconds() - start;
    return success();
}

static lks_status collect(bench *b, lks_status (*take)(bench *, double *), samples *s)
{
    s->count = 0;
    for (double start = clock_seconds(); !samples_enough(s, clock_seconds() - start, budget_seconds);)
        TRY(take(b, &s->at[s->count++]));
    return success();
}

/* A variant that synchronises, or fills the queue, can't finish queueing behind a closed gate. One trial
 * under a gate on every stream shows that, and whether the per-thread default stream needs covering. */
static lks_status choose_stopwatch(bench *b, double wall_seconds)
{
    double seconds = 0;
    b->stopwatch = (device_stopwatch){.gate_seconds = 0.05 + 2 * wall_seconds, .every_stream = true};
    TRY(time_on_device(b, &seconds));
    if (!b->reading.gate_held) /* once more, in case this process was merely held up */
        TRY(time_on_device(b, &seconds));
    if (b->reading.gate_held)
        b->stopwatch.every_stream = b->reading.per_thread_stream;
    else
        b->stopwatch.gate_seconds = 0;
    return success();
}

lks_status measure(rig *r, bool warm_cache, json_t *record)
{
    bench b = {.rig = r, .warm_cache = warm_cache};
    samples wall = {0}, own = {0};
    TRY(rig_keep(r));
    for (double start = clock_seconds(); clock_seconds() - start < warm_up_seconds;) {
        rig_restore(r);
        TRY(rig_call(r));
    }
    TRY(collect(&b, time_on_the_wall, &wall));
    own = wall;
    if (r->device->queued) {
        TRY(choose_stopwatch(&b, samples_median(&wall)));
        TRY(collect(&b, time_on_device, &own));
    }
    put(record, "seconds", json_measure(samples_median(&own)));
    put(record, "timing",
        json_string(!r->device->queued             ? "host"
                    : b.stopwatch.gate_seconds > 0 ? "gated"
                                                   : "ungated"));
    put(record, "wall_seconds", json_measure(samples_median(&wall)));
    put(record, "uncertainty", json_measure(samples_uncertainty(&own)));
    put(record, "cache", json_string(warm_cache ? "warm" : "cold"));
    put(record, "first_call_seconds", json_measure(r->first_call_seconds));
    put(record, "setup_seconds", json_measure(r->setup_seconds));
    put(record, "flops", json_figure(r->problem.flops));
    put(record, "bytes", json_figure(r->problem.bytes));
    if (r->problem.rate > 0)
        put(object_at(record, "rates"), r->problem.rate_name,
            json_measure(r->problem.rate / samples_median(&own)));
    if (r->device->queued)
        TRY(measure_transfers(r, record));
    for (int i = 0; i < own.count; i++)
        push(list_at(record, "samples"), json_measure(own.at[i]));
    return success();
}
