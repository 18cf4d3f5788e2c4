#include "compare/worker/timing/kernel_time.h"

#include "common/samples.h"
#include "common/system.h"

#include <pthread.h>
#include <string.h>

/* The tracer's readings scatter far less than the events' do. */
enum { MOST_CALLS = 15 };
static const double budget_seconds = 0.02;

typedef struct {
    int64_t start, end;
    bool is_mark;
} kernel_span;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_OF(kernel_span) spans;

static void hear(const activity *a)
{
    pthread_mutex_lock(&lock);
    if (a->kind == ACTIVITY_KERNEL && !strstr(a->name, "lockstep_vary"))
        LIST_ADD(spans, (kernel_span){a->start, a->end, strstr(a->name, "lockstep_hold")});
    pthread_mutex_unlock(&lock);
}

static int by_start(const void *a, const void *b)
{
    const kernel_span *x = a, *y = b;
    return (x->start > y->start) - (x->start < y->start);
}

/* Kernels that run side by side count once. */
static double median_busy_seconds(void)
{
    samples busy = {0};
    int64_t reached = 0;
    if (spans.count)
        qsort(spans.at, spans.count, sizeof *spans.at, by_start);
    EACH (s, spans) {
        if (s->is_mark && busy.count < MAX_SAMPLES)
            busy.count++;
        else if (busy.count && s->end > reached)
            busy.at[busy.count - 1] += 1e-9 * (double)(s->end - GREATER(s->start, reached));
        reached = s->is_mark ? reached : GREATER(reached, s->end);
    }
    return busy.count ? samples_median(&busy) : 0;
}

/* An empty kernel marks the start of each call. */
static lks_status make_calls(timed_calls *calls)
{
    double start = clock_seconds();
    for (int i = 0; i < MOST_CALLS && (!i || clock_seconds() - start < budget_seconds); i++) {
        TRY(timed_prepare(calls));
        calls->buffers->device->delay(0);
        TRY(buffers_wait(calls->buffers));
        double called = clock_seconds();
        TRY(buffers_call(calls->buffers));
        TRY(timed_record(calls, clock_seconds() - called));
    }
    return success();
}

lks_status measure_kernel_time(timed_calls *calls, double *seconds)
{
    const backend *on = calls->buffers->problem.variant->backend;
    *seconds = 0;
    if (!on->start_tracer || on->start_tracer(hear, TRACE_KERNELS).code)
        return success();
    lks_status status = make_calls(calls);
    int64_t lost = on->stop_tracer();
    pthread_mutex_lock(&lock);
    *seconds = lost ? 0 : median_busy_seconds();
    free(spans.at);
    spans.at = NULL;
    spans.count = 0;
    pthread_mutex_unlock(&lock);
    return status;
}
