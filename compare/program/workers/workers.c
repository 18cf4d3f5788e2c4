#include "compare/program/workers/workers.h"

#include "common/paths.h"
#include "common/process.h"
#include "common/system.h"
#include "compare/program/workers/progress.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* One request under way. */
typedef struct {
    workers *workers;
    question question;
    worker_process *asked;
    bool showing;
    double deadline;
    answer answer;
    bool done, runner_lost;
} exchange_state;

static worker_process *process_for(workers *w, addressee to)
{
    return to == FOR_RUNNER ? &w->runner : &w->judge;
}

static void hear_remark(exchange_state *x, const message *m)
{
    remark said;
    message_read(m, &remark_schema, &said);
    const char *text = or_empty(said.text);
    if (m->kind == MESSAGE_COMPILED) {
        x->deadline += said.share;
        x->answer.heard += said.share;
        x->workers->compiling_seconds += said.share;
    }
    if (m->kind == MESSAGE_STRAY)
        text_replace(&x->answer.stray, "%s", text);
    if (m->kind == MESSAGE_NOTE && !texts_have(&x->answer.notes, text))
        texts_add(&x->answer.notes, text);
    if (m->kind == MESSAGE_NOTE && x->showing)
        print_note(text);
    if (m->kind == MESSAGE_PROGRESS && x->showing)
        progress_set(said.share, "%s", text);
    remark_clear(&said);
}

static void hear_files_read(const message *m)
{
    files_read read;
    message_read(m, &files_read_schema, &read);
    EACH (path, read.paths)
        note_input(*path);
    files_read_clear(&read);
}

/* The reply has no path if the build fails. The time that it takes is not the variant's. */
static void supply_jittered(exchange_state *x, const message *m)
{
    const workers *w = x->workers;
    plugin_number wanted;
    plugin_file built = {0};
    message_read(m, &plugin_number_schema, &wanted);
    double start = clock_seconds();
    if (w->here && wanted.plugin >= 1 && wanted.plugin <= w->plugins->count) {
        compile_target target = *w->here;
        target.jittered = true;
        if (compile_plugin(w->plugins->at[wanted.plugin - 1].word, &target, &built.path).code)
            plugin_file_clear(&built);
    }
    x->deadline += clock_seconds() - start;
    channel_send(&x->asked->channel,
                 (outgoing){.kind = MESSAGE_REPLY, .schema = &plugin_file_schema, .body = &built});
    plugin_file_clear(&built);
}

/* A verdict comes from the process that was asked. The other may only remark, or refuse to go on. */
static void hear(exchange_state *x, const worker_process *from, const message *m)
{
    answer *a = &x->answer;
    if (m->kind == MESSAGE_NOTE || m->kind == MESSAGE_PROGRESS || m->kind == MESSAGE_STRAY ||
        m->kind == MESSAGE_COMPILED) {
        hear_remark(x, m);
    } else if (m->kind == MESSAGE_LISTENING) {
        divert_interrupt(from->process);
    } else if (m->kind == MESSAGE_FILES_READ) {
        hear_files_read(m);
    } else if (m->kind == MESSAGE_REFUSAL) {
        refusal refused;
        message_read(m, &refusal_schema, &refused);
        a->kind = REFUSED;
        a->status = failure(refused.code ? (lks_code)refused.code : LKS_ERROR_FAILED, "%s",
                            or_empty(refused.message));
        refusal_clear(&refused);
    } else if (from == x->asked && m->kind == MESSAGE_ANNOUNCEMENT) {
        announcement next;
        message_read(m, &announcement_schema, &next);
        finding_clear(&a->hint);
        a->hint = next.hint;
        a->in_reference = next.in_reference;
        a->hard_pattern = next.hard_pattern;
        a->heard = clock_seconds();
    } else if (from == x->asked && m->kind == MESSAGE_WANT_JITTERED) {
        supply_jittered(x, m);
    } else if (from == x->asked && m->kind == MESSAGE_FINDING) {
        finding_free(a->convicted);
        message_read(m, &finding_schema, a->convicted = zeroed(1, sizeof *a->convicted));
    } else if (from == x->asked && m->kind == MESSAGE_REPLY && x->question.reply) {
        message_read(m, x->question.kind->answered, x->question.reply);
    }
    if (from == x->asked) {
        x->runner_lost = m->kind == MESSAGE_RUNNER_LOST;
        x->done = x->runner_lost || m->kind == MESSAGE_REPLY || m->kind == MESSAGE_REFUSAL;
    }
}

