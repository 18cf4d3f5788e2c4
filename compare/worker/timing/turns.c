#include "compare/worker/timing/turns.h"

#include "common/samples.h"
#include "common/system.h"

#include <math.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FEWEST_PAIRS = 7, USUAL_PAIRS = 41, MOST_PAIRS = 2001, PAIRS_A_LOOK = 20 };
static const double budget_seconds = 1.5;
/* The deviations of the median ratio at which to stop: a sixth of diff's thresholds. */
static const double enough_on_the_wall = 0.005, enough_gated = 0.0008;

static int rival = -1;
static bool leading;

typedef struct {
    turn_way way;
    int core;
} greeting;

void turns_connect(int socket, bool leads)
{
    if (rival >= 0)
        close(rival);
    rival = socket;
    leading = leads;
}

bool has_rival(void)
{
    return rival >= 0;
}

static bool tell(const void *what, size_t bytes)
{
    return send(rival, what, bytes, MSG_NOSIGNAL) == (ssize_t)bytes;
}

static bool hear(void *what, size_t bytes)
{
    return recv(rival, what, bytes, MSG_WAITALL) == (ssize_t)bytes;
}

static lks_status take_sample(const turn_taker *own, const greeting *agreed, timing *t)
{
    double seconds = 0;
    TRY(own->take(own->context, agreed->way, &seconds));
    LIST_ADD(t->samples, seconds);
    return success();
}

/* Sorting the ratios cools the caches for the leader's next call alone, so it is seldom done. */
static bool is_settled(const real_list *ratios, double enough, double spent)
{
    if (ratios->count < FEWEST_PAIRS)
        return false;
    return ratios->count == MOST_PAIRS || spent > budget_seconds ||
           (ratios->count >= USUAL_PAIRS && ratios->count % PAIRS_A_LOOK == 1 &&
            median_deviation(ratios->at, ratios->count) < enough);
}

/* Each message is a sample, and so passes the turn; 0 ends them. */
static lks_status lead(const turn_taker *own, const greeting *agreed, timing *t)
{
    real_list ratios = {0};
    lks_status status = success();
    double start = clock_seconds(), theirs = 0;
    while (!is_settled(&ratios, agreed->way == TURN_GATED ? enough_gated : enough_on_the_wall,
                       clock_seconds() - start) &&
           !(status = take_sample(own, agreed, t)).code &&
           tell(&t->samples.at[ratios.count], sizeof theirs) && hear(&theirs, sizeof theirs)) {
        double ratio = log(theirs / t->samples.at[ratios.count]);
        LIST_ADD(ratios, ratio);
    }
    t->samples.count = ratios.count;
    tell(&(double){0}, sizeof theirs);
    free(ratios.at);
    return status;
}

static lks_status follow(const turn_taker *own, const greeting *agreed, timing *t)
{
    for (double theirs = 0; hear(&theirs, sizeof theirs) && theirs > 0;) {
        TRY(take_sample(own, agreed, t));
        tell(&t->samples.at[t->samples.count - 1], sizeof theirs);
    }
    return success();
}

/* One core may be steadily slower than another, so two lone threads share the leader's. */
lks_status take_turns(const turn_taker *own, timing *t)
{
    greeting agreed = {own->way, sched_getcpu()}, theirs;
    if (!tell(&agreed, sizeof agreed) || !hear(&theirs, sizeof theirs))
        return success();
    agreed = (greeting){agreed.way == theirs.way ? agreed.way : TURN_ON_THE_WALL,
                        leading ? agreed.core : theirs.core};
    cpu_set_t allowed, one;
    CPU_ZERO(&one);
    CPU_SET(agreed.core, &one);
    bool pinned = agreed.way == TURN_LESS_WAITING && sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                  sched_setaffinity(0, sizeof one, &one) == 0;
    lks_status status = (leading ? lead : follow)(own, &agreed, t);
    if (pinned)
        sched_setaffinity(0, sizeof allowed, &allowed);
    t->in_turns = t->samples.count;
    t->seconds = t->wall_seconds = t->samples.count ? quantile(t->samples.at, t->samples.count, 0.5) : 0;
    t->stopwatch = agreed.way == TURN_GATED ? TIMED_GATED : t->host ? TIMED_ON_HOST : TIMED_UNGATED;
    return status;
}
