#include "compare/program/check/lanes.h"

#include "common/system.h"
#include "compare/program/check/picture.h"
#include "compare/program/check/shrink.h"
#include "compare/program/check/summary.h"
#include "compare/program/check/table.h"
#include "compare/program/check/take_problems.h"
#include "compare/program/workers/progress.h"

#include <math.h>

/* Of the memory that is free at the start: for the problems under way, and for expected answers that are
 * kept. */
static const double working_share = 0.5, kept_share = 0.25;
/* Beyond this, a judge would be keeping problems so large that few of them fit. */
static const double most_kept_bytes = 4.0 * (1 << 30);

typedef struct {
    integer_list unwritten; /* the places of its results that are not in the file yet */
    bool stopped, finished;
    team *team;     /* in the first job of a case */
    int assistants; /* likewise */
} job_progress;

/* The lanes change it only while they hold the terminal. */
typedef struct {
    session *session;
    job_list *jobs;
    const earlier_run *earlier;
    job_progress *progress; /* for each job */
    int lanes, leaders, name_width;
    admission admission;
    double kept_bytes;    /* for each lane */
    int taken, published; /* jobs */
    int stopped_at;       /* the first job that met a failure, or the count of jobs */
    lks_status status;    /* that failure */
    double work, work_done;
    int64_t problems, problems_done;
} schedule;

static int end_of_case(const job_list *jobs, int first)
{
    int end = first;
    while (end < jobs->count && jobs->at[end].target->of == jobs->at[first].target->of)
        end++;
    return end;
}

/* A guess at a problem's share of the time. */
static double work_of(const job *j, const planned_problem *problem)
{
    return target_obstacle(j->session, j->target)
               ? 0
               : (j->session->settings.timed ? 0.3 : 0.01) + 1e-7 * cost_of(problem);
}

/* Earlier jobs go on, so that what is printed is what one lane would have printed. */
static void stop_at(schedule *c, int place, lks_status status)
{
    if (status.code && place < c->stopped_at) {
        c->stopped_at = place;
        c->status = status;
    }
}

static void write_results(schedule *c, int place)
{
    integer_list *unwritten = &c->progress[place].unwritten;
    EACH (index, *unwritten)
        stop_at(c, place,
                results_write(&c->session->results, "result", &result_schema,
                              &c->jobs->at[place].results.at[*index]));
    unwritten->count = 0;
}

static void publish(schedule *c)
{
    for (; c->published < c->taken; c->published++) {
        const job *j = &c->jobs->at[c->published];
        const job_progress *p = &c->progress[c->published];
        write_results(c, c->published);
        if (!p->stopped)
            return;
        if (p->finished && j->diagnosis && set_find(&c->earlier->diagnosed, j->name) < 0)
            stop_at(c, c->published,
                    results_write(&c->session->results, "diagnosis", &diagnosis_schema, j->diagnosis));
        if (p->finished || c->published == c->stopped_at)
            print_job(j, p->finished, c->name_width);
    }
}

static const result *find_earlier(void *run, const char *name)
{
    return earlier_result(((const schedule *)run)->earlier, name);
}

static void advance(void *run, const job *j, const planned_problem *problem, const char *name)
{
    schedule *c = run;
    flockfile(stdout);
    c->problems_done += !target_obstacle(j->session, j->target);
    if (name)
        progress_set(c->work_done / c->work, "%lld of %lld  %s", (long long)c->problems_done,
                     (long long)c->problems, name);
    c->work_done += work_of(j, problem);
    funlockfile(stdout);
}

static lks_status keep_result(void *run, job *j, result *r, bool fresh)
{
    schedule *c = run;
    int place = (int)(j - c->jobs->at);
    flockfile(stdout);
    if (fresh)
        LIST_ADD(c->progress[place].unwritten, j->results.count);
    LIST_ADD(j->results, *r);
    *r = (result){0};
    if (place == c->published)
        write_results(c, place);
    lks_status status = place >= c->stopped_at ? c->status : success();
    funlockfile(stdout);
    return status;
}

static lks_status run_job(schedule *c, job *j, workers *w, team *t, bool last_of_case)
{
    j->workers = w;
    j->admission = c->leaders > 1 ? &c->admission : NULL;
    j->keep_bytes = last_of_case ? 0 : (int64_t)c->kept_bytes;
    if (!target_obstacle(j->session, j->target) && w->paired)
        retire_runner(w, USUAL_PATIENCE);
    TRY(take_problems(j, t, &(job_listener){c, find_earlier, advance, keep_result}));
    return diagnose_job(j);
}