/* Takes in all that it has sent so far, up to the end of an answer. False once it has gone. */
static bool listen_to(exchange_state *x, worker_process *p)
{
    enum { MOST_READS = 64 }; /* a worker may send without end */
    bool ended = worker_has_ended(p), open = true;
    worker_show_printed(p);
    struct pollfd watched = {p->channel.socket, POLLIN, 0};
    for (int reads = 0; open && !(x->done && p == x->asked) && reads < MOST_READS && poll(&watched, 1, 0) > 0;
         reads++) {
        open = channel_fill(&p->channel);
        for (message m; !(x->done && p == x->asked) && channel_take(&p->channel, &m); message_clear(&m))
            hear(x, p, &m);
    }
    return open && !ended;
}

static void explain_death(exchange_state *x, worker_process *dead)
{
    answer *a = &x->answer;
    int status = worker_stop(dead, 2);
    if (a->kind == REFUSED)
        return;
    a->kind = DIED;
    if (*dead->last_line)
        text_replace(&a->last_words, "%s", dead->last_line);
    a->in_reference = dead == &x->workers->judge;
    a->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (a->signal == SIGKILL)
        a->status = failure(LKS_ERROR_MEMORY, "was killed, most likely for want of memory");
    else if (a->signal)
        a->status = failure(LKS_ERROR_FAILED, "crashed with SIG%s (%s)", sigabbrev_np(a->signal),
                            sigdescr_np(a->signal));
    else
        a->status = failure(LKS_ERROR_FAILED, "ended the process with exit(%d)", WEXITSTATUS(status));
}

/* A judge outlives its runner, and keeps what it has worked out for the next one. */
static void await_answer(exchange_state *x, worker_process *helper)
{
    worker_process *asked = x->asked;
    for (double now = clock_seconds(); !x->done && asked->process && !interrupted && now < x->deadline;) {
        bool helped = helper && helper->process;
        struct pollfd watched[] = {{asked->channel.socket, POLLIN, 0},
                                   {asked->printed, POLLIN, 0},
                                   {helped ? helper->channel.socket : -1, POLLIN, 0},
                                   {helped ? helper->printed : -1, POLLIN, 0}};
        double asleep = clock_seconds();
        poll(watched, COUNT_OF(watched), 100);
        now = clock_seconds();
        x->deadline += now - asleep > 1 ? now - asleep : 0; /* the program was suspended, as by Ctrl-Z */
        progress_tick();
        bool alive = listen_to(x, asked);
        if (helped && (!listen_to(x, helper) || x->runner_lost) && !interrupted)
            explain_death(x, helper);
        if (!alive && !x->done && !interrupted)
            explain_death(x, asked);
    }
}

static answer ask_process(workers *w, worker_process *asked, question q, const int *descriptor,
                          double timeout, bool showing)
{
    exchange_state x = {.workers = w, .question = q, .asked = asked, .showing = showing};
    worker_process *helper = q.kind->to == FOR_PAIR && !descriptor ? &w->runner : NULL;
    channel_send(&asked->channel,
                 (outgoing){MESSAGE_REQUEST, q.kind->asked, q.request, q.kind->name, descriptor});
    x.deadline = clock_seconds() + timeout;
    await_answer(&x, helper);
    divert_interrupt(0);
    if (!x.done && (interrupted || x.answer.kind == ANSWERED)) {
        x.answer.kind = interrupted ? INTERRUPTED : TIMED_OUT;
        x.answer.status =
            interrupted ? interruption() : failure(LKS_ERROR_FAILED, "did not finish in %g s", timeout);
    }
    if (x.runner_lost && x.answer.kind == ANSWERED) /* only an interrupt leaves that unexplained */
        x.answer.kind = INTERRUPTED, x.answer.status = interruption();
    if (helper && (!x.done || x.answer.kind == REFUSED))
        worker_stop(helper, 0);
    if (!x.done || (helper && x.answer.kind == REFUSED))
        worker_stop(asked, 0);
    if (x.done && !x.runner_lost && x.answer.kind != ANSWERED && x.answer.kind != REFUSED && q.reply)
        record_clear(q.kind->answered, q.reply); /* the runner died as the judge answered */
    return x.answer;
}

