/* Timing in turns with another runner, a call each, so that whatever else the machine does falls on both. */
#ifndef COMPARE_WORKER_TIMING_TURNS_H
#define COMPARE_WORKER_TIMING_TURNS_H

#include "compare/records/timing.h"

/* Timing now takes turns over this socket, which is taken over. The leader goes first, and says when to
 * stop. */
void turns_connect(int socket, bool leads);
bool has_rival(void);

typedef enum {
    TURN_ON_THE_WALL,
    TURN_GATED,
    TURN_LESS_WAITING /* for a lone thread, whose wait for a core is known exactly and is none of its work */
} turn_way;

typedef struct {
    turn_way way; /* the best that it can do; sides that differ use the wall */
    lks_status (*take)(void *context, turn_way way, double *seconds);
    void *context;
} turn_taker;

/* Sets the samples, their median and the stopwatch. If the rival leaves before they start, there are none. */
lks_status take_turns(const turn_taker *own, timing *t);

#endif
