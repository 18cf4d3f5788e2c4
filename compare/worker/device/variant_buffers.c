#include "compare/worker/device/variant_buffers.h"

#include "common/random.h"
#include "common/system.h"

#include <string.h>

const variant_buffers *volatile running_buffers;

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
int buffers_guard_byte(const variant_buffers *vb, int buffer)
{
    return poison_byte(vb->poisoned.guards) ^
           (vb->problem.buffers[buffer].role == ROLE_INPUT ? 0 : WRITTEN_GUARD_MASK);
}

void array_set_free(array_set *set)
{
    for (int i = 0; i < MAX_BUFFERS; i++)
        array_free(&set->at[i]);
}

lks_status array_set_copy(const array_set *from, array_set *to)
{
    for (int i = 0; i < MAX_BUFFERS; i++)
        if (from->at[i].data)
            TRY(array_convert(&from->at[i], from->at[i].type, &to->at[i]));
    return success();
}

size_t array_set_bytes(const array_set *set)
{
    size_t bytes = 0;
    for (int i = 0; i < MAX_BUFFERS; i++)
        bytes += set->at[i].data ? array_bytes(&set->at[i]) : 0;
    return bytes;
}

bool array_sets_identical(const array_set *a, const array_set *b)
{
    for (int i = 0; i < MAX_BUFFERS; i++)
        if ((a->at[i].data || b->at[i].data) && !arrays_identical(&a->at[i], &b->at[i]))
            return false;
    return true;
}

static size_t alignment_of(const variant_buffers *vb, const placed_buffer *s)
{
    int agreed = GREATER(vb->problem.of->alignment, vb->problem.variant->alignment);
    return GREATER(agreed, dtype_of(s->type)->size);
}

static bool takes_pitch(const variant_buffers *vb, const lks_buffer *b)
{
    return b->pitched && (!is_guest(vb->problem.variant) || vb->problem.variant->flags & LKS_TAKES_PITCH);
}

/* Rows keep the alignment that they have when dense, up to 16 bytes, unless the case promises less. Each
 * buffer gets another padding, so that one's pitch won't do for another. */
static void lay_out(const variant_buffers *vb, int index, bool padded, placed_buffer *s)
{
    const lks_buffer *b = &vb->problem.buffers[index];
    size_t size = dtype_of(s->type)->size, bytes = shape_elements(&b->shape) * size;
    size_t step = GREATER(LESSER(alignment_of(vb, s), 16), (size_t)vb->problem.variant->alignment);
    if (b->field_of) {
        s->rows = b->shape.extent[0];
        s->width = bytes / s->rows;
        s->pitch = b[b->field_of].shape.extent[1];
        return;
    }
    bytes = b->empty ? 0 : bytes;
    s->rows = 1;
    for (int axis = 0; padded && takes_pitch(vb, b) && axis <= b->pitch_axis; axis++)
        s->rows *= b->shape.extent[axis];
    s->width = bytes / s->rows;
    s->pitch = s->width + (s->rows > 1 ? step * (1 + index % 3) : 0);
}

size_t buffers_span(const placed_buffer *s)
{
    return (s->rows - 1) * s->pitch + s->width;
}

lks_status buffers_open(variant_buffers *vb, const lks_problem *p, const lks_variant *v)
{
    *vb = (variant_buffers){.problem = *p, .device = v->backend->device()};
    vb->problem.variant = v;
    TRY(vb->device->open());
    TRY(check_device_code(v));
    vb->problem.stream = vb->device->stream();
    EACH_BUFFER (i, p) {
        placed_buffer *s = &vb->slots[i];
        s->type = stored_type(v, &p->buffers[i]);
        lay_out(vb, i, true, s);
        if (p->buffers[i].field_of)
            s->region = s[p->buffers[i].field_of].region;
        else
            TRY(vb->device->map(buffers_span(s) + 2UL * GUARD_BYTES + PROMISED_ALIGNMENT, &s->region));
    }
    return success();
}

lks_status buffers_wait(variant_buffers *vb)
{
    lks_status status = vb->device->wait();
    vb->faulted = vb->faulted || status.code;
    return status;
}

