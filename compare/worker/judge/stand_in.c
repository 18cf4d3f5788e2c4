#include "compare/worker/judge/stand_in.h"

/* A stand-in with tuning parameters runs with the first value of each. */
static lks_problem as_seen_by(const lks_problem *p, const lks_variant *v)
{
    lks_problem seen = *p;
    seen.variant = v;
    for (int i = 0; i < v->tuning_count; i++)
        seen.tuning[i] = *v->tunings[i].tried.at;
    return seen;
}

const lks_variant *stand_in_for(const lks_problem *p, const subject *about)
{
    const lks_variant *v = about->stand_in ? find_variant(p->of, about->stand_in) : NULL;
    if (!v || (!about->always_stands_in && !is_costly(p)))
        return NULL;
    lks_problem seen = as_seen_by(p, v);
    return variant_check_problem(v, &seen).code ? NULL : v;
}

lks_status reference_open(variant_buffers *reference, const lks_problem *p, const subject *about)
{
    const lks_variant *v = stand_in_for(p, about);
    *reference = (variant_buffers){0};
    if (!v)
        return buffers_open(reference, p, p->of->variants);
    if (is_reference(p->variant))
        return failure(LKS_ERROR_UNAVAILABLE, "%s stands in for it", v->name);
    bool coarser = *v->model || declared_roundoff(v) > declared_roundoff(p->variant);
    EACH_BUFFER (i, p)
        coarser = coarser || stored_type(v, &p->buffers[i]) != p->buffers[i].type;
    if (coarser)
        return failure(LKS_ERROR_FAILED,
                       "%s can't stand in for the reference, since it declares less precision than %s, "
                       "another model or other types",
                       v->name, p->variant->name);
    lks_problem seen = as_seen_by(p, v);
    return buffers_open(reference, &seen, v);
}
