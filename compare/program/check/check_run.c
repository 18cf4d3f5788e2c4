#include "compare/program/check/check_run.h"

#include "compare/program/workers/ceilings.h"
#include "compare/program/workers/progress.h"

#include <stdlib.h>

const option campaign_options[] = {
    {"--save", "DIR", "save a failure's inputs and outputs as .npy, with an error map"},
    {"--sanitize", NULL, "also run CUDA variants under compute-sanitizer"},
    {"--junit", "FILE", "write the verdicts as JUnit XML"},
    {"--shard", "I/N|auto", "do one share of the problems; auto asks MPI or Slurm"},
    {"--resume", NULL, "finish the run that -o's file holds"},
    {NULL, NULL, NULL}};

static int by_elements(const void *a, const void *b)
{
    const json_t *const *x = a, *const *y = b;
    int64_t difference = get_integer(*x, "elements") - get_integer(*y, "elements");
    difference = difference ? difference : get_integer(*x, "number") - get_integer(*y, "number");
    return (difference > 0) - (difference < 0);
}

/* Problems are dealt to shards in turn, so a variant is timed beside its reference. A check goes from small
 * to large. */
static json_t *own_problems(const check_run *c, json_t *all)
{
    size_t count = json_array_size(all);
    json_t **sorted = zeroed(count, sizeof(json_t *)), *own = json_array();
    for (size_t i = 0; i < count; i++) {
        sorted[i] = json_array_get(all, i);
        put(sorted[i], "number", json_integer((json_int_t)i));
    }
    if (!c->timed)
        qsort(sorted, count, sizeof(json_t *), by_elements);
    for (size_t i = 0; i < count; i++)
        if (!c->shard.count || (int)(i % c->shard.count) == c->shard.index)
            json_array_append(own, sorted[i]);
    free(sorted);
    return own;
}

static lks_status plan_target(check_run *c, const target *t)
{
    session *s = &c->session;
    json_t *request = session_request(s, "plan", t), *plan = NULL, *tuning;
    put(request, "kind",
        json_string(c->timed                                  ? "sweep"
                    : option_text(s->arguments, "--thorough") ? "thorough"
                                                              : "check"));
    lks_status status = session_query(s, request, GREATER(s->timeout, 60), &plan);
    size_t index;
    json_array_foreach (json_object_get(plan, "tunings"), index, tuning) {
        c->jobs = must_have(realloc(c->jobs, (c->job_count + 1) * sizeof *c->jobs));
        job *j = &c->jobs[c->job_count++];
        *j = (job){t,
                   target_name(t),
                   json_incref(tuning),
                   own_problems(c, json_object_get(plan, "problems")),
                   json_array(),
                   NULL,
                   0};
        char *values = params_as_text(tuning, NULL);
        text_add(&j->name, "%s%s", *values ? " " : "", values);
        free(values);
        for (size_t i = 0; i < json_array_size(j->problems); i++)
            c->work += work_of(c, j, json_array_get(j->problems, i));
        c->problems += target_obstacle(s, t) ? 0 : (int64_t)json_array_size(j->problems);
    }
    json_decref(plan);
    return status.code == LKS_ERROR_FAILED ? with_code(LKS_ERROR_ARGUMENT, status) : status;
}

/* Of several cases, those that the words don't suit are left out, as long as one is left. */
static lks_status plan_jobs(check_run *c)
{
    const session *s = &c->session;
    json_t *refusals = json_array();
    lks_status first = success();
    const json_t *refused = NULL;
    for (const target *t = s->targets; t < s->targets + s->target_count; t++) {
        lks_status status = t->of == refused ? success() : plan_target(c, t);
        if (!status.code)
            continue;
        first = first.code ? first : status;
        if (status.code != LKS_ERROR_ARGUMENT || !json_array_size(s->words) ||
            (c->job_count && c->jobs[c->job_count - 1].target->of == t->of)) {
            json_decref(refusals);
            return status;
        }
        push(refusals, json_text("%s is left out: %s", get_text(t->of, "name"), status.message));
        refused = t->of;
    }
    for (size_t i = 0; c->job_count && i < json_array_size(refusals); i++)
        print_note(json_string_value(json_array_get(refusals, i)));
    json_decref(refusals);
    return c->job_count ? success() : first;
}

static lks_status read_options(check_run *c, const arguments *a)
{
    TRY(read_tolerance(a, &c->tolerance));
    if (option_text(a, "--resume") && !option_text(a, "-o"))
        return bad_input("--resume needs -o, to name the results that it finishes");
    if (option_text(a, "--junit"))
        TRY(output_check(option_text(a, "--junit")));
    return read_shard(a, &c->shard);
}

static lks_status begin(check_run *c, const arguments *a)
{
    TRY(read_options(c, a));
    TRY(session_open(&c->session, a, c->timed || option_text(a, "--thorough") ? 300 : 30, c->timed));
    settle_shard(c);
    if (c->timed)
        recall_ceilings(c->session.machine);
    TRY(plan_jobs(c));
    if (option_text(a, "--save"))
        TRY(make_directories(option_text(a, "--save")));
    bool resumed = false;
    if (option_text(a, "--resume"))
        TRY(resume_results(c, &resumed));
    return resumed ? success() : session_begin_results(&c->session, c->shard.path, c->shard.record);
}

static lks_status run_jobs(check_run *c)
{
    size_t index;
    json_t *warning;
    json_array_foreach (c->timed ? json_object_get(c->session.machine, "warnings") : NULL, index, warning)
        print_note(json_string_value(warning));
    lks_status status = success();
    for (job *j = c->jobs, *first = j, *end = j + c->job_count; j < end && !status.code; j++) {
        status = run_job(c, j);
        if (!status.code)
            status = diagnose_job(c, j);
        progress_clear();
        print_job(c, j);
        if (status.code || j + 1 == end || j[1].target->of != j->target->of) {
            if (c->timed)
                print_timings(first, j + 1);
            if (c->timed && !status.code)
                status = record_picture(c, first, j + 1);
            first = j + 1;
        }
    }
    progress_end();
    return status;
}

static lks_status finish(check_run *c)
{
    const char *junit = option_text(c->session.arguments, "--junit");
    c->exit_status = conclude_campaign(c);
    json_t *end = json_pack("{si}", "status", c->exit_status);
    lks_status status =
        json_object_get(c->earlier, "end") ? success() : results_write(&c->session.results, "end", end);
    json_decref(end);
    return junit && !status.code ? write_junit(c, junit) : status;
}

int run_campaign(const arguments *a, bool timed)
{
    check_run c = {.timed = timed, .earlier = json_object()};
    lks_status status = begin(&c, a);
    if (!status.code)
        status = run_jobs(&c);
    if (!status.code)
        status = finish(&c);
    if (interrupted && c.session.results.written > 1)
        fprintf(stderr, "Interrupted. %s has what was measured; add --resume to finish.\n", c.shard.path);
    for (job *j = c.jobs; j < c.jobs + c.job_count; j++) {
        free(j->name);
        json_decref(j->tuning);
        json_decref(j->problems);
        json_decref(j->results);
        json_decref(j->diagnosis);
    }
    free(c.jobs);
    free(c.shard.path);
    json_decref(c.shard.record);
    json_decref(c.tolerance);
    json_decref(c.earlier);
    /* MPI ends every rank when one fails, so a shard leaves the verdict to the merge. */
    return graver_exit(session_close(&c.session, status), c.shard.count ? EXIT_WELL : c.exit_status);
}
