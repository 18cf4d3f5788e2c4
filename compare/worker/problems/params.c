/* A problem's parameters as a record's `params`, and back. */
#include "compare/worker/problems/problems.h"

#include <stdlib.h>

json_t *parameter_json(const parameter *of, double value)
{
    if (of->kind == PARAMETER_CHOICE)
        return json_string(of->choices.at[(int)value]);
    return of->kind == PARAMETER_REAL ? json_real(value) : json_integer((json_int_t)value);
}

/* A real that follows a size is left out at its default, so that it moves when that size is swept or shrunk.
 */
json_t *problem_params(const lks_problem *p)
{
    json_t *params = json_object();
    EACH_PARAMETER (i, p->of)
        if (!follows_always(&p->of->parameters[i]) || p->values[i] != followed_value(p, i))
            put(params, p->of->parameters[i].name, parameter_json(&p->of->parameters[i], p->values[i]));
    return params;
}

static lks_status read_value(const parameter *of, const json_t *params, double *value)
{
    if (!json_object_get(params, of->name))
        return success();
    char *text = value_as_text(json_object_get(params, of->name));
    value_list values = {0};
    lks_status status = parse_values(of, text, &values);
    *value = status.code ? *value : values.at[0];
    free(values.at);
    free(text);
    return status;
}

lks_status problem_set_params(lks_problem *p, const json_t *params)
{
    EACH_PARAMETER (i, p->of)
        TRY(read_value(&p->of->parameters[i], params, &p->values[i]));
    EACH_PARAMETER (i, p->of)
        if (follows_always(&p->of->parameters[i]) && !json_object_get(params, p->of->parameters[i].name))
            p->values[i] = followed_value(p, i);
    for (int i = 0; i < p->variant->tuning_count; i++) {
        p->tuning[i] = p->variant->tunings[i].tried.at[0];
        TRY(read_value(&p->variant->tunings[i], params, &p->tuning[i]));
    }
    return success();
}
