#include "compare/program/check/check_run.h"

#include "common/exit_status.h"
#include "compare/program/check/digests.h"
#include "compare/program/check/junit.h"
#include "compare/program/check/lanes.h"
#include "compare/program/check/stand_ins.h"
#include "compare/program/check/summary.h"
#include "compare/program/workers/ceilings.h"
#include "compare/program/workers/progress.h"

typedef struct {
    check_settings *settings; /* a shard has files of its own */
    session session;
    shard shard;
    run_digests digests;
    earlier_run earlier;
    job_list jobs;
    int exit_status;
} check_run;

static lks_status begin(check_run *c)
{
    check_settings *settings = c->settings;
    session *s = &c->session;
    TRY(read_shard(settings, &c->shard));
    if (settings->junit)
        TRY(output_check(settings->junit));
    TRY(session_open(s, &settings->session));
    TRY(settle_shard(s, settings->work, &c->shard));
    TRY(session_try_gpu(s));
    if (s->settings.timed)
        recall_ceilings(&s->machine);
    TRY(plan_jobs(s, settings, &c->shard.info, &c->jobs));
    TRY(admit_stand_ins(s, &c->jobs));
    if (settings->save)
        TRY(make_directories(settings->save));
    if (!s->settings.results_path)
        return success();
    c->digests = take_digests(s);
    run_start own = {.machine = s->machine,
                     .work = settings->work,
                     .shard = settings->shard ? &c->shard.info : NULL,
                     .digests = c->digests};
    if (settings->resume)
        TRY(resume_results(s, &own, &c->earlier));
    return c->earlier.found ? success() : session_begin_results(s, &own);
}

/* Where the user has named or written a CUDA variant, it is not enough that another ran beside it. */
static int claim_of(const job *j)
{
    const variant_info *v = j->target->variant;
    return !v->on_gpu || !j->problems.count ? 0 : v->plugin || j->target->named ? 3 : v->peer ? 1 : 2;
}

/* For --require-gpu: in each case that has CUDA variants, one of those with the greatest claim must have run.
 */
static lks_status check_gpu_ran(const job *first, const job *end)
{
    while (first < end) {
        const job *chief = first, *j = first;
        int ran = 0;
        for (; j < end && j->target->of == first->target->of; j++) {
            chief = claim_of(j) > claim_of(chief) ? j : chief;
            ran = count_verdicts(j, VERDICT_SKIP) < j->results.count ? GREATER(ran, claim_of(j)) : ran;
        }
        if (ran < claim_of(chief))
            return failure(LKS_ERROR_UNAVAILABLE, "--require-gpu was given, and %.100s never ran: %.300s",
                           chief->name, or_empty(commonest_skip(chief)->reason));
        first = j;
    }
    return success();
}

static lks_status check_all(check_run *c)
{
    session *s = &c->session;
    TRY(begin(c));
    for (int i = 0; s->settings.timed && i < s->machine.warnings.count; i++)
        print_note(s->machine.warnings.at[i]);
    TRY(run_jobs(s, &c->jobs, &c->earlier));

    const job *first = c->jobs.at, *end = first + c->jobs.count;
    c->exit_status = conclude_jobs(first, end);
    if (s->settings.require_gpu)
        c->exit_status = graver_exit(c->exit_status, exit_status_of(check_gpu_ran(first, end)));
    run_end ending = {c->exit_status, c->settings->shard && !show_something(first, end)};
    if (!c->earlier.ended)
        TRY(results_write(&s->results, "end", &run_end_schema, &ending));
    return c->settings->junit ? write_junit(first, end, c->settings->junit) : success();
}

int run_checks(const check_settings *settings)
{
    check_settings own = *settings;
    check_run c = {.settings = &own};
    lks_status status = check_all(&c);
    if (interrupted && c.session.results.written > 1)
        print_aside("Interrupted. %s has what was measured; add --resume to finish.",
                    c.session.settings.results_path);
    EACH (j, c.jobs)
        job_free(j);
    free(c.jobs.at);
    earlier_run_free(&c.earlier);
    run_digests_clear(&c.digests);
    /* MPI ends every rank when one fails, so a shard leaves the verdict to the merge. */
    int code = graver_exit(session_close(&c.session, status), settings->shard ? EXIT_WELL : c.exit_status);
    shard_free(&c.shard);
    return code;
}
