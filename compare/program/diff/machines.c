/* Whether two sets of runs had the same machine and settings. */
#include "compare/program/diff/diff.h"

typedef struct {
    const char *name, *object, *field; /* no object: the run record itself */
} fact;

/* The distinct values that the runs give. */
static const char *values_of(diff *d, const json_t *runs, const fact *f)
{
    json_t *met = json_object(), *run;
    char *values = text_of("%s", "");
    size_t i;
    json_array_foreach (runs, i, run) {
        const json_t *about = json_object_get(run, "about");
        const json_t *value =
            json_object_get(f->object ? json_object_get(about, f->object) : about, f->field);
        const char *shown = !value || json_is_null(value) ? "none" : keep(&d->pool, value_as_text(value));
        if (!json_object_get(met, shown))
            text_join(&values, " and ", "%s", shown);
        put(met, shown, json_true());
    }
    json_decref(met);
    return keep(&d->pool, values);
}

void diff_machines(diff *d, const json_t *before, const json_t *after)
{
    static const fact facts[] = {{"GPU", "gpu", "name"},
                                 {"GPU clock", "gpu", "clock_mhz"},
                                 {"memory clock", "gpu", "memory_clock_mhz"},
                                 {"CUDA driver", NULL, "driver"},
                                 {"CPU", "cpu", "name"},
                                 {"threads", "cpu", "threads"},
                                 {"OpenBLAS kernel", "openblas", "kernel"},
                                 {"libraries", NULL, "libraries"},
                                 {"compiler", NULL, "compiler"},
                                 {"build flags", NULL, "flags"}};
    char *differences = NULL;
    for (const fact *f = facts; f < facts + COUNT_OF(facts); f++) {
        const char *was = values_of(d, before, f), *is = values_of(d, after, f);
        if (!text_is(was, is))
            text_join(&differences, "; ", "%s, %s against %s", f->name, was, is);
    }
    if (!differences)
        return;
    const char *warning = kept_text(&d->pool, "the machines differ: %s", (char *)keep(&d->pool, differences));
    APPEND(&d->pool, d->warnings, d->warning_count, warning);
}
