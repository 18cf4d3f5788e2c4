/* Ports whose times are far apart, for the tests of baselines, stand-ins and `lockstep diff`. Each sleeps, so
 * that a busy machine changes little. PORT_MILLISECONDS and PORT_ERROR make another build of it. */
#include "../faults/port.h"

#include <unistd.h>

#ifndef PORT_MILLISECONDS
#define PORT_MILLISECONDS 1
#endif
#ifndef PORT_ERROR
#define PORT_ERROR 0
#endif

enum { MOST_FOR_REFERENCE = 64 };

static int map_after(lks_problem *p, int64_t milliseconds, float error)
{
    work w = vector_work(p);
    usleep((useconds_t)(1000 * milliseconds));
    for (int64_t i = 0; i < w.n; i++)
        w.y[i] = affine(w.x[i]) + error;
    return 0;
}

static int reference(lks_problem *p)
{
    return lks_int(p, "n") > MOST_FOR_REFERENCE ? lks_fail(p, "this would take all day") : map_after(p, 0, 0);
}

static int port(lks_problem *p)
{
    return map_after(p, PORT_MILLISECONDS, PORT_ERROR);
}

/* It is faster than the port below n = 8, and slower from there. */
static int library(lks_problem *p)
{
    return map_after(p, lks_int(p, "n") < 8 ? 0 : 15, 0);
}

static int plain(lks_problem *p)
{
    return map_after(p, 0, 0);
}

static int wrong_when_large(lks_problem *p)
{
    return map_after(p, 0, lks_int(p, "n") > MOST_FOR_REFERENCE);
}

static int wrong(lks_problem *p)
{
    return map_after(p, 0, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = add_case(registry, "race", describe_vector, reference, 0, 16);
    lks_add_variant(c, "port", LKS_HOST, port);
    lks_add_flags(lks_add_variant(c, "library", LKS_HOST, library), LKS_PEER);

    c = add_case(registry, "huge", describe_vector, reference, 0, 4);
    lks_add_flags(lks_add_variant(c, "trusted", LKS_HOST, plain), LKS_TRUSTED);
    lks_add_variant(c, "right", LKS_HOST, plain);
    lks_add_variant(c, "wrong_when_large", LKS_HOST, wrong_when_large);
    lks_add_variant(c, "wrong", LKS_HOST, wrong);
}
