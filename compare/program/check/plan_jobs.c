#include "compare/program/check/plan_jobs.h"

#include "compare/program/workers/progress.h"

static int by_elements(const void *a, const void *b)
{
    const planned_problem *const *x = a, *const *y = b;
    int64_t difference = (*x)->elements != (*y)->elements ? (*x)->elements - (*y)->elements : *x - *y;
    return (difference > 0) - (difference < 0);
}

/* Problems are dealt to shards in turn, so a variant is timed beside its reference. A check goes from small
 * to large. */
static planned_problems own_problems(const planned_problems *all, bool timed, const shard_info *share)
{
    const planned_problem **sorted = zeroed(all->count, sizeof(planned_problem *));
    planned_problems own = {0};
    for (int i = 0; i < all->count; i++)
        sorted[i] = &all->at[i];
    if (!timed)
        qsort(sorted, all->count, sizeof(planned_problem *), by_elements);
    for (int i = 0; i < all->count; i++)
        if (!share->count || i % share->count == share->index)
            LIST_ADD(own, planned_problem_copy(sorted[i]));
    free(sorted);
    return own;
}

static lks_status plan_target(session *s, const check_settings *settings, const shard_info *share,
                              const target *t, job_list *jobs)
{
    bool timed = s->settings.timed;
    plan_request request = {subject_of(s, t, NULL), timed                ? PLAN_SWEEP
                                                    : settings->thorough ? PLAN_THOROUGH
                                                                         : PLAN_CHECK};
    problem_plan plan = {0};
    lks_status status = workers_query(&s->workers, t->of->name, QUESTION(plan, &request, &plan),
                                      GREATER(s->settings.timeout, 60));
    EACH (tuning, plan.tunings) {
        job j = {.session = s,
                 .settings = settings,
                 .target = t,
                 .name = target_name(t),
                 .tuning = values_copy(tuning),
                 .problems = own_problems(&plan.problems, timed, share)};
        char *values = values_text(tuning, NULL);
        text_add(&j.name, "%s%s", *values ? " " : "", values);
        free(values);
        LIST_ADD(*jobs, j);
    }
    problem_plan_clear(&plan);
    return status.code == LKS_ERROR_FAILED ? with_code(LKS_ERROR_ARGUMENT, status) : status;
}

/* Of several cases, those that the words don't suit are left out, as long as one is left. */
lks_status plan_jobs(session *s, const check_settings *settings, const shard_info *share, job_list *jobs)
{
    text_list left_out = {0};
    lks_status first = success();
    const case_info *refused = NULL;
    EACH (t, s->targets) {
        lks_status status = t->of == refused ? success() : plan_target(s, settings, share, t, jobs);
        if (!status.code)
            continue;
        first = first.code ? first : status;
        if (status.code != LKS_ERROR_ARGUMENT || !s->words.count ||
            (jobs->count && jobs->at[jobs->count - 1].target->of == t->of)) {
            texts_free(&left_out);
            return status;
        }
        texts_addf(&left_out, "%s is left out: %s", t->of->name, status.message);
        refused = t->of;
    }
    for (int i = 0; jobs->count && i < left_out.count; i++)
        print_note(left_out.at[i]);
    texts_free(&left_out);
    return jobs->count ? success() : first;
}
