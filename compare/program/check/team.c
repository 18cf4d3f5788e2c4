#include "compare/program/check/team.h"

#include "common/system.h"

#include <pthread.h>

enum { LEADER = 0, REACH_FOR_EACH = 3 };

typedef struct {
    job job; /* a copy, since the leader adds to its own */
    check_question question;
    int seat;
    enum { WAITING, BEGUN, DONE } state;
    checked_problem checked;
} offer;

struct team {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int assistants;
    bool dismissed;
    LIST_OF(offer *) offers; /* in the job's order; NULL once collected */
    /* The leader's own: */
    text_set problems;
    integer_list seats; /* for each of those */
};

team *team_new(void)
{
    team *t = zeroed(1, sizeof *t);
    pthread_mutex_init(&t->lock, NULL);
    pthread_cond_init(&t->changed, NULL);
    return t;
}

void team_free(team *t)
{
    pthread_mutex_destroy(&t->lock);
    pthread_cond_destroy(&t->changed);
    set_free(&t->problems);
    free(t->seats.at);
    free(t->offers.at);
    free(t);
}

static checked_problem check_in_lane(const job *j, check_question q)
{
    checked_problem done;
    double start = clock_seconds() - j->workers->compiling_seconds;
    done.status = ask_check(j, q, &done.reply);
    done.seconds = clock_seconds() - j->workers->compiling_seconds - start;
    return done;
}

/* Nothing is begun behind a problem that ran out of time, since the leader will pass over what is larger. */
static offer *next_offer(const team *t, int seat)
{
    EACH (o, t->offers) {
        if (*o && (*o)->state == DONE && (*o)->checked.seconds >= (*o)->job.session->settings.timeout)
            break;
        if (*o && (*o)->seat == seat && (*o)->state == WAITING)
            return *o;
    }
    return NULL;
}

void team_assist(team *t, workers *w)
{
    const char *last_job = NULL;
    pthread_mutex_lock(&t->lock);
    for (int seat = ++t->assistants; !t->dismissed;) {
        offer *o = next_offer(t, seat);
        if (!o) {
            pthread_cond_wait(&t->changed, &t->lock);
            continue;
        }
        o->state = BEGUN;
        pthread_mutex_unlock(&t->lock);
        if (o->job.name != last_job)
            retire_runner(w, USUAL_PATIENCE);
        last_job = o->job.name;
        o->job.workers = w;
        checked_problem checked = check_in_lane(&o->job, o->question);
        pthread_mutex_lock(&t->lock);
        o->checked = checked;
        o->state = DONE;
        pthread_cond_broadcast(&t->changed);
    }
    pthread_mutex_unlock(&t->lock);
}

void team_dismiss(team *t)
{
    pthread_mutex_lock(&t->lock);
    t->dismissed = true;
    pthread_cond_broadcast(&t->changed);
    pthread_mutex_unlock(&t->lock);
}

static int count_assistants(team *t)
{
    pthread_mutex_lock(&t->lock);
    int count = t->assistants;
    pthread_mutex_unlock(&t->lock);
    return count;
}

int team_reach(team *t)
{
    int assistants = count_assistants(t);
    return assistants ? REACH_FOR_EACH * (assistants + 1) : 0;
}

/* New problems are dealt in turn, among that many lanes. */
static int seat_for(team *t, const named_values *params, int lanes)
{
    char *key = values_text(params, NULL);
    int place = set_add(&t->problems, key);
    free(key);
    if (place == t->seats.count)
        LIST_ADD(t->seats, place % lanes);
    return (int)t->seats.at[place];
}

void team_offer(team *t, const job *j, check_question q)
{
    offer made = {*j, q, seat_for(t, q.params, count_assistants(t) + 1), WAITING, {.seconds = 0}};
    if (made.seat == LEADER)
        return;
    pthread_mutex_lock(&t->lock);
    LIST_ADD(t->offers, BOXED(made));
    pthread_cond_broadcast(&t->changed);
    pthread_mutex_unlock(&t->lock);
}

/* With the lock held. */
static void discard(team *t, offer **o)
{
    while (*o && (*o)->state == BEGUN)
        pthread_cond_wait(&t->changed, &t->lock);
    if (*o)
        check_reply_clear(&(*o)->checked.reply);
    free(*o);
    *o = NULL;
}

/* With the lock held. The leader has passed over the offers before it. */
static checked_problem collect(team *t, offer **wanted)
{
    for (offer **o = t->offers.at; o < wanted; o++)
        discard(t, o);
    pthread_cond_broadcast(&t->changed);
    while ((*wanted)->state != DONE)
        pthread_cond_wait(&t->changed, &t->lock);
    checked_problem checked = (*wanted)->checked;
    free(*wanted);
    *wanted = NULL;
    return checked;
}

checked_problem team_check(team *t, const job *j, check_question q)
{
    EACH (o, t->offers)
        if (*o && (*o)->question.params == q.params) {
            pthread_mutex_lock(&t->lock);
            checked_problem checked = collect(t, o);
            pthread_mutex_unlock(&t->lock);
            return checked;
        }
    seat_for(t, q.params, 1);
    return check_in_lane(j, q);
}

/* From the last, so that none is begun while an earlier one is awaited. */
void team_withdraw(team *t)
{
    pthread_mutex_lock(&t->lock);
    for (; t->offers.count; t->offers.count--)
        discard(t, &t->offers.at[t->offers.count - 1]);
    pthread_mutex_unlock(&t->lock);
}
