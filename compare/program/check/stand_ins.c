#include "compare/program/check/stand_ins.h"

#include "common/system.h"
#include "compare/program/check/ask_check.h"
#include "compare/program/check/take_problems.h"
#include "compare/program/workers/progress.h"

/* The problems go from small to large, and stop where the reference becomes slow or the time is up. */
static const double slow_seconds = 1, budget_seconds = 6;

static int by_cost(const void *a, const void *b)
{
    return (cost_of(a) > cost_of(b)) - (cost_of(a) < cost_of(b));
}

/* The words that set an option, and so neither a size nor a file. */
static text_list option_words(const session *s, const case_info *of)
{
    text_list words = {0};
    EACH (word, s->words)
        EACH (p, of->parameters)
            if (p->kind != PARAMETER_SIZE && strcspn(*word, "=") == strlen(p->name) &&
                strncmp(*word, p->name, strlen(p->name)) == 0)
                texts_add(&words, *word);
    return words;
}

static lks_status try_problems(job *j, int *passes)
{
    double start = clock_seconds(), last = 0;
    lks_status status = success();
    qsort(j->problems.at, j->problems.count, sizeof *j->problems.at, by_cost);
    EACH (problem, j->problems) {
        double begun = clock_seconds();
        if (status.code || (*passes > 1 && (last > slow_seconds || begun - start > budget_seconds)))
            break;
        check_reply reply;
        status = ask_check(j, (check_question){.params = &problem->params, .may_be_slow = *passes}, &reply);
        *passes += has_passed(&reply.result);
        last = clock_seconds() - begun;
        if (!status.code && has_failed(&reply.result)) {
            char *name = result_name(&reply.result);
            status =
                failure(LKS_ERROR_FAILED, "%.150s is wrong, so it can't stand in for the reference: %.280s",
                        name, reply.result.reason);
            free(name);
        }
        check_reply_clear(&reply);
    }
    return status;
}

static lks_status admit_one(session *s, const target *t)
{
    session small = *s; /* only read, for its words and settings */
    small.words = option_words(s, t->of);
    problem_plan plan = {0};
    int passes = 0;
    retire_judge(&s->workers); /* it is bound to the command's own words */
    retire_runner(&s->workers, USUAL_PATIENCE);
    progress_set(0, "checking %s/%s against the reference", t->of->name, t->variant->name);
    lks_status status = session_query(
        s, t, QUESTION(plan, &((plan_request){subject_of(&small, t, NULL), PLAN_CHECK}), &plan));
    if (!status.code && plan.problems.count)
        status = try_problems(&(job){.session = &small,
                                     .workers = &s->workers,
                                     .target = t,
                                     .tuning = *plan.tunings.at,
                                     .problems = plan.problems},
                              &passes);
    progress_end();
    retire_judge(&s->workers);
    retire_runner(&s->workers, USUAL_PATIENCE);
    problem_plan_clear(&plan);
    texts_free(&small.words);
    TRY(status);
    if (!passes)
        return failure(LKS_ERROR_UNAVAILABLE,
                       "%s/%s could be checked on no small problem, so it can't stand in for the reference",
                       t->of->name, t->variant->name);
    values_set_text(&s->stand_ins, t->of->name, t->variant->name);
    char *note =
        text_of("%s/%s has passed %d small problem%s, and stands in for the reference%s", t->of->name,
                t->variant->name, passes, plural(passes), s->settings.stand_in ? "" : " on costly ones");
    print_note(note);
    free(note);
    return success();
}

static bool has_costly_problem(const job_list *jobs, const case_info *of)
{
    EACH (j, *jobs)
        EACH (problem, j->problems)
            if (j->target->of == of && problem->costly)
                return true;
    return false;
}

static const variant_info *candidate_of(const session *s, const case_info *of, const job_list *jobs)
{
    EACH (v, of->variants)
        if (s->settings.stand_in ? text_is(v->name, s->settings.stand_in) && !v->is_reference
                                 : v->trusted && !target_obstacle(s, &(target){.of = of, .variant = v}) &&
                                       (!jobs || has_costly_problem(jobs, of)))
            return v;
    return NULL;
}

lks_status admit_stand_ins(session *s, const job_list *jobs)
{
    EACH (t, s->targets) {
        target candidate = {.of = t->of, .variant = candidate_of(s, t->of, jobs)};
        if (!candidate.variant || values_find(&s->stand_ins, t->of->name))
            continue;
        if (target_obstacle(s, &candidate))
            return failure(LKS_ERROR_UNAVAILABLE, "%s can't stand in for the reference: %s",
                           candidate.variant->name, target_obstacle(s, &candidate));
        TRY(admit_one(s, &candidate));
    }
    return success();
}
