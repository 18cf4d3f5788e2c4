/* Ports of cases whose references can be watched: they log their calls, or wait, or crash. */
#include "../faults/port.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

PORT(right, vector_work, w.n)
{
    w.y[i] = -w.x[i];
}

PORT(wrong, vector_work, w.n)
{
    w.y[i] = i < 2 ? -w.x[i] : w.x[i];
}

/* Adds a line to the file $CALLS, with its size, a digest (FNV-1a) of its data, and the judge that called. */
static int logs(lks_problem *p)
{
    work w = vector_work(p);
    uint64_t digest = 0xCBF29CE484222325;
    for (size_t i = 0; i < w.n * sizeof *w.x; i++)
        digest = (digest ^ ((const unsigned char *)w.x)[i]) * 0x100000001B3;
    const char *path = getenv("CALLS");
    FILE *calls = path ? fopen(path, "a") : NULL;
    if (!calls)
        return lks_fail(p, "CALLS names no file");
    fprintf(calls, "n=%lld %llx %d\n", (long long)w.n, (unsigned long long)digest, (int)getpid());
    fclose(calls);
    return run_right(p);
}

/* Returns once the file $FLAG exists, which only a later case's reference makes. */
static int waits(lks_problem *p)
{
    const char *flag = getenv("FLAG");
    while (flag && access(flag, F_OK))
        usleep(10000);
    return run_right(p);
}

static int flags(lks_problem *p)
{
    const char *path = getenv("FLAG");
    FILE *flag = path ? fopen(path, "w") : NULL;
    if (flag)
        fclose(flag);
    return run_right(p);
}

static int crashes(lks_problem *p)
{
    return lks_int(p, "n") == 3 ? raise(SIGSEGV) : run_right(p);
}

LKS_PLUGIN(registry)
{
    lks_case *c = add_case(registry, "logged", describe_vector, logs, 0, 3000);
    lks_add_variant(c, "port_1", BACKEND, run_right);
    lks_add_variant(c, "port_2", BACKEND, run_right);
    lks_add_variant(c, "port_3", BACKEND, run_right);

    ADD(add_case(registry, "crashing", describe_vector, crashes, 0, 4), right);

    lks_run_fn *references[] = {waits, run_right, run_right, flags};
    for (int i = 0; i < 4; i++) {
        char name[] = {'l', 'a', 'n', 'e', '_', (char)('1' + i), 0};
        c = add_case(registry, name, describe_vector, references[i], 0, 5);
        ADD(c, right);
        if (i % 2 == 0)
            ADD(c, wrong);
    }
}
