#include "compare/worker/runner/batch.h"

#include <stdlib.h>
#include <string.h>

void batch_open(batch *b, const lks_problem *p, int items, int depth)
{
    *b = (batch){.problem = p,
                 .items = items,
                 .kinds = kinds_at_depth(depth),
                 .in = zeroed(items, sizeof *b->in),
                 .out = zeroed(items, sizeof *b->out)};
}

static void unplace(batch *b)
{
    if (b->memory)
        b->out->owner->unpin(b->memory);
    b->memory = NULL;
    b->placed = false;
}

void batch_close(batch *b)
{
    unplace(b);
    for (int kind = 0; kind < b->kinds; kind++) {
        array_set_free(&b->inputs[kind]);
        array_set_free(&b->stored[kind]);
        array_set_free(&b->shown[kind]);
    }
    fresh_close(&b->fresh);
    forget_kept_calls();
    free(b->in);
    free(b->out);
}

static bool is_uploaded(const lks_buffer *b)
{
    return is_loaded(b) && !b->unread && !b->constant;
}

static size_t room_for(const lks_problem *p, int buffer)
{
    return (stored_bytes(p, buffer) + PROMISED_ALIGNMENT - 1) / PROMISED_ALIGNMENT * PROMISED_ALIGNMENT;
}

static char *deal_out(const lks_problem *p, bool (*which)(const lks_buffer *), char *next, host_buffers *to)
{
    EACH_BUFFER (i, p)
        if (which(&p->buffers[i])) {
            to->at[i] = next;
            next += room_for(p, i);
        }
    return next;
}

lks_status batch_place(batch *b, bool pinned)
{
    const lks_problem *p = b->problem;
    const host_buffers empty = host_buffers_for(p, pinned);
    size_t bytes = 0;
    if (b->placed && b->pinned == pinned)
        return success();
    unplace(b);
    EACH_BUFFER (i, p) {
        bytes += room_for(p, i) * b->items * (is_uploaded(&p->buffers[i]) + is_written(&p->buffers[i]));
        for (int kind = 0; kind < b->kinds; kind++)
            if (b->inputs[kind].at[i].data && !b->stored[kind].at[i].data)
                TRY(array_convert(&b->inputs[kind].at[i], stored_type(p->variant, &p->buffers[i]),
                                  &b->stored[kind].at[i]));
    }
    void *memory = NULL;
    TRY(empty.owner->pin(bytes, &memory));
    char *next = b->memory = memory;
    for (int item = 0; item < b->items; item++) {
        b->in[item] = b->out[item] = empty;
        next = deal_out(p, is_written, deal_out(p, is_uploaded, next, &b->in[item]), &b->out[item]);
    }
    b->placed = true;
    b->pinned = pinned;
    return success();
}

static void fill_input(batch *b, int item, int buffer, bool fresh)
{
    const array *base = &b->stored[fresh ? 0 : item % b->kinds].at[buffer];
    fresh_way way = fresh ? b->fresh.ways[buffer] : FRESH_NEVER;
    if (is_varied(way)) {
        variation v = fresh_variation(&b->fresh, buffer, b->fresh.draw);
        host_device()->vary(&v, b->in[item].at[buffer], base->data);
    } else {
        memcpy(b->in[item].at[buffer], (way == FRESH_GENERATED ? &b->fresh.generated.at[buffer] : base)->data,
               array_bytes(base));
    }
}

lks_status batch_fill(batch *b, const push_order *order)
{
    if (order->fresh && (!b->fresh.problem || b->fresh.seed != (uint64_t)order->inputs.seed)) {
        fresh_close(&b->fresh);
        fresh_open(&b->fresh, b->problem, b->inputs, &order->inputs);
    }
    for (int item = 0; item < b->items; item++) {
        if (order->fresh)
            TRY(fresh_next(&b->fresh));
        EACH_BUFFER (i, b->problem) {
            if (b->in[item].at[i])
                fill_input(b, item, i, order->fresh);
            if (b->out[item].at[i])
                memset(b->out[item].at[i], poison_byte(0), stored_bytes(b->problem, i));
        }
    }
    return success();
}

host_buffers batch_constants(const batch *b)
{
    host_buffers constants = {0};
    EACH_BUFFER (i, b->problem)
        constants.at[i] = b->problem->buffers[i].constant ? b->stored->at[i].data : NULL;
    return constants;
}

lks_status batch_show(batch *b, int item, const array_set **outputs)
{
    array_set view = {0}, *shown = &b->shown[item % b->kinds];
    EACH_BUFFER (i, b->problem)
        view.at[i] = host_buffers_view(&b->out[item], b->problem, i);
    *outputs = array_sets_identical(&view, shown) ? NULL : shown;
    if (!*outputs)
        return success();
    array_set_free(shown);
    return array_set_copy(&view, shown);
}

lks_status batch_keep(const batch *b, int item)
{
    forget_kept_calls();
    kept_calls->draw = 1 + item;
    EACH_BUFFER (i, b->problem) {
        array in = host_buffers_view(&b->in[item], b->problem, i),
              out = host_buffers_view(&b->out[item], b->problem, i);
        if (b->inputs->at[i].data)
            TRY(array_convert(in.data ? &in : &b->inputs->at[i], b->problem->buffers[i].type,
                              &kept_calls->inputs.at[i]));
        if (out.data)
            TRY(array_convert(&out, out.type, &kept_calls->outputs.at[i]));
    }
    return success();
}
