#include "compare/worker/stream/batch.h"

#include "common/random.h"
#include "compare/worker/causes/from_values.h"
#include "compare/worker/judge/inputs.h"

#include <stdlib.h>
#include <string.h>

lks_status batch_open(batch *b, const lks_problem *p, int items, int depth, const check_options *options)
{
    b->problem = p;
    b->items = items;
    b->kinds = depth % 2 ? 2 : depth % 3 ? 3 : MOST_KINDS;
    b->out = zeroed(items, sizeof *b->out);
    TRY(buffers_open(&b->reference, p, p->of->variants));
    for (int kind = 0; kind < b->kinds; kind++) {
        uint64_t seed = random_bits(options->seed, kind);
        TRY(make_inputs(p, PATTERN_SIGNED, seed, &b->inputs[kind]));
        TRY(judge_open(&b->judges[kind], p, &b->reference, &b->inputs[kind], options, ~seed));
    }
    return success();
}

static void unplace(batch *b)
{
    if (b->outputs)
        b->out->owner->unpin(b->outputs);
    b->outputs = NULL;
    for (int kind = 0; kind < b->kinds; kind++)
        host_buffers_free(&b->in[kind]);
}

void batch_close(batch *b)
{
    unplace(b);
    for (int kind = 0; kind < b->kinds; kind++) {
        judge_close(&b->judges[kind]);
        array_set_free(&b->inputs[kind]);
        array_set_free(&b->passed[kind]);
    }
    buffers_close(&b->reference);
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
    return success();
}

void batch_poison(batch *b)
{
    for (int item = 0; item < b->items; item++)
        EACH_BUFFER (i, b->problem)
            if (b->out[item].at[i])
                memset(b->out[item].at[i], poison_byte(0), stored_bytes(b->problem, i));
}

static lks_status explain(const batch *b, int item, const judgement *verdict)
{
    const char *name = b->problem->buffers[verdict->buffer].name;
    if (verdict->in_sample)
        return failure(LKS_ERROR_FAILED, "item %d: %s differs from the oracle", item, name);
    json_t *finding = finding_of_mismatch(name, &verdict->comparison, &verdict->mismatch),
           *reason = json_finding_reason(finding);
    lks_status status = failure(LKS_ERROR_FAILED, "item %d: %.450s", item, json_string_value(reason));
    json_decref(reason);
    json_decref(finding);
    return status;
}

lks_status batch_check(batch *b)
{
    for (int item = 0; item < b->items; item++) {
        array_set outputs = {0}, *passed = &b->passed[item % b->kinds];
        judgement verdict;
        EACH_BUFFER (i, b->problem)
            outputs.at[i] = host_buffers_view(&b->out[item], b->problem, i);
        if (array_sets_identical(&outputs, passed))
            continue;
        TRY(judge_outputs(&b->judges[item % b->kinds], &outputs, &verdict));
        if (verdict.buffer >= 0)
            return explain(b, item, &verdict);
        if (verdict.zeros_pass)
            return failure(LKS_ERROR_UNAVAILABLE, "vacuous: an output of all zeros would pass");
        EACH_BUFFER (i, b->problem)
            if (outputs.at[i].data && !passed->at[i].data)
                TRY(array_convert(&outputs.at[i], outputs.at[i].type, &passed->at[i]));
    }
    return success();
}