static void run_case(schedule *c, workers *w, int first, int end)
{
    job *jobs = c->jobs->at;
    int last = end - 1;
    while (last > first && target_obstacle(c->session, jobs[last].target))
        last--;
    lks_status status = success();
    for (int place = first; place < end; place++) {
        status = status.code ? status : run_job(c, &jobs[place], w, c->progress[first].team, place >= last);
        terminal_hold();
        stop_at(c, place, status);
        c->progress[place].stopped = true;
        c->progress[place].finished = !status.code;
        publish(c);
        if (place + 1 == end && c->session->settings.timed)
            print_timings(jobs + first, jobs + end);
        terminal_release();
    }
    team_dismiss(c->progress[first].team);
    retire_judge(w);
    w->deadly_patterns = 0;
    if (c->session->settings.timed && !status.code &&
        set_find(&c->earlier->pictured, jobs[first].target->of->name) < 0)
        stop_at(c, end - 1, record_picture(c->session, jobs + first, jobs + end));
    retire_runner(w, USUAL_PATIENCE);
}

/* With the terminal held: the first job of the case that is likely to go on longest, or -1. */
static int case_to_assist(const schedule *c)
{
    int best = -1;
    double most = 0;
    for (int first = 0; first < c->taken; first = end_of_case(c->jobs, first)) {
        const job_progress *p = &c->progress[first];
        double work = 0;
        for (int place = first; place < end_of_case(c->jobs, first); place++) {
            const job *j = &c->jobs->at[place];
            for (int i = j->results.count; !c->progress[place].stopped && i < j->problems.count; i++)
                work += work_of(j, &j->problems.at[i]) / (p->assistants + 1);
        }
        if (work > most && p->assistants < MOST_ASSISTANTS)
            best = first, most = work;
    }
    return best;
}

/* Waking a thread for each core costs more than most problems do, when every lane does it. A few are kept,
 * for races to show and for the last case's sake. */
static int threads_among(int lanes)
{
    enum { FEWEST_THREADS = 4 };
    int cores = usable_cores();
    return lanes > 1 && cores > FEWEST_THREADS ? GREATER(cores / lanes, FEWEST_THREADS) : 0;
}

static void take_cases(schedule *c, workers *w)
{
    w->threads = threads_among(c->leaders);
    for (;;) {
        flockfile(stdout);
        int first = c->taken, end = c->taken = c->status.code ? first : end_of_case(c->jobs, first);
        int assisted = first == end && !c->status.code ? case_to_assist(c) : -1;
        if (assisted >= 0)
            c->progress[assisted].assistants++;
        funlockfile(stdout);
        if (first < end) {
            run_case(c, w, first, end);
        } else if (assisted >= 0) {
            w->threads = threads_among(c->lanes);
            team_assist(c->progress[assisted].team, w);
            workers_close(w);
            w->deadly_patterns = 0;
        } else {
            return;
        }
    }
}

static void *run_lane(void *run)
{
    schedule *c = run;
    const session *s = c->session;
    workers own = {.plugins = &s->plugins, .here = &s->here, .load_timeout = s->workers.load_timeout};
    take_cases(c, &own);
    workers_close(&own);
    return NULL;
}

static void size_up(schedule *c)
{
    int cases = 0;
    for (int first = 0; first < c->jobs->count; first = end_of_case(c->jobs, first), cases++)
        c->progress[first].team = team_new();
    c->leaders = LESSER(c->jobs->at->settings->jobs, cases);
    c->lanes = LESSER(c->jobs->at->settings->jobs, cases * (1 + MOST_ASSISTANTS));
    double room = (double)host_memory_free();
    admission_open(&c->admission, working_share * room);
    c->kept_bytes = fmin(kept_share * room / c->lanes, most_kept_bytes);
    EACH (j, *c->jobs) {
        c->name_width = GREATER(c->name_width, (int)strlen(j->name));
        c->problems += target_obstacle(c->session, j->target) ? 0 : j->problems.count;
        EACH (problem, j->problems)
            c->work += work_of(j, problem);
    }
}

lks_status run_jobs(session *s, job_list *jobs, const earlier_run *earlier)
{
    schedule c = {.session = s,
                  .jobs = jobs,
                  .earlier = earlier,
                  .progress = zeroed(jobs->count, sizeof *c.progress),
                  .stopped_at = jobs->count};
    size_up(&c);
    pthread_t *threads = zeroed(c.lanes, sizeof *threads);
    int others = 0;
    while (others < c.lanes - 1 && pthread_create(&threads[others], NULL, run_lane, &c) == 0)
        others++;
    take_cases(&c, &s->workers);
    while (others)
        pthread_join(threads[--others], NULL);
    progress_end();

    for (const job_progress *p = c.progress; p < c.progress + jobs->count; p++) {
        free(p->unwritten.at);
        if (p->team)
            team_free(p->team);
    }
    free(c.progress);
    free(threads);
    admission_close(&c.admission);
    return c.status;
}
