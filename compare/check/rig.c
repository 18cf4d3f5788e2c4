#include "compare/check/rig.h"

#include "common/system.h"

#include <string.h>

enum { GUARD_BYTES = 16384 };

const rig *volatile running_rig;

int poison_byte(int which)
{
    return which ? 0x3F : 0xFF;
}

double poison_value(lks_type type, int which)
{
    double bytes[2], value = 0;
    memset(bytes, poison_byte(which), sizeof bytes);
    dtype_load(type, bytes, 1, &value);
    return value;
}

/* An output's guards differ from an input's, or copying one past the end would go unseen. */
int rig_guard_byte(const rig *r, int buffer)
{
    return poison_byte(r->poisoned.guards) ^ (r->problem.buffers[buffer].role == ROLE_INPUT ? 0 : 0x5A);
}

void array_set_free(array_set *set)
{
    for (int i = 0; i < MAX_BUFFERS; i++)
        array_free(&set->at[i]);
}

bool array_sets_identical(const array_set *a, const array_set *b)
{
    for (int i = 0; i < MAX_BUFFERS; i++)
        if ((a->at[i].data || b->at[i].data) && !arrays_identical(&a->at[i], &b->at[i]))
            return false;
    return true;
}

static size_t alignment_of(const rig *r, const rig_slot *s)
{
    int agreed = GREATER(r->problem.of->alignment, r->problem.variant->alignment);
    return GREATER(agreed, dtype_of(s->type)->size);
}

static bool takes_pitch(const rig *r, const lks_buffer *b)
{
    return b->pitched && (!is_guest(r->problem.variant) || r->problem.variant->flags & LKS_TAKES_PITCH);
}

/* Rows keep the alignment that they have when dense, up to 16 bytes, unless the case promises less. Each
 * buffer gets another padding, so that one's pitch won't do for another. */
static void lay_out(const rig *r, int index, bool padded, rig_slot *s)
{
    const lks_buffer *b = &r->problem.buffers[index];
    size_t size = dtype_of(s->type)->size, bytes = shape_elements(&b->shape) * size;
    size_t step = GREATER(LESSER(alignment_of(r, s), 16), (size_t)r->problem.variant->alignment);
    s->rows = 1;
    for (int axis = 0; padded && takes_pitch(r, b) && axis <= b->pitch_axis; axis++)
        s->rows *= b->shape.extent[axis];
    s->width = bytes / s->rows;
    s->pitch = s->width + (s->rows > 1 ? step * (1 + index % 3) : 0);
}

size_t rig_span(const rig_slot *s)
{
    return (s->rows - 1) * s->pitch + s->width;
}

lks_status rig_open(rig *r, const lks_problem *p, const lks_variant *v)
{
    *r = (rig){.problem = *p, .device = v->backend == LKS_CUDA ? cuda_device() : host_device()};
    r->problem.variant = v;
    TRY(r->device->open());
    r->problem.stream = r->device->stream();
    EACH_BUFFER (i, p) {
        rig_slot *s = &r->slots[i];
        s->type = stored_type(v, &p->buffers[i]);
        lay_out(r, i, true, s);
        TRY(r->device->map(rig_span(s) + 2UL * GUARD_BYTES + PROMISED_ALIGNMENT, &s->region));
    }
    return success();
}

lks_status rig_wait(rig *r)
{
    lks_status status = r->device->wait();
    r->faulted = r->faulted || status.code;
    return status;
}

/* A fault on the device explains more than the error code that it made a callback return. */
static lks_status invoke(rig *r, lks_run_fn *callback)
{
    running_rig = r->device->queued ? NULL : r;
    lks_status status = call_variant(&r->problem, callback);
    running_rig = NULL;
    if (status.code)
        TRY(rig_wait(r));
    return status;
}

static lks_status tear_down(rig *r)
{
    bool due = r->set_up && r->problem.variant->teardown && !r->faulted;
    r->set_up = false;
    return due ? invoke(r, r->problem.variant->teardown) : success();
}

