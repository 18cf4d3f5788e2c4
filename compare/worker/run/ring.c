#include "compare/worker/run/ring.h"

#include "common/system.h"

enum { MOST_SPANS = 100000 };

static const struct {
    const char *thread, *work, *wait;
} stations[] = {[STATION_READ] = {"reader", "read", "wait for a free slot"},
                [STATION_COMPUTE] = {"compute", "upload, compute, download", "wait for the reader"},
                [STATION_SAVE] = {"saver", "save", "wait for a result"}};

void ring_open(ring *r, int slots, bool traced)
{
    *r = (ring){.slots = slots, .parts = INT64_MAX, .began = clock_seconds(), .traced = traced};
    pthread_mutex_init(&r->lock, NULL);
    pthread_cond_init(&r->moved, NULL);
}

void ring_close(ring *r)
{
    pthread_mutex_destroy(&r->lock);
    pthread_cond_destroy(&r->moved);
}

static void add_span(ring *r, station at, const char *name, double since)
{
    if (r->traced && r->spans.count < MOST_SPANS)
        LIST_ADD(r->spans, (thread_span){text_copy(stations[at].thread), text_copy(name), since - r->began,
                                         clock_seconds() - since});
}

static bool has_arrived(const ring *r, station at, int64_t part)
{
    return at == STATION_READ ? part < r->finished[STATION_SAVE] + r->slots : part < r->finished[at - 1];
}

bool ring_ready(ring *r, station at, int64_t part)
{
    pthread_mutex_lock(&r->lock);
    bool ready = has_arrived(r, at, part);
    pthread_mutex_unlock(&r->lock);
    return ready;
}

bool ring_await(ring *r, station at, int64_t part)
{
    double since = clock_seconds();
    bool waited = false;
    pthread_mutex_lock(&r->lock);
    for (; !r->status.code && part < r->parts && !has_arrived(r, at, part); waited = true)
        pthread_cond_wait(&r->moved, &r->lock);
    bool present = !r->status.code && part < r->parts;
    if (waited && present) {
        r->waited[at] += clock_seconds() - since;
        add_span(r, at, stations[at].wait, since);
    }
    pthread_mutex_unlock(&r->lock);
    return present;
}

void ring_pass(ring *r, station at, double since, lks_status status)
{
    pthread_mutex_lock(&r->lock);
    r->status = r->status.code ? r->status : status;
    r->finished[at] += !status.code;
    add_span(r, at, stations[at].work, since);
    pthread_cond_broadcast(&r->moved);
    pthread_mutex_unlock(&r->lock);
}

void ring_end(ring *r, int64_t parts)
{
    pthread_mutex_lock(&r->lock);
    r->parts = parts;
    pthread_cond_broadcast(&r->moved);
    pthread_mutex_unlock(&r->lock);
}
