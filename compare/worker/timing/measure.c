#include "compare/worker/timing/measure.h"

#include "common/activity.h"
#include "common/samples.h"
#include "common/system.h"
#include "compare/worker/timing/kernel_time.h"
#include "compare/worker/timing/turns.h"
#include "compare/worker/timing/usage.h"

#include <math.h>

static const double warm_up_seconds = 0.02, budget_seconds = 0.25;

typedef struct {
    variant_buffers *buffers;
    timed_calls *calls;
    bool less_waiting;
    device_stopwatch stopwatch;
    device_reading reading;
} bench;

static lks_status time_on_device(bench *b, double *seconds)
{
    const device *d = b->buffers->device;
    TRY(timed_prepare(b->calls));
    d->start_clock(b->stopwatch);
    lks_status launched = buffers_launch(b->buffers), stopped = d->stop_clock(&b->reading);
    b->buffers->faulted = b->buffers->faulted || stopped.code;
    *seconds = b->reading.seconds;
    return launched.code ? launched : stopped;
}

static lks_status time_on_the_wall(bench *b, double *seconds)
{
    TRY(timed_prepare(b->calls));
    TRY(buffers_wait(b->buffers));
    double waited = b->less_waiting ? own_core_time().waiting : 0, start = clock_seconds();
    TRY(buffers_call(b->buffers));
    *seconds = clock_seconds() - start;
    waited = b->less_waiting ? own_core_time().waiting - waited : 0;
    *seconds -= waited < *seconds ? waited : 0; /* or else the wait fell just outside the call */
    return success();
}

static lks_status collect(bench *b, lks_status (*take)(bench *, double *), samples *s)
{
    s->count = 0;
    for (double start = clock_seconds(); !samples_enough(s, clock_seconds() - start, budget_seconds);
         s->count++) {
        TRY(take(b, &s->at[s->count]));
        TRY(timed_record(b->calls, s->at[s->count]));
    }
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

/* With no flush between the calls, all that the host does here is the variant's work. */
static lks_status warm_up(variant_buffers *vb, timing *t)
{
    host_usage usage = usage_begin();
    lks_status status = success();
    int64_t calls = 0;
    for (double start = clock_seconds(); !status.code && clock_seconds() - start < warm_up_seconds; calls++) {
        buffers_restore(vb);
        status = buffers_call(vb);
    }
    host_load load = usage_end(&usage, calls);
    t->host = vb->device->queued ? NULL : BOXED(load);
    return status;
}

static lks_status time_overrun(bench *b, double *seconds)
{
    TRY(timed_refresh(b->calls));
    TRY(buffers_wait(b->buffers));
    b->buffers->device->start_clock((device_stopwatch){.every_stream = b->stopwatch.every_stream});
    TRY(buffers_launch(b->buffers));
    TRY(b->buffers->device->stop_clock(&b->reading));
    *seconds = b->reading.overrun_seconds;
    return success();
}

/* The wall clock waits for the whole device and the events do not, but launching also parts the two. So where
 * they disagree, see how long the device stays busy after the last event. */
static lks_status look_for_escape(bench *b, double seconds, double wall_seconds, timing *t)
{
    double least = fmax(10e-6, 0.05 * seconds), overrun = wall_seconds - seconds;
    for (int i = 0; i < 3 && overrun > least; i++)
        TRY(time_overrun(b, &overrun));
    if (overrun > least)
        t->escaped_seconds = overrun;
    return success();
}

static void note_clocks(const backend *on, timing *t)
{
    gpu_clocks c;
    if (!on->read_clocks || !on->read_clocks(&c))
        return;
    clock_state state = {c.sm_mhz, c.most_sm_mhz, c.memory_mhz, c.celsius, text_copy(c.throttled)};
    t->clocks = BOXED(state);
}

/* The type whose ceiling applies: what the variant declares, or else the widest real that it stores. */
static const char *arithmetic_of(const variant_buffers *vb)
{
    const lks_variant *v = vb->problem.variant;
    if (declared_precision(v) && !*v->model)
        return declared_precision(v);
    int widest = 0;
    EACH_BUFFER (i, &vb->problem) {
        const dtype *type = dtype_of(vb->slots[i].type);
        widest = type->real ? GREATER(widest, (int)(type->size / type->lanes)) : widest;
    }
    return widest == 8 ? "f64" : widest == 2 ? "f16" : "f32";
}

static lks_status take_turn(void *context, turn_way way, double *seconds)
{
    bench *b = context;
    b->less_waiting = way == TURN_LESS_WAITING;
    TRY((way == TURN_GATED ? time_on_device : time_on_the_wall)(b, seconds));
    return timed_record(b->calls, *seconds);
}

static lks_status measure_in_turns(bench *b, timing *t)
{
    double wall_seconds = 0;
    TRY(warm_up(b->buffers, t));
    if (b->buffers->device->queued) {
        TRY(time_on_the_wall(b, &wall_seconds));
        TRY(choose_stopwatch(b, wall_seconds));
    }
    turn_way way = b->stopwatch.gate_seconds > 0            ? TURN_GATED
                   : t->host && t->host->parallelism < 1.02 ? TURN_LESS_WAITING
                                                            : TURN_ON_THE_WALL;
    return take_turns(&(turn_taker){way, take_turn, b}, t);
}

static lks_status measure_alone(bench *b, timing *t)
{
    variant_buffers *vb = b->buffers;
    samples wall = {0}, own = {0};
    core_time before = core_time_now();
    TRY(warm_up(vb, t));
    TRY(collect(b, time_on_the_wall, &wall));
    t->cores_taken = share_taken_since(before);
    own = wall;
    if (vb->device->queued) {
        timed_change_clock(b->calls);
        TRY(choose_stopwatch(b, samples_median(&wall)));
        TRY(collect(b, time_on_device, &own));
        note_clocks(vb->problem.variant->backend, t);
        TRY(look_for_escape(b, samples_median(&own), samples_median(&wall), t));
        TRY(vb->device->watch_others(&t->gpu_taken));
        TRY(measure_transfers(b->calls, t));
        TRY(measure_kernel_time(b->calls, &t->kernel_seconds));
    }
    t->seconds = samples_median(&own);
    t->stopwatch = !vb->device->queued             ? TIMED_ON_HOST
                   : b->stopwatch.gate_seconds > 0 ? TIMED_GATED
                                                   : TIMED_UNGATED;
    t->wall_seconds = samples_median(&wall);
    t->uncertainty = samples_uncertainty(&own);
    for (int i = 0; i < own.count; i++)
        LIST_ADD(t->samples, own.at[i]);
    return success();
}

lks_status measure(timed_calls *calls, timing *t)
{
    variant_buffers *vb = calls->buffers;
    bench b = {.buffers = vb, .calls = calls};
    TRY((has_rival() ? measure_in_turns : measure_alone)(&b, t));
    t->cache = calls->warm_cache ? CACHE_WARM : CACHE_COLD;
    t->first_call_seconds = vb->first_call_seconds;
    t->setup_seconds = vb->setup_seconds;
    t->flops = vb->problem.flops;
    t->bytes = vb->problem.bytes;
    t->arithmetic = text_copy(arithmetic_of(vb));
    if (vb->problem.rate > 0)
        values_set_real(&t->rates, vb->problem.rate_name, vb->problem.rate / t->seconds);
    fresh_name_repeated(&calls->fresh, &t->repeated_inputs);
    return success();
}
