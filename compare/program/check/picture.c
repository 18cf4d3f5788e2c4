/* Keeping a picture of one of a case's results in the results file, so that the report needs nothing else. */
#include "compare/program/check/check_run.h"

#include <math.h>
#include <stdlib.h>

static const double picture_elements = 1 << 19;

/* From the variant that `run` would use if it passed, or else from the first that did. */
static const job *job_to_show(const job *first, const job *end)
{
    const job *best = NULL;
    for (const job *j = first; j < end; j++)
        if (!j->diagnosis && count_verdicts(j, "pass") &&
            (!best || get_flag(j->target->variant, "preferred")))
            best = j;
    return best;
}

static const json_t *result_to_show(const job *j)
{
    const json_t *best = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < json_array_size(j->results); i++) {
        const json_t *result = json_array_get(j->results, i);
        double distance = fabs(log(get_number(result, "elements") / picture_elements));
        best = has_passed(result) && distance < least ? result : best;
        least = best == result ? distance : least;
    }
    return best;
}

/* A picture that can't be made is left out: the verdicts don't depend on it. */
lks_status record_picture(check_run *c, const job *first, const job *end)
{
    session *s = &c->session;
    const job *j = job_to_show(first, end);
    char *key = text_of("picture%s", get_text(first->target->of, "name"));
    const json_t *result =
        j && s->results.file.stream && !json_object_get(c->earlier, key) ? result_to_show(j) : NULL;
    free(key);
    if (!result || get_number(result, "elements") > 256 * picture_elements)
        return success();
    json_t *request = session_request(s, "picture", j->target), *picture = NULL;
    json_object_set(request, "params", json_object_get(result, "params"));
    session_query(s, request, s->timeout, &picture);
    lks_status status = success();
    if (json_object_get(picture, "png")) {
        char *params = params_as_text(json_object_get(result, "params"), NULL);
        json_object_set(picture, "case", json_object_get(result, "case"));
        put(picture, "caption", json_text("%s: %s", get_text(picture, "caption"), params));
        status = results_write(&s->results, "picture", picture);
        free(params);
    }
    json_decref(picture);
    return status;
}
