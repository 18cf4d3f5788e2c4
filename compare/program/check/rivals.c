#include "compare/program/check/rivals.h"

#include "compare/program/check/ask_check.h"
#include "compare/program/check/stand_ins.h"
#include "compare/program/workers/progress.h"

#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { OLD, NEW, SIDES };
/* The old side waits for the new one, and must not run out of time because that hangs. */
static const double grace_seconds = 10;
static const int64_t kept_bytes = 1 << 30;

typedef struct {
    session session;
    job_list jobs;
    recorded_run *run;
    /* The check that is under way: */
    job *job;
    check_question question;
    int socket;
    check_reply reply;
    lks_status status;
} side;

/* However it ends, the rival must not be left waiting. */
static void *check_side(void *argument)
{
    side *s = argument;
    s->status = ask_check(s->job, s->question, &s->reply);
    if (s->socket >= 0)
        shutdown(s->socket, SHUT_RDWR);
    return NULL;
}

static void keep_result(side *s)
{
    if (!s->status.code)
        LIST_ADD(s->run->results, result_copy(&s->reply.result));
    check_reply_clear(&s->reply);
}

static lks_status check_alone(side *s, job *j, const planned_problem *problem)
{
    s->job = j;
    s->question = (check_question){.params = &problem->params};
    s->socket = -1;
    check_side(s);
    keep_result(s);
    return s->status;
}

/* A worker ends with the thread that started it, so they are all started from this one. */
static lks_status introduce(side *s, int socket, bool leads)
{
    s->socket = socket;
    TRY(workers_ready(&s->session.workers, FOR_JUDGE));
    return workers_hand_over(&s->session.workers, QUESTION(rival, &(rival_request){leads}, NULL), socket);
}

static lks_status check_together(side *sides, const planned_problem *problem, int round)
{
    int ends[SIDES];
    pthread_t thread;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return failure(LKS_ERROR_UNAVAILABLE, "can't join the workers: too many files are open");
    lks_status status = success();
    for (int i = OLD; i < SIDES && !status.code; i++) {
        sides[i].question = (check_question){.params = &problem->params,
                                             .mode = {.timed = true, .warm = sides[i].job->settings->warm}};
        status = introduce(&sides[i], ends[i], i == round % SIDES);
    }
    if (!status.code && pthread_create(&thread, NULL, check_side, &sides[OLD]) != 0)
        status = failure(LKS_ERROR_UNAVAILABLE, "can't start a thread");
    if (!status.code) {
        check_side(&sides[NEW]);
        pthread_join(thread, NULL);
        keep_result(&sides[OLD]);
        keep_result(&sides[NEW]);
        status = sides[OLD].status.code ? sides[OLD].status : sides[NEW].status;
    }
    close(ends[OLD]);
    close(ends[NEW]);
    return status;
}

/* Whether its rounds so far have all been timed, and leave the verdict open. */
static bool needs_round(const side *sides, const planned_problem *problem, int round, diff_options options)
{
    timing_list times[SIDES] = {0};
    for (int i = OLD; i < SIDES; i++) {
        result names = result_for_job(sides[i].job, &problem->params);
        EACH (r, sides[i].run->results)
            if (text_is(r->case_name, names.case_name) && text_is(r->variant, names.variant) &&
                values_hold_all(&r->params, &names.params) && has_time(r) && r->timing->in_turns)
                LIST_ADD(times[i], r->timing);
        result_clear(&names);
    }
    bool open = times[OLD].count == round && times[NEW].count == round &&
                (!round || !judge_rounds(times[OLD], times[NEW], options.threshold).settled);
    free(times[OLD].at);
    free(times[NEW].at);
    return open;
}

static bool has_problem(const job *j, const planned_problem *problem)
{
    for (int i = 0; j && i < j->problems.count; i++)
        if (j->problems.at[i].params.count == problem->params.count &&
            values_hold_all(&j->problems.at[i].params, &problem->params))
            return true;
    return false;
}

/* Each round has new runners, since a process may be fast or slow by where its memory happens to lie. */
static lks_status compare_jobs(side *sides, job *old, job *new, diff_options options)
{
    bool timed = old && (new->target->variant->on_gpu || !options.gpu_only);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        sides[OLD].job = old;
        sides[NEW].job = new;
        EACH (problem, new->problems) {
            bool common = has_problem(old, problem);
            progress_set((double)(problem - new->problems.at) / new->problems.count, "%s, round %d",
                         new->name, round + 1);
            if (timed && common && needs_round(sides, problem, round, options))
                TRY(check_together(sides, problem, round));
            if (!round && !timed && common)
                TRY(check_alone(&sides[OLD], old, problem));
            if (!round && !(timed && common))
                TRY(check_alone(&sides[NEW], new, problem));
        }
        retire_runner(&sides[OLD].session.workers, USUAL_PATIENCE);
        retire_runner(&sides[NEW].session.workers, USUAL_PATIENCE);
    }
    return success();
}

static job *job_named(const side *s, const char *name)
{
    EACH (j, s->jobs)
        if (text_is(j->name, name) && !target_obstacle(&s->session, j->target))
            return j;
    return NULL;
}

static lks_status open_side(side *s, const check_settings *settings, run_list *runs)
{
    LIST_ADD(*runs, (recorded_run){0});
    s->run = runs->at;
    TRY(session_open(&s->session, &settings->session));
    TRY(session_try_gpu(&s->session));
    /* Idle threads that spun would take the cores from the other side. */
    s->session.workers.timed = false;
    retire_runner(&s->session.workers, USUAL_PATIENCE);
    TRY(plan_jobs(&s->session, settings, &(shard_info){0}, &s->jobs));
    EACH (j, s->jobs) {
        j->workers = &s->session.workers;
        j->keep_bytes = kept_bytes;
    }
    return admit_stand_ins(&s->session, &s->jobs);
}

static lks_status compare_sides(side *sides, const check_settings *settings, diff_options options,
                                run_list *runs)
{
    for (int i = OLD; i < SIDES; i++) {
        TRY(open_side(&sides[i], &settings[i], &runs[i]));
        sides[i].run->start.machine = machine_copy(&sides[OLD].session.machine);
    }
    sides[OLD].session.settings.timeout += grace_seconds;
    const session *s = &sides[NEW].session;
    const char *obstacle = NULL;
    EACH (j, sides[NEW].jobs) {
        const char *own = target_obstacle(s, j->target);
        obstacle = own ? own : obstacle;
        if (!own &&
            (!j->target->variant->is_reference || j->target->named || j->target->of->variants.count == 1))
            TRY(compare_jobs(sides, job_named(&sides[OLD], j->name), j, options));
    }
    return obstacle && !sides[NEW].run->results.count ? failure(LKS_ERROR_UNAVAILABLE, "%s", obstacle)
                                                      : success();
}

lks_status run_rivals(const check_settings *settings, diff_options options, run_list *runs)
{
    side sides[SIDES] = {0};
    lks_status status = compare_sides(sides, settings, options, runs);
    for (int i = OLD; i < SIDES; i++) {
        EACH (j, sides[i].jobs)
            job_free(j);
        free(sides[i].jobs.at);
        workers_close(&sides[i].session.workers);
    }
    for (int i = OLD; i < SIDES; i++)
        session_close(&sides[i].session, success());
    return status;
}