void answer_free(answer *a)
{
    finding_clear(&a->hint);
    finding_free(a->convicted);
    free(a->stray);
    free(a->last_words);
    texts_free(&a->notes);
}

/* A judge and its runner take turns, so threads of one that spun while they waited would starve the other. */
static lks_status start(workers *w, addressee which)
{
    if (process_for(w, which)->process)
        return success();
    text_list defaults = {0};
    if (which == FOR_JUDGE || !w->timed)
        texts_add(&defaults, "OMP_WAIT_POLICY=passive");
    if (w->threads)
        texts_addf(&defaults, "OMP_NUM_THREADS=%d", w->threads);

    w->loaded[which] = 0;
    w->paired = false;
    lks_status status =
        worker_start(process_for(w, which), which == FOR_RUNNER ? w->wrapper : NULL, &defaults);
    texts_free(&defaults);
    return status;
}

lks_status workers_ready(workers *w, addressee which)
{
    TRY(start(w, which));
    while (w->plugins && w->loaded[which] < w->plugins->count) {
        const plugin_file *plugin = &w->plugins->at[w->loaded[which]++];
        answer a =
            ask_process(w, process_for(w, which), QUESTION(load, plugin, NULL), NULL, w->load_timeout, true);
        answer_free(&a);
        if (a.kind == DIED || a.kind == TIMED_OUT)
            return bad_input("while it was being loaded, %.200s %.200s", plugin->word, a.status.message);
        TRY(a.status);
    }
    return success();
}

static lks_status ready_pair(workers *w)
{
    TRY(start(w, FOR_JUDGE));
    TRY(workers_ready(w, FOR_RUNNER));
    TRY(workers_ready(w, FOR_JUDGE));
    int ends[2];
    if (w->paired)
        return success();
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return failure(LKS_ERROR_UNAVAILABLE, "can't start a worker: too many files are open");
    lks_status status = success();
    for (addressee which = FOR_JUDGE; which <= FOR_RUNNER; which++) {
        answer a = ask_process(w, process_for(w, which), QUESTION(pair, &(nothing){0}, NULL), &ends[which],
                               w->load_timeout, true);
        close(ends[which]);
        answer_free(&a);
        if (a.kind != ANSWERED && !status.code)
            status = failure(LKS_ERROR_UNAVAILABLE, "as it started, a worker %.300s", a.status.message);
    }
    w->paired = !status.code;
    return status;
}

answer workers_ask(workers *w, question q, double timeout, bool showing)
{
    addressee to = q.kind->to;
    lks_status status = to == FOR_PAIR ? ready_pair(w) : workers_ready(w, to);
    if (status.code)
        return (answer){.kind = interrupted ? INTERRUPTED : REFUSED,
                        .status = interrupted ? interruption() : status};
    return ask_process(w, process_for(w, to), q, NULL, timeout, showing);
}

lks_status workers_query(workers *w, const char *what, question q, double timeout)
{
    answer a = workers_ask(w, q, timeout, true);
    progress_end();
    answer_free(&a);
    return a.kind == DIED || a.kind == TIMED_OUT ? failure(a.status.code, "%s %.300s", what, a.status.message)
                                                 : a.status;
}

lks_status workers_hand_over(workers *w, question q, int descriptor)
{
    TRY(workers_ready(w, FOR_RUNNER));
    answer a = ask_process(w, &w->runner, q, &descriptor, w->load_timeout, true);
    answer_free(&a);
    return a.status;
}

int retire_runner(workers *w, double patience)
{
    int status = worker_stop(&w->runner, interrupted ? 0 : patience);
    return status >= 0 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void retire_judge(workers *w)
{
    worker_stop(&w->judge, interrupted ? 0 : USUAL_PATIENCE);
}

void workers_close(workers *w)
{
    retire_runner(w, USUAL_PATIENCE);
    retire_judge(w);
    free(w->runner.transcript);
    w->runner.transcript = NULL;
}
