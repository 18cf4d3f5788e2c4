/* The events of one phase of a trace record, in order and linked to their causes. The engine's own are left
 * out. Times are nanoseconds from the phase's start. */
#ifndef COMPARE_PROGRAM_TRACE_TIMELINE_H
#define COMPARE_PROGRAM_TRACE_TIMELINE_H

#include "compare/records/json.h"

typedef enum {
    EVENT_STAGE,
    EVENT_API,
    EVENT_LOADING,
    EVENT_OVERHEAD,
    EVENT_MEMORY,
    EVENT_KERNEL,
    EVENT_COPY,
    EVENT_FILL
} event_kind;

typedef struct event {
    event_kind kind;
    const char *name;
    const json_t *fields;
    int64_t start, end, id, thread, stream;
    /* The innermost stage that it began in; for work on the device, that it was queued in. */
    const struct event *stage;
    int depth;                  /* the number of stages around it */
    const struct event *cause;  /* of work on the device: the API call that queued it */
    const struct event *queued; /* of an API call: the last work that it queued */
} event;

/* A stretch in which the device was never idle. */
typedef struct {
    int64_t start, end, busy_before;
    const event *first, *last;
} stretch;

typedef struct {
    event *events;
    stretch *stretches;
    size_t count, stretch_count;
    event phase;      /* on the trace's clock, and the calling thread */
    int64_t stream;   /* the one that the variant was given */
    int64_t returned; /* when its callback returned */
    int64_t joined;   /* when its stream was free again; INT64_MAX if that is unknown */
    int64_t end;      /* when its work was done too */
} timeline;

#define EACH_EVENT(e, t) for (const event *e = (t)->events; e < (t)->events + (t)->count; e++) /* NOLINT */

/* False, and an empty timeline, if the trace has no such phase. The trace must outlive it. */
bool timeline_open(timeline *t, const json_t *trace, const char *phase);
void timeline_close(timeline *t);
/* How long the device was busy between two times. */
int64_t busy_within(const timeline *t, int64_t from, int64_t to);
/* A new string: "outer/inner", or "" for no stage. */
char *stage_path(const event *stage);

static inline bool is_device_work(const event *e)
{
    return e->kind >= EVENT_KERNEL;
}

static inline int64_t length_of(const event *e)
{
    return e->end - e->start;
}

static inline int64_t overlap_of(const event *e, int64_t from, int64_t to)
{
    return GREATER(LESSER(e->end, to) - GREATER(e->start, from), 0);
}

static inline double in_seconds(int64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

#endif
