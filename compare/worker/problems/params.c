/* A problem's parameters as a record's `params`, and back. */
#include "compare/worker/problems/problems.h"

#include <stdlib.h>

void set_parameter_value(named_values *params, const parameter *of, double value)
{
    if (of->kind == PARAMETER_CHOICE)
        values_set_text(params, of->name, of->choices.at[(int)value]);
    else if (of->kind == PARAMETER_REAL)
        values_set_real(params, of->name, value);
    else
        values_set_integer(params, of->name, (int64_t)value);
}

/* A real that follows a size is left out at its default, so that it moves when that size is swept or shrunk.
 */
named_values problem_params(const lks_problem *p)
{
    named_values params = {0};
    EACH_PARAMETER (i, p->of)
        if (!follows_always(&p->of->parameters[i]) || p->values[i] != followed_value(p, i))
            set_parameter_value(&params, &p->of->parameters[i], p->values[i]);
    return params;
}

named_values params_with_tuning(const lks_problem *p)
{
    named_values params = problem_params(p);
    for (int i = 0; i < p->variant->tuning_count; i++)
        set_parameter_value(&params, &p->variant->tunings[i], p->tuning[i]);
    return params;
}

static lks_status read_value(const parameter *of, const named_values *params, double *value)
{
    if (!values_find(params, of->name))
        return success();
    char *text = value_text(values_find(params, of->name));
    value_list values = {0};
    lks_status status = parse_values(of, text, &values);
    *value = status.code ? *value : values.at[0];
    free(values.at);
    free(text);
    return status;
}

lks_status problem_set_params(lks_problem *p, const named_values *params)
{
    EACH_PARAMETER (i, p->of)
        TRY(read_value(&p->of->parameters[i], params, &p->values[i]));
    EACH_PARAMETER (i, p->of)
        if (follows_always(&p->of->parameters[i]) && !values_find(params, p->of->parameters[i].name))
            p->values[i] = followed_value(p, i);
    for (int i = 0; i < p->variant->tuning_count; i++) {
        p->tuning[i] = p->variant->tunings[i].tried.at[0];
        TRY(read_value(&p->variant->tunings[i], params, &p->tuning[i]));
    }
    return success();
}
