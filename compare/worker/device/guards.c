#include "compare/worker/device/guards.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    int64_t first, last; /* -1 if nothing differs */
} damage;

/* Reads a zone back, and compares it with `expected` if there is one, and otherwise with `byte`. */
static lks_status find_damage(variant_buffers *vb, device_copy zone, const unsigned char *expected, int byte,
                              damage *d)
{
    int64_t bytes = (int64_t)(zone.width * zone.rows);
    array seen;
    *d = (damage){-1, -1};
    if (!bytes)
        return success();
    TRY(array_create(&seen, LKS_U8, LKS_SHAPE(bytes)));
    const unsigned char *now = zone.to = seen.data;
    zone.to_pitch = zone.width;
    vb->device->copy(zone);
    lks_status status = buffers_wait(vb);
    bool whole = status.code || (expected ? memcmp(now, expected, bytes) == 0
                                          : *now == byte && memcmp(now, now + 1, bytes - 1) == 0);
    for (int64_t i = 0; !whole && i < bytes; i++)
        if (now[i] != (expected ? expected[i] : byte))
            *d = (damage){d->first < 0 ? i : d->first, i};
    array_free(&seen);
    return status;
}

lks_status find_write_beside(variant_buffers *vb, const placed_buffer *s, const char *name, int byte,
                             finding **found)
{
    int64_t size = dtype_of(s->type)->size;
    device_region before, after;
    damage ahead, behind, between;
    buffers_guards(s, &before, &after);
    TRY(find_damage(vb, flat_copy(NULL, after.base, after.bytes), NULL, byte, &behind));
    TRY(find_damage(vb, flat_copy(NULL, before.base, before.bytes), NULL, byte, &ahead));
    TRY(find_damage(vb,
                    (device_copy){NULL, s->data + s->width, s->pitch - s->width, s->rows - 1, 0, s->pitch},
                    NULL, byte, &between));
    if (behind.first >= 0) {
        int64_t reach = behind.last / size + 1;
        *found =
            finding_new("wrote up to %" PRId64 " element%s past the end of %s", reach, plural(reach), name);
        finding_set_cause(*found, EVIDENCE_OBSERVED, CAUSE_OVERRUN,
                          "a write out of bounds: is the last block checked against the size?");
    } else if (ahead.first >= 0) {
        int64_t reach = ((int64_t)before.bytes - ahead.first + size - 1) / size;
        *found = finding_new("wrote up to %" PRId64 " element%s before the start of %s", reach, plural(reach),
                             name);
        finding_set_cause(*found, EVIDENCE_OBSERVED, CAUSE_UNDERRUN,
                          "a write out of bounds, at a negative index");
    } else if (between.first >= 0) {
        *found = finding_new("wrote into the padding between the rows of %s", name);
        finding_set_cause(*found, EVIDENCE_OBSERVED, CAUSE_PITCH,
                          "the stride is ignored: step from row to row by lks_pitch");
    }
    return success();
}

static lks_status check_input(variant_buffers *vb, int buffer, finding **found)
{
    const lks_buffer *b = &vb->problem.buffers[buffer];
    const placed_buffer *s = &vb->slots[buffer];
    damage d;
    TRY(find_damage(vb, buffers_download(s, NULL), s->source, 0, &d));
    if (d.first < 0)
        return success();
    *found = finding_new("overwrote its input %s, first at %s", b->name,
                         index_as_text(&b->shape, d.first / dtype_of(s->type)->size).text);
    finding_set_cause(*found, EVIDENCE_OBSERVED, CAUSE_INPUT_OVERWRITTEN,
                      "an input is modified, so the caller's data is lost");
    text_replace(&(*found)->advice,
                 "if it is updated in place: lks_inout(p, \"%s\", ...); callers then can't use it again",
                 b->name);
    return success();
}

lks_status find_stray_write(variant_buffers *vb, finding **found)
{
    EACH_BUFFER (i, &vb->problem) {
        if (!*found && !vb->slots[i].borrowed)
            TRY(find_write_beside(vb, &vb->slots[i], vb->problem.buffers[i].name, buffers_guard_byte(vb, i),
                                  found));
        if (!*found && vb->problem.buffers[i].role == ROLE_INPUT && !vb->slots[i].lent)
            TRY(check_input(vb, i, found));
    }
    return success();
}

bool describe_stray_address(const variant_buffers *vb, const void *address, char *text, size_t size)
{
    intptr_t nearest = 1 << 20;
    *text = '\0';
    EACH_BUFFER (i, &vb->problem) {
        const placed_buffer *s = &vb->slots[i];
        intptr_t past = (intptr_t)address - (intptr_t)(s->data + buffers_span(s)),
                 ahead = (intptr_t)s->data - (intptr_t)address;
        intptr_t distance = GREATER(past, ahead);
        if ((past < 0 && ahead <= 0) || distance >= nearest)
            continue;
        nearest = distance;
        *stpncpy(stpncpy(text, past >= 0 ? "past the end of " : "before the start of ", size / 4),
                 vb->problem.buffers[i].name, size / 2) = '\0';
    }
    return *text;
}
