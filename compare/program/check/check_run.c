#include "compare/program/check/check_run.h"

#include "common/exit_status.h"
#include "compare/program/check/junit.h"
#include "compare/program/check/lanes.h"
#include "compare/program/check/summary.h"
#include "compare/program/workers/ceilings.h"
#include "compare/program/workers/progress.h"

typedef struct {
    const check_settings *settings;
    session session;
    shard shard;
    earlier_run earlier;
    job_list jobs;
    int exit_status;
} check_run;

static lks_status begin(check_run *c)
{
    const check_settings *settings = c->settings;
    session *s = &c->session;
    if (settings->junit)
        TRY(output_check(settings->junit));
    TRY(read_shard(settings, &c->shard));
    TRY(session_open(s, &settings->session));
    TRY(settle_shard(s, settings->work, &c->shard));
    if (s->settings.timed)
        recall_ceilings(&s->machine);
    TRY(plan_jobs(s, settings, &c->shard.info, &c->jobs));
    if (settings->save)
        TRY(make_directories(settings->save));
    if (settings->resume)
        TRY(resume_results(s, settings->work, &c->shard, &c->earlier));
    return c->earlier.found
               ? success()
               : session_begin_results(s, settings->work, settings->shard ? &c->shard.info : NULL);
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
    if (!c->earlier.ended)
        TRY(results_write(&s->results, "end", &run_end_schema, &(run_end){c->exit_status}));
    return c->settings->junit ? write_junit(first, end, c->settings->junit) : success();
}

int run_checks(const check_settings *settings)
{
    check_run c = {.settings = settings};
    lks_status status = check_all(&c);
    if (interrupted && c.session.results.written > 1)
        print_aside("Interrupted. %s has what was measured; add --resume to finish.",
                    c.session.settings.results_path);
    EACH (j, c.jobs)
        job_free(j);
    free(c.jobs.at);
    earlier_run_free(&c.earlier);
    shard_free(&c.shard);
    /* MPI ends every rank when one fails, so a shard leaves the verdict to the merge. */
    return graver_exit(session_close(&c.session, status), settings->shard ? EXIT_WELL : c.exit_status);
}
