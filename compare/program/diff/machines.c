/* Whether two sets of runs had the same machine and settings. */
#include "compare/program/diff/diff.h"

#include <inttypes.h>

enum { FACTS = 10 };

typedef struct {
    const char *name;
    text_set values; /* the distinct ones that the runs give */
} fact;

static const char *count_text(diff *d, int64_t count)
{
    return count ? kept_text(&d->pool, "%" PRId64, count) : NULL;
}

static void add_facts(diff *d, const machine *m, fact facts[FACTS])
{
    gpu_info gpu = m->gpu ? *m->gpu : (gpu_info){0};
    const char *own[FACTS][2] = {{"GPU", gpu.name},
                                 {"GPU clock", count_text(d, gpu.clock_mhz)},
                                 {"memory clock", count_text(d, gpu.memory_clock_mhz)},
                                 {"CUDA driver", m->driver},
                                 {"CPU", m->cpu.name},
                                 {"threads", count_text(d, m->cpu.threads)},
                                 {"OpenBLAS kernel", m->openblas.kernel},
                                 {"libraries", keep(&d->pool, values_text(&m->libraries, NULL))},
                                 {"compiler", m->compiler},
                                 {"build flags", m->flags}};
    for (int i = 0; i < FACTS; i++) {
        facts[i].name = own[i][0];
        set_add(&facts[i].values, *or_empty(own[i][1]) ? own[i][1] : "none");
    }
}

/* Frees the values. */
static const char *joined(diff *d, fact *f)
{
    char *text = text_of("%s", "");
    EACH (value, f->values.texts)
        text_join(&text, " and ", "%s", *value);
    set_free(&f->values);
    return keep(&d->pool, text);
}

void diff_machines(diff *d, const run_list *before, const run_list *after)
{
    fact old[FACTS] = {0}, new[FACTS] = {0};
    EACH (run, *before)
        add_facts(d, &run->start.machine, old);
    EACH (run, *after)
        add_facts(d, &run->start.machine, new);
    char *differences = NULL;
    for (int i = 0; i < FACTS; i++) {
        const char *was = joined(d, &old[i]), *is = joined(d, &new[i]);
        if (!text_is(was, is))
            text_join(&differences, "; ", "%s, %s against %s", old[i].name, was, is);
    }
    if (!differences)
        return;
    const char *warning = kept_text(&d->pool, "the machines differ: %s", (char *)keep(&d->pool, differences));
    APPEND(&d->pool, d->warnings, d->warning_count, warning);
}