/* A fault on the device explains more than the error code that it made a callback return. */
static lks_status invoke(variant_buffers *vb, lks_run_fn *callback)
{
    running_buffers = vb->device->queued ? NULL : vb;
    lks_status status = call_variant(&vb->problem, callback);
    running_buffers = NULL;
    if (status.code)
        TRY(buffers_wait(vb));
    return status;
}

static lks_status set_up(variant_buffers *vb)
{
    double start = clock_seconds();
    if (vb->problem.variant->setup)
        TRY(invoke(vb, vb->problem.variant->setup));
    vb->set_up = true;
    TRY(buffers_wait(vb));
    vb->setup_seconds = vb->setup_seconds > 0 ? vb->setup_seconds : clock_seconds() - start;
    return success();
}

static lks_status tear_down(variant_buffers *vb)
{
    bool due = vb->set_up && vb->problem.variant->teardown && !vb->faulted;
    vb->set_up = false;
    return due ? invoke(vb, vb->problem.variant->teardown) : success();
}

lks_status buffers_close(variant_buffers *vb)
{
    lks_status status = tear_down(vb);
    EACH_BUFFER (i, &vb->problem) {
        placed_buffer *s = &vb->slots[i];
        if (s->region.base && !vb->problem.buffers[i].field_of)
            vb->device->unmap(s->region);
        if (s->spare.base)
            vb->device->unmap(s->spare);
        array_free(&s->converted);
        *s = (placed_buffer){0};
    }
    return status;
}

