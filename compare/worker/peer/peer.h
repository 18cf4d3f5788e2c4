/* The socket between a judge and its runner. The judge asks, and the runner answers. */
#ifndef COMPARE_WORKER_PEER_PEER_H
#define COMPARE_WORKER_PEER_PEER_H

#include "compare/records/channel.h"
#include "compare/records/requests.h"
#include "compare/worker/device/variant_buffers.h"

/* In place of any earlier one. It takes the descriptor over. */
void peer_connect(int socket);
/* Its socket is -1 while there is no peer. */
channel *peer_channel(void);

/* Sends `inputs` along, unless that is NULL. If the reply brings arrays, they are mapped as the problem's
 * outputs. A refusal is the status. Once the runner has gone, every question fails, and the channel is
 * closed. */
lks_status ask_runner(question q, const array_set *inputs, const lks_problem *p, array_set *outputs);
lks_status ask_runner_for_inputs(question q, const lks_problem *p, array_set *inputs);

static inline bool peer_is_lost(void)
{
    return peer_channel()->socket < 0;
}

#endif