lks_status rig_close(rig *r)
{
    lks_status status = tear_down(r);
    EACH_BUFFER (i, &r->problem) {
        rig_slot *s = &r->slots[i];
        if (s->region.base)
            r->device->unmap(s->region);
        if (s->spare.base)
            r->device->unmap(s->spare);
        array_free(&s->converted);
        *s = (rig_slot){0};
    }
    return status;
}

static size_t offset_for(const rig *r, const rig_slot *s, placement where)
{
    size_t alignment = alignment_of(r, s), flush = s->region.bytes - rig_span(s);
    switch (where) {
    case PLACE_OFFSET:
        return GUARD_BYTES + alignment % PROMISED_ALIGNMENT;
    case PLACE_AT_END:
        return flush / alignment * alignment;
    case PLACE_AT_START:
        return 0;
    case PLACE_FLUSH:
        return flush;
    default:
        return GUARD_BYTES;
    }
}

bool rig_can_place(const rig *r, placement where)
{
    bool differs = where != PLACE_PADDED && where != PLACE_OFFSET && where != PLACE_FLUSH;
    EACH_BUFFER (i, &r->problem) {
        rig_slot s = r->slots[i];
        lay_out(r, i, where == PLACE_PADDED, &s);
        placement like = where == PLACE_FLUSH ? PLACE_AT_END : PLACE_GUARDED;
        differs = differs || s.rows > 1 || offset_for(r, &s, where) != offset_for(r, &s, like);
    }
    return differs;
}

lks_status rig_place(rig *r, placement where)
{
    if (r->placed == where)
        return success();
    TRY(tear_down(r));
    r->placed = where;
    EACH_BUFFER (i, &r->problem) {
        rig_slot *s = &r->slots[i];
        lay_out(r, i, where == PLACE_PADDED, s);
        s->data = s->region.base + offset_for(r, s, where);
        r->problem.buffers[i].data = s->data;
        r->problem.buffers[i].pitch = s->rows > 1 ? (int64_t)s->pitch / dtype_of(s->type)->size : 0;
    }
    double start = clock_seconds();
    if (r->problem.variant->setup)
        TRY(invoke(r, r->problem.variant->setup));
    r->set_up = true;
    TRY(rig_wait(r));
    r->setup_seconds = r->setup_seconds > 0 ? r->setup_seconds : clock_seconds() - start;
    return success();
}

device_copy rig_upload(const rig_slot *s, const void *from)
{
    return (device_copy){s->data, from, s->width, s->rows, s->pitch, s->width};
}

device_copy rig_download(const rig_slot *s, void *to)
{
    return (device_copy){to, s->data, s->width, s->rows, s->width, s->pitch};
}

void rig_guards(const rig_slot *s, device_region *before, device_region *after)
{
    size_t ahead = s->data - s->region.base, behind = s->region.bytes - ahead - rig_span(s);
    *before = (device_region){s->data - LESSER(ahead, GUARD_BYTES), LESSER(ahead, GUARD_BYTES)};
    *after = (device_region){s->data + rig_span(s), LESSER(behind, GUARD_BYTES)};
}

/* The first row is filled and then doubled, which leaves the padding alone in few operations. */
static void fill_data(const rig *r, const rig_slot *s, int byte)
{
    r->device->fill(s->data, byte, s->width);
    for (size_t done = 1; done < s->rows; done *= 2)
        r->device->copy((device_copy){s->data + done * s->pitch, s->data, s->width,
                                      LESSER(done, s->rows - done), s->pitch, s->pitch});
}

lks_status rig_load(rig *r, const array_set *inputs, poison poisoned)
{
    r->poisoned = poisoned;
    EACH_BUFFER (i, &r->problem) {
        rig_slot *s = &r->slots[i];
        device_region before, after;
        rig_guards(s, &before, &after);
        r->device->fill(before.base, rig_guard_byte(r, i), before.bytes + (s->rows > 1 ? rig_span(s) : 0));
        r->device->fill(after.base, rig_guard_byte(r, i), after.bytes);
        if (!is_loaded(&r->problem.buffers[i])) {
            fill_data(r, s, poison_byte(poisoned.outputs));
            continue;
        }
        array_free(&s->converted);
        if (inputs->at[i].type != s->type)
            TRY(array_convert(&inputs->at[i], s->type, &s->converted));
        s->source = s->converted.data ? s->converted.data : inputs->at[i].data;
        r->device->copy(rig_upload(s, s->source));
    }
    return rig_wait(r);
}

