/* A lane is a queue with buffers and a plan of its own. Lanes share nothing, so their work overlaps. */
#ifndef COMPARE_WORKER_DEVICE_LANE_H
#define COMPARE_WORKER_DEVICE_LANE_H

#include "common/device.h"
#include "common/queues.h"
#include "compare/worker/model/model.h"

enum { MOST_LANES = 16 };

typedef struct {
    lks_problem problem;
    const queues *queues;
    queue *queue;
    int device;
    bool set_up;
    bool recording; /* a graph, which the per-thread default stream can't join */
} lane;

/* Host memory for some of a problem's buffers, in the types that its variant stores. The rest are NULL. */
typedef struct {
    void *at[MAX_BUFFERS];
    const device *owner;
} host_buffers;

/* With constant inputs, set-up waits for lane_set_up. On failure too, the caller closes it. */
lks_status lane_open(lane *l, const lks_problem *p, int ordinal);
/* Unless it is set up. Its constants have been uploaded. */
lks_status lane_set_up(lane *l);
void lane_close(lane *l);
/* These only queue the work. */
lks_status lane_upload(lane *l, const host_buffers *in);
lks_status lane_launch(lane *l);
lks_status lane_download(lane *l, const host_buffers *out);
lks_status lane_submit(lane *l, const host_buffers *in, const host_buffers *out);
lks_status lane_wait(lane *l);

size_t stored_bytes(const lks_problem *p, int buffer);
/* Pinned for the variant's device, if it has one and that is wanted. */
host_buffers host_buffers_for(const lks_problem *p, bool pinned);
lks_status host_buffers_add(host_buffers *c, int buffer, size_t bytes);
void host_buffers_free(host_buffers *c);
/* Over the parcel's memory, which it does not own. */
array host_buffers_view(const host_buffers *c, const lks_problem *p, int buffer);

#endif