static size_t offset_for(const variant_buffers *vb, const placed_buffer *s, placement where)
{
    size_t alignment = alignment_of(vb, s), flush = s->region.bytes - buffers_span(s);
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

/* The input whose memory the output has under PLACE_ALIASED, or -1. Of several, the problem's size chooses.
 */
static int alias_of(const variant_buffers *vb, int output)
{
    const lks_buffer *b = &vb->problem.buffers[output];
    int choices[MAX_BUFFERS], count = 0;
    EACH_BUFFER (i, &vb->problem) {
        const lks_buffer *input = &vb->problem.buffers[i];
        bool taken = false;
        for (int earlier = 0; b->aliases && earlier < output; earlier++)
            taken = taken || (vb->problem.buffers[earlier].aliases && alias_of(vb, earlier) == i);
        if (b->aliases >> (MAX_BUFFERS + i - output) & 1 && !taken && !is_loaded(b) && !b->field_of &&
            !input->field_of && dtype_of(vb->slots[i].type)->size == dtype_of(vb->slots[output].type)->size)
            choices[count++] = i;
    }
    return count ? choices[random_bits(0, shape_elements(&b->shape)) % count] : -1;
}

bool buffers_can_place(const variant_buffers *vb, placement where)
{
    bool differs =
        where != PLACE_PADDED && where != PLACE_OFFSET && where != PLACE_FLUSH && where != PLACE_ALIASED;
    EACH_BUFFER (i, &vb->problem) {
        differs = differs || (where == PLACE_ALIASED && alias_of(vb, i) >= 0);
        if (vb->problem.buffers[i].field_of)
            continue;
        placed_buffer s = vb->slots[i];
        lay_out(vb, i, where == PLACE_PADDED, &s);
        placement like = where == PLACE_FLUSH ? PLACE_AT_END : PLACE_GUARDED;
        differs = differs || s.rows > 1 || offset_for(vb, &s, where) != offset_for(vb, &s, like);
    }
    return differs;
}

static void move_buffers(variant_buffers *vb, placement where)
{
    EACH_BUFFER (i, &vb->problem) {
        const lks_buffer *b = &vb->problem.buffers[i];
        placed_buffer *s = &vb->slots[i];
        lay_out(vb, i, where == PLACE_PADDED, s);
        s->data =
            b->field_of ? s[b->field_of].data + b->field_offset : s->region.base + offset_for(vb, s, where);
        s->borrowed = b->field_of;
        s->lent = false;
    }
    EACH_BUFFER (i, &vb->problem) {
        placed_buffer *s = &vb->slots[i];
        int input = where == PLACE_ALIASED ? alias_of(vb, i) : -1;
        if (input >= 0) {
            s->data = vb->slots[input].data;
            s->borrowed = vb->slots[input].lent = true;
        }
        vb->problem.buffers[i].data = s->data;
        vb->problem.buffers[i].pitch = s->rows > 1 ? (int64_t)s->pitch / dtype_of(s->type)->size : 0;
    }
}

lks_status buffers_place(variant_buffers *vb, placement where)
{
    if (vb->placed == where)
        return success();
    TRY(tear_down(vb));
    vb->placed = where;
    move_buffers(vb, where);
    return has_constants(&vb->problem) ? success() : set_up(vb);
}

device_copy buffers_upload(const placed_buffer *s, const void *from)
{
    return (device_copy){s->data, from, s->width, s->rows, s->pitch, s->width};
}

device_copy buffers_download(const placed_buffer *s, void *to)
{
    return (device_copy){to, s->data, s->width, s->rows, s->width, s->pitch};
}

void buffers_guards(const placed_buffer *s, device_region *before, device_region *after)
{
    size_t ahead = s->data - s->region.base, behind = s->region.bytes - ahead - buffers_span(s);
    *before = (device_region){s->data - LESSER(ahead, GUARD_BYTES), LESSER(ahead, GUARD_BYTES)};
    *after = (device_region){s->data + buffers_span(s), LESSER(behind, GUARD_BYTES)};
}

/* The first row is filled and then doubled, which leaves the padding alone in few operations. */
static void fill_data(const variant_buffers *vb, const placed_buffer *s, int byte)
{
    vb->device->fill(s->data, byte, s->width);
    for (size_t done = 1; done < s->rows; done *= 2)
        vb->device->copy((device_copy){s->data + done * s->pitch, s->data, s->width,
                                       LESSER(done, s->rows - done), s->pitch, s->pitch});
}

static lks_status follow_constants(variant_buffers *vb)
{
    uint64_t hash = 0;
    EACH_BUFFER (i, &vb->problem)
        if (vb->problem.buffers[i].constant && vb->problem.variant->setup)
            hash = random_mix_bytes(hash, vb->slots[i].source, vb->slots[i].width * vb->slots[i].rows);
    if (vb->set_up && hash == vb->constants)
        return success();
    vb->constants = hash;
    TRY(tear_down(vb));
    return set_up(vb);
}

static void fill_guards(const variant_buffers *vb, int buffer)
{
    const placed_buffer *s = &vb->slots[buffer];
    device_region before, after;
    buffers_guards(s, &before, &after);
    vb->device->fill(before.base, buffers_guard_byte(vb, buffer),
                     before.bytes + (s->rows > 1 ? buffers_span(s) : 0));
    vb->device->fill(after.base, buffers_guard_byte(vb, buffer), after.bytes);
}

lks_status buffers_load(variant_buffers *vb, const array_set *inputs, poison poisoned)
{
    vb->poisoned = poisoned;
    EACH_BUFFER (i, &vb->problem) {
        placed_buffer *s = &vb->slots[i];
        if (!s->borrowed)
            fill_guards(vb, i);
        if (!is_loaded(&vb->problem.buffers[i])) {
            if (!s->borrowed || vb->problem.buffers[i].field_of)
                fill_data(vb, s, poisoned.zeroed == i + 1 ? 0 : poison_byte(poisoned.outputs));
            continue;
        }
        array_free(&s->converted);
        if (inputs->at[i].type != s->type)
            TRY(array_convert(&inputs->at[i], s->type, &s->converted));
        s->source = s->converted.data ? s->converted.data : inputs->at[i].data;
        vb->device->copy(buffers_upload(s, s->source));
    }
    TRY(buffers_wait(vb));
    return has_constants(&vb->problem) ? follow_constants(vb) : success();
}

lks_status buffers_launch(variant_buffers *vb)
{
    return invoke(vb, vb->problem.variant->run);
}

lks_status buffers_call(variant_buffers *vb)
{
    double start = clock_seconds();
    TRY(buffers_launch(vb));
    TRY(buffers_wait(vb));
    vb->first_call_seconds = vb->first_call_seconds > 0 ? vb->first_call_seconds : clock_seconds() - start;
    return success();
}

static lks_status fetch(variant_buffers *vb, bool from_spare, array_set *outputs)
{
    EACH_BUFFER (i, &vb->problem) {
        const placed_buffer *s = &vb->slots[i];
        if (!is_written(&vb->problem.buffers[i]))
            continue;
        TRY(array_create(&outputs->at[i], s->type, vb->problem.buffers[i].shape));
        device_copy download = buffers_download(s, outputs->at[i].data);
        download.from = from_spare ? s->spare.base : s->data;
        vb->device->copy(download);
    }
    return buffers_wait(vb);
}

lks_status buffers_fetch(variant_buffers *vb, array_set *outputs)
{
    if (vb->problem.call_kind == LKS_CALL_TIMED && vb->problem.variant->deliver)
        TRY(invoke(vb, vb->problem.variant->deliver));
    return fetch(vb, false, outputs);
}

lks_status buffers_compute(variant_buffers *vb, const array_set *inputs, array_set *outputs)
{
    TRY(buffers_place(vb, PLACE_GUARDED));
    TRY(buffers_load(vb, inputs, (poison){.outputs = 1, .guards = 1}));
    TRY(buffers_call(vb));
    return buffers_fetch(vb, outputs);
}

static bool is_restored(const lks_buffer *b)
{
    return is_loaded(b) && b->role != ROLE_INPUT;
}

static bool is_data(const lks_buffer *b)
{
    return is_loaded(b) || is_written(b);
}

static void copy_spares(variant_buffers *vb, bool (*which)(const lks_buffer *), bool to_spare)
{
    EACH_BUFFER (i, &vb->problem) {
        const placed_buffer *s = &vb->slots[i];
        if (which(&vb->problem.buffers[i]))
            vb->device->copy(to_spare ? flat_copy(s->spare.base, s->data, buffers_span(s))
                                      : flat_copy(s->data, s->spare.base, buffers_span(s)));
    }
}

static lks_status map_spares(variant_buffers *vb, bool (*which)(const lks_buffer *))
{
    EACH_BUFFER (i, &vb->problem)
        if (which(&vb->problem.buffers[i]) && !vb->slots[i].spare.base)
            TRY(vb->device->map(vb->slots[i].region.bytes, &vb->slots[i].spare));
    return success();
}

lks_status buffers_keep(variant_buffers *vb)
{
    TRY(map_spares(vb, is_restored));
    copy_spares(vb, is_restored, true);
    return buffers_wait(vb);
}

void buffers_restore(variant_buffers *vb)
{
    copy_spares(vb, is_restored, false);
}

/* On a queue, the delay lets everything be queued before anything starts. On the host it comes after the
 * call, and gives a thread that was not joined the time to show itself. */
lks_status buffers_call_late(variant_buffers *vb, array_set *outputs, bool *changed)
{
    const double delay = 1e-3;
    TRY(map_spares(vb, vb->device->queued ? is_data : is_written));
    if (vb->device->queued) {
        copy_spares(vb, is_loaded, true);
        EACH_BUFFER (i, &vb->problem)
            if (is_loaded(&vb->problem.buffers[i]))
                fill_data(vb, &vb->slots[i], poison_byte(0));
        TRY(buffers_wait(vb));
        vb->device->delay(delay);
        copy_spares(vb, is_loaded, false);
        vb->device->fork();
    }
    TRY(buffers_launch(vb));
    vb->device->join();
    copy_spares(vb, is_written, true);
    if (!vb->device->queued)
        vb->device->delay(2 * delay);
    TRY(buffers_wait(vb));
    TRY(fetch(vb, true, outputs));
    array_set settled = {0};
    lks_status status = fetch(vb, false, &settled);
    *changed = !array_sets_identical(outputs, &settled);
    array_set_free(&settled);
    return status;
}
