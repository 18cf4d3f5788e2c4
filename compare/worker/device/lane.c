#include "compare/worker/device/lane.h"

#include <assert.h>

size_t stored_bytes(const lks_problem *p, int buffer)
{
    const lks_buffer *b = &p->buffers[buffer];
    return shape_elements(&b->shape) * dtype_of(stored_type(p->variant, b))->size;
}

lks_status lane_set_up(lane *l)
{
    if (l->set_up)
        return success();
    TRY(lane_wait(l));
    if (l->problem.variant->setup)
        TRY(call_variant(&l->problem, l->problem.variant->setup));
    l->set_up = true;
    return lane_wait(l);
}

lks_status lane_open(lane *l, const lks_problem *p, int ordinal)
{
    *l = (lane){.problem = *p, .queues = p->variant->backend->queues(), .device = ordinal};
    EACH_BUFFER (i, p)
        l->problem.buffers[i].data = NULL;
    EACH_BUFFER (i, p)
        if (p->buffers[i].field_of || p->buffers[i].empty)
            return failure(LKS_ERROR_UNAVAILABLE,
                           "%s is %s, which can be checked and timed but not run or streamed",
                           p->buffers[i].name, p->buffers[i].empty ? "empty" : "a field of a struct");
    TRY(l->queues->select(ordinal));
    TRY(check_device_code(p->variant));
    TRY(l->queues->create(&l->queue));
    l->problem.stream = l->queues->stream(l->queue);
    EACH_BUFFER (i, p)
        TRY(l->queues->allocate(stored_bytes(p, i), &l->problem.buffers[i].data));
    return has_constants(p) ? success() : lane_set_up(l);
}

void lane_close(lane *l)
{
    if (!l->queues || l->queues->select(l->device).code)
        return;
    if (l->set_up && !lane_wait(l).code && l->problem.variant->teardown)
        call_variant(&l->problem, l->problem.variant->teardown);
    EACH_BUFFER (i, &l->problem)
        l->queues->release(l->problem.buffers[i].data);
    if (l->queue)
        l->queues->destroy(l->queue);
    l->queues = NULL;
}

lks_status lane_upload(lane *l, const host_buffers *in)
{
    EACH_BUFFER (i, &l->problem)
        if (in->at[i])
            TRY(l->queues->copy(l->queue, l->problem.buffers[i].data, in->at[i],
                                stored_bytes(&l->problem, i)));
    return success();
}

/* Only a plug-in might use the per-thread default stream, which a lane's own stream does not wait for. */
lks_status lane_launch(lane *l)
{
    bool bridged = l->problem.variant->plugin && !l->recording;
    assert(l->set_up);
    if (bridged)
        TRY(l->queues->follow(NULL, l->queue));
    TRY(call_variant(&l->problem, l->problem.variant->run));
    return bridged ? l->queues->follow(l->queue, NULL) : success();
}

lks_status lane_download(lane *l, const host_buffers *out)
{
    EACH_BUFFER (i, &l->problem)
        if (out->at[i])
            TRY(l->queues->copy(l->queue, out->at[i], l->problem.buffers[i].data,
                                stored_bytes(&l->problem, i)));
    return success();
}

lks_status lane_submit(lane *l, const host_buffers *in, const host_buffers *out)
{
    TRY(lane_upload(l, in));
    TRY(lane_launch(l));
    return lane_download(l, out);
}

lks_status lane_wait(lane *l)
{
    return l->queues->wait(l->queue);
}

host_buffers host_buffers_for(const lks_problem *p, bool pinned)
{
    return (host_buffers){.owner = pinned ? p->variant->backend->device() : host_device()};
}

lks_status host_buffers_add(host_buffers *c, int buffer, size_t bytes)
{
    return c->owner->pin(bytes, &c->at[buffer]);
}

void host_buffers_free(host_buffers *c)
{
    for (int i = 0; i < MAX_BUFFERS; i++)
        if (c->at[i])
            c->owner->unpin(c->at[i]);
    *c = (host_buffers){0};
}

array host_buffers_view(const host_buffers *c, const lks_problem *p, int buffer)
{
    return (array){.type = stored_type(p->variant, &p->buffers[buffer]),
                   .shape = p->buffers[buffer].shape,
                   .data = c->at[buffer]};
}
