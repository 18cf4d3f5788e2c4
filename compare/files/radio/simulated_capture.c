#include "compare/files/radio/simulated_capture.h"

#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    simulation simulation;
    int64_t done;
} playback;

static lks_status read_simulated(array_source *source, int64_t steps, void *into, int64_t *got)
{
    playback *p = source->state;
    *got = LESSER(steps, source->shape.extent[0] - p->done);
    simulate_voltages(&p->simulation, p->done, *got, into);
    p->done += *got;
    return success();
}

static void close_simulated(array_source *source)
{
    playback *p = source->state;
    free((void *)p->simulation.positions);
    free((void *)p->simulation.sources);
    free(p);
}

static void *copy_of(const array *a)
{
    return memcpy(zeroed(1, array_bytes(a)), a->data, array_bytes(a));
}

lks_status simulated_capture_open(lks_shape shape, const capture_facts *facts, const array *positions,
                                  const array *sources, array_source *source)
{
    const point_source *list = sources->data;
    for (int64_t i = 0; i < sources->shape.extent[0]; i++)
        if (!(hypot(list[i].l, list[i].m) <= 1 && list[i].power >= 0 && list[i].power <= 1e30))
            return bad_input("source %" PRId64
                             " is at l = %g, m = %g with power %g; it must be above the horizon, "
                             "with a finite power of at least 0",
                             i, list[i].l, list[i].m, list[i].power);
    playback *p = zeroed(1, sizeof *p);
    p->simulation =
        (simulation){shape.extent[1],    shape.extent[2],  shape.extent[3],          facts->f0, facts->df,
                     copy_of(positions), copy_of(sources), sources->shape.extent[0], 1};
    *source = (array_source){LKS_U8, shape, .read = read_simulated, .close = close_simulated, .state = p};
    return success();
}
