/* Three threads pass numbered parts along, through a bounded ring: reading, computing and saving. */
#ifndef COMPARE_WORKER_RUN_RING_H
#define COMPARE_WORKER_RUN_RING_H

#include "compare/records/requests.h"

#include <pthread.h>

typedef enum { STATION_READ, STATION_COMPUTE, STATION_SAVE, STATIONS } station;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t moved;
    int slots;
    int64_t finished[STATIONS]; /* parts that have left each station */
    int64_t parts;              /* INT64_MAX until the reader has found the end */
    lks_status status;          /* the first failure, which stops all three */
    double began, waited[STATIONS];
    bool traced;
    thread_spans spans; /* if traced: each piece of work and each wait, for the caller to take over */
} ring;

void ring_open(ring *r, int slots, bool traced);
void ring_close(ring *r);
/* Has the station before this one passed the part on? The reader follows the saver, a lap behind. */
bool ring_ready(ring *r, station at, int64_t part);
/* Waits for that. False if there is no such part, or something has failed. */
bool ring_await(ring *r, station at, int64_t part);
/* The station is done with its next part, which it began at that time; or it has failed. */
void ring_pass(ring *r, station at, double since, lks_status status);
void ring_end(ring *r, int64_t parts);

#endif
