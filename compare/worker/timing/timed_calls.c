#include "compare/worker/timing/timed_calls.h"

#include "common/random.h"
#include "common/system.h"

/* Keeping a call costs a copy of its outputs, so large ones are kept less often. */
enum { SMALL_OUTPUT_BYTES = 1 << 20 };
enum { OTHER_FASTEST = 2 };
/* A call that beats the fastest by less than this is not worth the copy. */
static const double new_record = 0.98;

kept_call kept_calls[MOST_KEPT_CALLS];
static array_set unchanged_inputs;

array_set kept_inputs_of(const kept_call *k)
{
    array_set all = k->inputs;
    for (int i = 0; i < MAX_BUFFERS; i++)
        all.at[i] = all.at[i].data ? all.at[i] : unchanged_inputs.at[i];
    return all;
}

static void forget(kept_call *k)
{
    array_set_free(&k->inputs);
    array_set_free(&k->outputs);
    k->draw = 0;
}

void forget_kept_calls(void)
{
    for (int i = 0; i < MOST_KEPT_CALLS; i++)
        forget(&kept_calls[i]);
    array_set_free(&unchanged_inputs);
}

lks_status timed_open(timed_calls *c, variant_buffers *vb, const array_set *base, const timing_order *order)
{
    *c = (timed_calls){.buffers = vb, .warm_cache = order->warm};
    forget_kept_calls();
    fresh_open(&c->fresh, &vb->problem, base, order);
    EACH_BUFFER (i, &vb->problem) {
        const placed_buffer *s = &vb->slots[i];
        if (is_varied(c->fresh.ways[i]) && s->rows > 1)
            TRY(vb->device->map(s->width * s->rows, &c->dense[i]));
        if (c->fresh.ways[i] != FRESH_ALTERED || !vb->device->queued)
            continue;
        TRY(vb->device->map(s->width * s->rows, &c->bases[i]));
        vb->device->copy(flat_copy(c->bases[i].base, s->source, s->width * s->rows));
    }
    return buffers_keep(vb);
}

void timed_close(timed_calls *c)
{
    for (int i = 0; i < MAX_BUFFERS; i++) {
        if (c->bases[i].base)
            c->buffers->device->unmap(c->bases[i]);
        if (c->dense[i].base)
            c->buffers->device->unmap(c->dense[i]);
    }
    fresh_close(&c->fresh);
    *c = (timed_calls){0};
}

static void vary(const timed_calls *c, int buffer, int64_t draw)
{
    const placed_buffer *s = &c->buffers->slots[buffer];
    variation v = fresh_variation(&c->fresh, buffer, draw);
    const void *base = c->bases[buffer].base ? c->bases[buffer].base : s->source;
    char *dense = c->dense[buffer].base;
    c->buffers->device->vary(&v, dense ? dense : s->data, v.kind == VARY_DRAW ? NULL : base);
    if (dense)
        c->buffers->device->copy(buffers_upload(s, dense));
}

lks_status timed_refresh(timed_calls *c)
{
    variant_buffers *vb = c->buffers;
    TRY(fresh_next(&c->fresh));
    buffers_restore(vb);
    EACH_BUFFER (i, &vb->problem) {
        const placed_buffer *s = &vb->slots[i];
        const lks_buffer *b = &vb->problem.buffers[i];
        if (is_varied(c->fresh.ways[i]))
            vary(c, i, c->fresh.draw);
        else if (c->fresh.ways[i] == FRESH_GENERATED)
            vb->device->copy(buffers_upload(s, c->fresh.generated.at[i].data));
        else if (is_written(b) && !is_loaded(b) && s->rows == 1)
            vb->device->fill(s->data, poison_byte(1), s->width);
    }
    return success();
}

lks_status timed_prepare(timed_calls *c)
{
    variant_buffers *vb = c->buffers;
    device_region regions[MAX_BUFFERS];
    TRY(timed_refresh(c));
    EACH_BUFFER (i, &vb->problem)
        regions[i] = (device_region){vb->slots[i].data, buffers_span(&vb->slots[i])};
    if (!c->warm_cache)
        vb->device->evict(regions, vb->problem.buffer_count);
    return success();
}

static lks_status keep(timed_calls *c, kept_call *k)
{
    forget(k);
    k->draw = c->fresh.draw;
    EACH_BUFFER (i, &c->buffers->problem)
        if (c->fresh.ways[i] == FRESH_GENERATED)
            TRY(array_convert(&c->fresh.generated.at[i], c->buffers->problem.buffers[i].type,
                              &k->inputs.at[i]));
    return buffers_fetch(c->buffers, &k->outputs);
}

/* If the fastest call did the whole work, no call gained by skipping it. The others are reservoir samples. */
lks_status timed_record(timed_calls *c, double seconds)
{
    c->count++;
    if (!kept_calls->draw || seconds < new_record * kept_calls->seconds) {
        kept_calls->seconds = seconds;
        TRY(keep(c, kept_calls));
    }
    int wanted = array_set_bytes(&kept_calls->outputs) <= SMALL_OUTPUT_BYTES ? MOST_KEPT_CALLS : 2;
    for (int i = 1; i < wanted; i++)
        if (!(c->two_clocks && i == OTHER_FASTEST) && random_bits(clock_nanoseconds(), i) % c->count == 0)
            TRY(keep(c, &kept_calls[i]));
    return success();
}

static void swap_fastest(void)
{
    kept_call other = kept_calls[OTHER_FASTEST];
    kept_calls[OTHER_FASTEST] = *kept_calls;
    *kept_calls = other;
}

void timed_change_clock(timed_calls *c)
{
    c->two_clocks = true;
    forget(&kept_calls[OTHER_FASTEST]);
    swap_fastest();
}

/* They are made again, since the variant may have overwritten those that it was given. */
static lks_status recover_input(timed_calls *c, int buffer, kept_call *k)
{
    variant_buffers *vb = c->buffers;
    const lks_buffer *b = &vb->problem.buffers[buffer];
    array stored;
    TRY(array_create(&stored, vb->slots[buffer].type, b->shape));
    vary(c, buffer, k->draw);
    vb->device->copy(buffers_download(&vb->slots[buffer], stored.data));
    lks_status status = buffers_wait(vb);
    if (!status.code)
        status = array_convert(&stored, b->type, &k->inputs.at[buffer]);
    array_free(&stored);
    return status;
}

lks_status timed_finish(timed_calls *c, array_set *base)
{
    if (c->two_clocks && kept_calls[OTHER_FASTEST].seconds < kept_calls->seconds)
        swap_fastest();
    for (kept_call *k = kept_calls; k < kept_calls + MOST_KEPT_CALLS && k->draw; k++)
        EACH_BUFFER (i, &c->buffers->problem)
            if (is_varied(c->fresh.ways[i]))
                TRY(recover_input(c, i, k));
    unchanged_inputs = *base;
    *base = (array_set){0};
    return success();
}
