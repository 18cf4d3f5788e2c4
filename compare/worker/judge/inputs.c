#include "compare/worker/judge/inputs.h"

#include "common/random.h"

#include <string.h>

lks_status generate_input(const lks_problem *p, const lks_buffer *b, pattern kind, uint64_t seed, array *a)
{
    TRY(array_create(a, b->type, b->shape));
    if (b->unread) {
        memset(a->data, poison_byte(0), array_bytes(a));
        return success();
    }
    kind = *p->variant->model                       ? PATTERN_SMOOTH
           : kind == PATTERN_SPECIAL && !b->special ? PATTERN_SIGNED
                                                    : kind;
    pattern_fill(a, kind, pattern_range(kind, stored_type(p->variant, b), b->range), seed);
    if (b->generator) {
        lks_problem view = *p;
        b->generator(&view, a->data, random_bits(seed, UINT64_MAX / 2));
    }
    return success();
}

static lks_status round_through(array *a, lks_type stored)
{
    array narrow;
    lks_type type = a->type;
    TRY(array_convert(a, stored, &narrow));
    array_free(a);
    lks_status status = array_convert(&narrow, type, a);
    array_free(&narrow);
    return status;
}

lks_status make_inputs(const lks_problem *p, pattern kind, uint64_t seed, array_set *inputs)
{
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        const array *file = is_read(b) && !b->unread ? given_array(p->given, b->name) : NULL;
        if (!is_loaded(b))
            continue;
        TRY(file ? array_convert(file, b->type, &inputs->at[i])
                 : generate_input(p, b, kind, random_bits(seed, i), &inputs->at[i]));
        inputs->at[i].shape = b->shape; /* a file may differ by extents of 1 */
        if (stored_type(p->variant, b) != b->type)
            TRY(round_through(&inputs->at[i], stored_type(p->variant, b)));
    }
    return success();
}

bool pattern_applies(const lks_problem *p, pattern kind)
{
    bool scaled = kind == PATTERN_LARGE || kind == PATTERN_SMALL, applies = false;
    if (*p->variant->model || (scaled && p->variant->flags & LKS_UNIT_SCALE))
        return false;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        if (!is_read(b) || b->unread || lks_given(p, b->name))
            continue;
        value_range usual = pattern_range(PATTERN_SIGNED, b->type, b->range),
                    own = pattern_range(kind, b->type, b->range);
        applies =
            applies || (kind == PATTERN_SPECIAL ? b->special : own.lo != usual.lo || own.hi != usual.hi);
    }
    return applies;
}
