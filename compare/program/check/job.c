#include "compare/program/check/job.h"

void job_free(job *j)
{
    free(j->name);
    values_clear(&j->tuning);
    problem_plan_clear(&(problem_plan){.problems = j->problems});
    EACH (r, j->results)
        result_clear(r);
    free(j->results.at);
    diagnosis_free(j->diagnosis);
}

int count_verdicts(const job *j, verdict v)
{
    int count = 0;
    EACH (r, j->results)
        count += r->verdict == v;
    return count;
}

text_list size_names(const job *j)
{
    text_list names = {0};
    EACH (p, j->target->of->parameters)
        if (p->kind == PARAMETER_SIZE)
            texts_add(&names, p->name);
    return names;
}

result result_for_job(const job *j, const named_values *params)
{
    const variant_info *v = j->target->variant;
    result r = {.case_name = text_copy(j->target->of->name),
                .variant = text_copy(v->name),
                .backend = text_copy(v->backend),
                .params = values_copy(params),
                .tuning = values_copy(&j->tuning),
                .precision = text_copy(v->precision),
                .peer = v->peer};
    const char *baseline = baseline_of(j->session, j->target->of);
    if (j->session->settings.baseline && !text_is(baseline, j->target->of->variants.at->name))
        r.baseline = text_copy(baseline);
    values_update(&r.params, &j->tuning);
    return r;
}
