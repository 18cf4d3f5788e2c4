/* Ports whose result changes from call to call, on a schedule so that a test can aim at each call. */
#include "port.h"

#include <unistd.h>

REFERENCE(map, vector_work, w.n)
{
    w.y[i] = affine(w.x[i]);
}

/* Wrong in one call of a process, whatever the conditions of that call. */
static int run_slips_once(lks_problem *p)
{
    static int64_t calls;
    run_map(p);
    if (++calls == lks_int(p, "call"))
        vector_work(p).y[0] = 1 + 2 * fabsf(vector_work(p).y[0]);
    return 0;
}

/* Never right, and in the first seven calls its error follows the bytes around the buffers, by chance. */
static int run_always_slips(lks_problem *p)
{
    static int calls;
    run_map(p);
    calls++;
    vector_work(p).y[0] += (float)(calls > 7 ? calls : calls == 3 ? 2 : 1);
    return 0;
}

/* Wrong on the largest problems, where the time runs out after the first trial's seven calls. */
static int run_slips_and_stalls(lks_problem *p)
{
    static int calls;
    run_map(p);
    if (lks_int(p, "n") < 64)
        return 0;
    calls++;
    sleep(calls == 1 ? 1 : calls > 7 ? 60 : 0);
    vector_work(p).y[0] += 1;
    return 0;
}

static void describe_total(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(1));
}

REFERENCE(total, vector_work, w.n)
{
    w.y[0] = (i ? w.y[0] : 0) + w.x[i];
}

/* Adds in another order at each call, as atomic additions do. */
static void add_in_any_order(work w, int64_t count)
{
    static int64_t calls;
    calls++;
    for (int64_t i = 0; i < count; i++)
        w.y[0] += w.x[(i + 37 * calls) % count];
}

static int run_uncleared(lks_problem *p)
{
    add_in_any_order(vector_work(p), lks_int(p, "n"));
    return 0;
}

static int run_reads_after(lks_problem *p)
{
    vector_work(p).y[0] = 0;
    add_in_any_order(vector_work(p), lks_int(p, "n") + 1);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = add_case(registry, "map", describe_vector, run_map, 0, 64);
    lks_add_size(c, "call", 1, 16);
    ADD(c, slips_once);
    ADD(c, always_slips);
    ADD(c, slips_and_stalls);

    c = add_case(registry, "total", describe_total, run_total, 0, 1 << 14);
    ADD(c, uncleared);
    ADD(c, reads_after);
}