lks_status rig_launch(rig *r)
{
    return invoke(r, r->problem.variant->run);
}

lks_status rig_call(rig *r)
{
    double start = clock_seconds();
    TRY(rig_launch(r));
    TRY(rig_wait(r));
    r->first_call_seconds = r->first_call_seconds > 0 ? r->first_call_seconds : clock_seconds() - start;
    return success();
}

static lks_status fetch(rig *r, bool from_spare, array_set *outputs)
{
    EACH_BUFFER (i, &r->problem) {
        const rig_slot *s = &r->slots[i];
        if (!is_written(&r->problem.buffers[i]))
            continue;
        TRY(array_create(&outputs->at[i], s->type, r->problem.buffers[i].shape));
        device_copy download = rig_download(s, outputs->at[i].data);
        download.from = from_spare ? s->spare.base : s->data;
        r->device->copy(download);
    }
    return rig_wait(r);
}

lks_status rig_fetch(rig *r, array_set *outputs)
{
    return fetch(r, false, outputs);
}

lks_status rig_compute(rig *r, const array_set *inputs, array_set *outputs)
{
    TRY(rig_place(r, PLACE_GUARDED));
    TRY(rig_load(r, inputs, (poison){1, 1}));
    TRY(rig_call(r));
    return rig_fetch(r, outputs);
}

static bool is_restored(const lks_buffer *b)
{
    return is_loaded(b) && is_written(b);
}

static bool is_data(const lks_buffer *b)
{
    return b->role != ROLE_SCRATCH;
}

static void copy_spares(rig *r, bool (*which)(const lks_buffer *), bool to_spare)
{
    EACH_BUFFER (i, &r->problem) {
        const rig_slot *s = &r->slots[i];
        if (which(&r->problem.buffers[i]))
            r->device->copy(to_spare ? flat_copy(s->spare.base, s->data, rig_span(s))
                                     : flat_copy(s->data, s->spare.base, rig_span(s)));
    }
}

static lks_status map_spares(rig *r, bool (*which)(const lks_buffer *))
{
    EACH_BUFFER (i, &r->problem)
        if (which(&r->problem.buffers[i]) && !r->slots[i].spare.base)
            TRY(r->device->map(r->slots[i].region.bytes, &r->slots[i].spare));
    return success();
}

lks_status rig_keep(rig *r)
{
    TRY(map_spares(r, is_restored));
    copy_spares(r, is_restored, true);
    return rig_wait(r);
}

void rig_restore(rig *r)
{
    copy_spares(r, is_restored, false);
}

/* On a queue, the delay lets everything be queued before anything starts. On the host it comes after the
 * call, and gives a thread that was not joined the time to show itself. */
lks_status rig_call_late(rig *r, array_set *outputs, bool *changed)
{
    const double delay = 1e-3;
    TRY(map_spares(r, r->device->queued ? is_data : is_written));
    if (r->device->queued) {
        copy_spares(r, is_loaded, true);
        EACH_BUFFER (i, &r->problem)
            if (is_loaded(&r->problem.buffers[i]))
                fill_data(r, &r->slots[i], poison_byte(0));
        TRY(rig_wait(r));
        r->device->delay(delay);
        copy_spares(r, is_loaded, false);
        r->device->fork();
    }
    TRY(rig_launch(r));
    r->device->join();
    copy_spares(r, is_written, true);
    if (!r->device->queued)
        r->device->delay(2 * delay);
    TRY(rig_wait(r));
    TRY(fetch(r, true, outputs));
    array_set settled = {0};
    lks_status status = fetch(r, false, &settled);
    *changed = !array_sets_identical(outputs, &settled);
    array_set_free(&settled);
    return status;
}
