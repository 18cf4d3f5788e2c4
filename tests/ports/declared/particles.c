/* A step of particles that are structs of mixed fields, with a tally in scratch that starts from zero.
 * ok-backwards    visits them in the other order
 * bad-stale-cell  takes the cell from the old position
 * bad-dead-move   moves the dead too */
#include "../port.h"

#include <stddef.h>

typedef struct {
    float place[2];
    double speed;
    int32_t cell;
    uint8_t alive;
} particle;

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_buffer *all = lks_structs(p, "particles", n, sizeof(particle)), *alive;
    lks_set_field(lks_inout(p, "place", LKS_F32, LKS_SHAPE(n, 2)), all, offsetof(particle, place));
    lks_set_field(lks_input(p, "speed", LKS_F64, LKS_SHAPE(n)), all, offsetof(particle, speed));
    lks_set_field(lks_output(p, "cell", LKS_I32, LKS_SHAPE(n)), all, offsetof(particle, cell));
    lks_set_field(alive = lks_input(p, "alive", LKS_U8, LKS_SHAPE(n)), all, offsetof(particle, alive));
    lks_set_range(alive, 0, 1);
    lks_set_zeroed(lks_scratch(p, "tally", LKS_I32, LKS_SHAPE(1)));
    lks_output(p, "living", LKS_I32, LKS_SHAPE(1));
}

static int step(lks_problem *p)
{
    const char *way = lks_user(p) ? lks_user(p) : "";
    int n = lks_int(p, "n"), *tally = lks_data(p, "tally");
    int backwards = !strcmp(way, "ok-backwards"), stale = !strcmp(way, "bad-stale-cell"),
        all = !strcmp(way, "bad-dead-move");
    particle *particles = lks_data(p, "particles");
    FOR (i, n) {
        particle *q = &particles[backwards ? n - 1 - i : i], old = *q;
        q->place[0] += q->alive || all ? (float)(q->speed / 8) : 0;
        q->cell = 1 + ((stale ? &old : q)->place[0] > q->place[1]);
        *tally += q->alive;
    }
    *(int *)lks_data(p, "living") = *tally;
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-backwards", "bad-stale-cell", "bad-dead-move"};
    lks_case *c = lks_add_case(registry, "particles", describe, step);
    lks_add_size(c, "n", 1, 512);
    FOR (i, 3)
        lks_set_user(lks_add_variant(c, names[i], LKS_HOST, step), (void *)names[i]);
}
