#include "compare/program/check/picture.h"

#include <math.h>

static const double picture_elements = 1 << 19;

/* From the variant that `run` would use if it passed, or else from the first that did. */
static const job *job_to_show(const job *first, const job *end)
{
    const job *best = NULL;
    for (const job *j = first; j < end; j++)
        if (!j->diagnosis && count_verdicts(j, VERDICT_PASS) && (!best || j->target->variant->preferred))
            best = j;
    return best;
}

static const result *result_to_show(const job *j)
{
    const result *best = NULL;
    double least = INFINITY;
    EACH (r, j->results) {
        double distance = fabs(log((double)r->elements / picture_elements));
        best = has_passed(r) && distance < least ? r : best;
        least = best == r ? distance : least;
    }
    return best;
}

/* A picture that can't be made is left out: the verdicts don't depend on it. */
lks_status record_picture(session *s, const job *first, const job *end)
{
    const job *j = job_to_show(first, end);
    const result *r = j && s->results.file.stream ? result_to_show(j) : NULL;
    if (!r || (double)r->elements > 256 * picture_elements)
        return success();
    subject about = subject_of(s, j->target, &r->params);
    picture drawn = {0};
    session_query(s, j->target, QUESTION(picture, &about, &drawn));
    lks_status status = success();
    if (drawn.png) {
        char *params = values_text(&r->params, NULL);
        drawn.case_name = text_copy(r->case_name);
        text_add(&drawn.caption, ": %s", params);
        status = results_write(&s->results, "picture", &picture_schema, &drawn);
        free(params);
    }
    picture_clear(&drawn);
    return status;
}
