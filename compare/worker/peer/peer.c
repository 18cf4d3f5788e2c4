#include "compare/worker/peer/peer.h"

#include "compare/worker/peer/shared_arrays.h"

#include <unistd.h>

static channel peer = {.socket = -1};

void peer_connect(int socket)
{
    channel_close(&peer);
    peer.socket = socket;
}

channel *peer_channel(void)
{
    return &peer;
}

typedef lks_status mapper(int descriptor, const lks_problem *p, array_set *arrays);

static lks_status read_answer(const message *m, question q, const lks_problem *p, mapper *map,
                              array_set *arrays)
{
    if (m->kind == MESSAGE_REFUSAL) {
        refusal refused;
        message_read(m, &refusal_schema, &refused);
        lks_status status = refusal_status(&refused);
        refusal_clear(&refused);
        return status;
    }
    if (q.reply)
        message_read(m, q.kind->answered, q.reply);
    return arrays && m->descriptor >= 0 ? map(m->descriptor, p, arrays) : success();
}

static lks_status ask(question q, const array_set *inputs, const lks_problem *p, mapper *map,
                      array_set *arrays)
{
    int shared = -1;
    if (inputs)
        TRY(share_arrays(inputs, &shared));
    bool sent = channel_send(
        &peer, (outgoing){MESSAGE_REQUEST, q.kind->asked, q.request, q.kind->name, inputs ? &shared : NULL});
    if (inputs)
        close(shared);
    message m = {.descriptor = -1};
    bool answered =
        sent && channel_receive(&peer, &m) && (m.kind == MESSAGE_REPLY || m.kind == MESSAGE_REFUSAL);
    lks_status status = answered ? read_answer(&m, q, p, map, arrays)
                                 : failure(LKS_ERROR_UNAVAILABLE, "the variant's process has gone");
    message_clear(&m);
    if (!answered)
        channel_close(&peer);
    return status;
}

lks_status ask_runner(question q, const array_set *inputs, const lks_problem *p, array_set *outputs)
{
    return ask(q, inputs, p, map_outputs, outputs);
}

lks_status ask_runner_for_inputs(question q, const lks_problem *p, array_set *inputs)
{
    return ask(q, NULL, p, map_inputs, inputs);
}
