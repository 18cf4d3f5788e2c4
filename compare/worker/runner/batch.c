#include "compare/worker/runner/batch.h"

#include <stdlib.h>
#include <string.h>

void batch_open(batch *b, const lks_problem *p, int items, int depth)
{
    *b = (batch){
        .problem = p, .items = items, .kinds = kinds_at_depth(depth), .out = zeroed(items, sizeof *b->out)};
}

static void unplace(batch *b)
{
    if (b->outputs)
        b->out->owner->unpin(b->outputs);
    b->outputs = NULL;
    b->placed = false;
    for (int kind = 0; kind < b->kinds; kind++)
        host_buffers_free(&b->in[kind]);
}

void batch_close(batch *b)
{
    unplace(b);
    for (int kind = 0; kind < b->kinds; kind++) {

        array_set_free(&b->inputs[kind]);
        array_set_free(&b->shown[kind]);
    }

    free(b->out);
}

static lks_status place_input(batch *b, int kind, int buffer)
{
    const lks_problem *p = b->problem;
    array stored;
    TRY(host_buffers_add(&b->in[kind], buffer, stored_bytes(p, buffer)));
    TRY(array_convert(&b->inputs[kind].at[buffer], stored_type(p->variant, &p->buffers[buffer]), &stored));
    memcpy(b->in[kind].at[buffer], stored.data, array_bytes(&stored));
    array_free(&stored);
    return success();
}

static size_t room_for(const lks_problem *p, int buffer)
{
    return is_written(&p->buffers[buffer])
               ? (stored_bytes(p, buffer) + PROMISED_ALIGNMENT - 1) / PROMISED_ALIGNMENT * PROMISED_ALIGNMENT
               : 0;
}

lks_status batch_place(batch *b, bool pinned)
{
    const lks_problem *p = b->problem;
    const host_buffers empty = host_buffers_for(p, pinned);
    size_t bytes = 0;
    if (b->placed && b->pinned == pinned)
        return success();
    unplace(b);
    for (int kind = 0; kind < b->kinds; kind++) {
        b->in[kind] = empty;
        EACH_BUFFER (i, p)
            if (is_loaded(&p->buffers[i]) && !p->buffers[i].unread)
                TRY(place_input(b, kind, i));
    }
    EACH_BUFFER (i, p)
        bytes += room_for(p, i) * b->items;
    void *memory = NULL;
    TRY(empty.owner->pin(bytes, &memory));
    char *next = b->outputs = memory;
    for (int item = 0; item < b->items; item++) {
        b->out[item] = empty;
        EACH_BUFFER (i, p) {
            b->out[item].at[i] = room_for(p, i) ? next : NULL;
            next += room_for(p, i);
        }
    }
    b->placed = true;
    b->pinned = pinned;
    return success();
}

void batch_poison(batch *b)
{
    for (int item = 0; item < b->items; item++)
        EACH_BUFFER (i, b->problem)
            if (b->out[item].at[i])
                memset(b->out[item].at[i], poison_byte(0), stored_bytes(b->problem, i));
}

lks_status batch_show(batch *b, int item, const array_set **outputs)
{
    array_set view = {0}, *shown = &b->shown[item % b->kinds];
    EACH_BUFFER (i, b->problem)
        view.at[i] = host_buffers_view(&b->out[item], b->problem, i);
    *outputs = array_sets_identical(&view, shown) ? NULL : shown;
    if (*outputs)
        array_set_free(shown);
    EACH_BUFFER (i, b->problem)
        if (*outputs && view.at[i].data)
            TRY(array_convert(&view.at[i], view.at[i].type, &shown->at[i]));
    return success();
}
