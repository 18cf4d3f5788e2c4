#include "compare/worker/runner/soak.h"

#include "common/system.h"

#include <unistd.h>

/* A GPU hands out memory 2 MB at a time, and its smallest allocation is 512 bytes. */
enum { MOST_CALLS = 4096, GAUGES = 2, FIRST_WINDOWS = 3, CONFIRMING_WINDOWS = 8 };
enum { CALLS_FOR_DRIFT = 1024 };

typedef struct {
    double seconds, growth[GAUGES]; /* on the host, and on the variant's device if that is another */
} window;

/* With no calls, it idles for w->seconds. */
static lks_status watch(variant_buffers *vb, int calls, window *w)
{
    const device *gauges[GAUGES] = {host_device(), vb->device->queued ? vb->device : NULL};
    for (int g = 0; g < GAUGES; g++)
        w->growth[g] = gauges[g] ? -(double)gauges[g]->memory_used() : 0;
    double start = clock_seconds();
    if (!calls)
        usleep((useconds_t)(w->seconds * 1e6));
    for (int i = 0; i < calls; i++) {
        buffers_restore(vb);
        TRY(buffers_launch(vb));
    }
    TRY(buffers_wait(vb));
    w->seconds = clock_seconds() - start;
    for (int g = 0; g < GAUGES; g++)
        w->growth[g] += gauges[g] ? (double)gauges[g]->memory_used() : 0;
    return success();
}

static bool grew(const window *w, int gauge, int calls)
{
    return w->growth[gauge] >= 8.0 * calls;
}

/* A pool or a cache stops growing, and another process on the GPU allocates while this one idles too. */
static lks_status confirm(variant_buffers *vb, int calls, int gauge, finding **found)
{
    int growing = 0, disturbed = 0;
    double total = 0;
    for (int i = 0; i < CONFIRMING_WINDOWS; i++) {
        window w = {0};
        TRY(watch(vb, calls, &w));
        growing += grew(&w, gauge, calls);
        total += w.growth[gauge];
        if (gauge)
            TRY(watch(vb, 0, &w));
        disturbed += gauge && w.growth[gauge] != 0;
    }
    if (growing < CONFIRMING_WINDOWS - 2 * gauge || disturbed > 1)
        return success();
    *found = finding_new("%s memory grew by %s a call, over %d calls", gauge ? "GPU" : "host",
                         scaled_figure(total / (CONFIRMING_WINDOWS * calls), "B").text,
                         CONFIRMING_WINDOWS * calls);
    finding_set_cause(
        *found, EVIDENCE_OBSERVED, CAUSE_LEAK,
        "a memory leak: something is allocated at each call and never freed%s",
        vb->device->queued && !gauge ? " (a GPU allocation, stream or event holds host memory too)" : "");
    return success();
}

/* The windows for leaks are cut to the clock, so they hold few calls where a call is slow or has to wait for
 * its turn. Drift goes by the count. */
static lks_status call_until(variant_buffers *vb, int made, int wanted)
{
    const double deadline = clock_seconds() + 1;
    window w = {0};
    for (int calls = 1; made < wanted && clock_seconds() + w.seconds < deadline; made += calls, calls *= 2)
        TRY(watch(vb, LESSER(calls, wanted - made), &w));
    return success();
}

lks_status soak(variant_buffers *vb, finding **found)
{
    TRY(buffers_keep(vb));
    int calls = 1, made = calls, growing[GAUGES] = {0};
    window w = {0};
    TRY(watch(vb, calls, &w));
    do {
        calls *= 2;
        TRY(watch(vb, calls, &w));
        made += calls;
    } while (calls < MOST_CALLS && w.seconds < 0.03 && w.growth[0] + w.growth[1] < 16 << 20);
    for (int i = 0; i < FIRST_WINDOWS; i++) {
        TRY(watch(vb, calls, &w));
        made += calls;
        for (int g = 0; g < GAUGES; g++)
            growing[g] += grew(&w, g, calls);
    }
    for (int g = GAUGES - 1; g >= 0; g--)
        if (growing[g] >= FIRST_WINDOWS - 1 && !*found)
            TRY(confirm(vb, calls, g, found));
    return *found ? success() : call_until(vb, made, CALLS_FOR_DRIFT);
}
