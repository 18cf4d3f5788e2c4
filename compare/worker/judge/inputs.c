#include "compare/worker/judge/inputs.h"

#include "common/random.h"
#include "compare/worker/judge/thresholds.h"

#include <string.h>

static input_domain domain_of(const lks_problem *p, const lks_buffer *b)
{
    return (input_domain){stored_type(p->variant, b), b->has_range ? &b->range : NULL, b->special};
}

static bool is_generated(const lks_problem *p, const lks_buffer *b)
{
    return is_data_input(b) && !lks_given(p, b->name);
}

static lks_status fill_input(const lks_problem *p, const lks_buffer *b, pattern kind, uint64_t seed, array *a)
{
    TRY(array_create(a, b->type, b->shape));
    kind = *p->variant->model ? PATTERN_SMOOTH : is_hard(kind) ? PATTERN_SIGNED : kind;
    if (b->unread || b->zeroed)
        memset(a->data, b->zeroed ? 0 : poison_byte(0), array_bytes(a));
    else
        pattern_fill(a, kind, pattern_range(kind, domain_of(p, b)), seed);
    return success();
}

static void call_generator(lks_problem *view, const lks_buffer *b, uint64_t seed, array *a)
{
    if (b->generator && !b->unread)
        b->generator(view, a->data, random_bits(seed, UINT64_MAX / 2));
}

lks_status generate_input(const lks_problem *p, const lks_buffer *b, pattern kind, uint64_t seed, array *a)
{
    lks_problem view = *p;
    TRY(fill_input(p, b, kind, seed, a));
    call_generator(&view, b, seed, a);
    return success();
}

/* An input that vanishes in a sum with an ordinary one makes exact ties in the reference, which a more
 * accurate port breaks, and which no move of the inputs reveals. */
static bool may_mix_with_ordinary(const lks_problem *p, pattern kind)
{
    bool chooses = false;
    EACH_BUFFER (i, p)
        chooses = chooses || (is_written(&p->buffers[i]) && !dtype_of(p->buffers[i].type)->real);
    return !hard_traits_of(kind)->vanishes || !chooses;
}

/* Half of the trials make every input hard. The rest leave some ordinary, since weights of zero, say, would
 * hide what the other inputs hold. */
static void harden(const lks_problem *p, pattern kind, uint64_t seed, array_set *inputs)
{
    int suited[MAX_BUFFERS], count = 0;
    EACH_BUFFER (i, p)
        if (is_generated(p, &p->buffers[i]) && hard_applies(kind, domain_of(p, &p->buffers[i])))
            suited[count++] = i;
    uint64_t shared = random_bits(~seed, 0),
             picked = random_bits(~seed, 1) % 2 || !may_mix_with_ordinary(p, kind) ? ~(uint64_t)0
                                                                                   : random_bits(~seed, 2);
    value_list constants = kind == PATTERN_THRESHOLDS ? likely_thresholds(p) : (value_list){0};
    for (int k = 0; k < count; k++)
        if (picked >> k & 1 || (uint64_t)k == random_bits(~seed, 3) % count) {
            hard_recipe recipe = {kind, shared, random_bits(shared, suited[k]), constants.at,
                                  constants.count};
            make_hard(&inputs->at[suited[k]], &recipe, domain_of(p, &p->buffers[suited[k]]));
        }
    free(constants.at);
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

lks_status round_inputs(const lks_problem *p, array_set *inputs)
{
    EACH_BUFFER (i, p)
        if (inputs->at[i].data && stored_type(p->variant, &p->buffers[i]) != p->buffers[i].type)
            TRY(round_through(&inputs->at[i], stored_type(p->variant, &p->buffers[i])));
    return success();
}

lks_status make_inputs(const lks_problem *p, pattern kind, uint64_t seed, array_set *inputs)
{
    lks_problem view = *p;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        const array *file = is_data_input(b) ? given_array(p->given, b->name) : NULL;
        if (!is_loaded(b))
            continue;
        TRY(file ? array_convert(file, b->type, &inputs->at[i])
                 : fill_input(p, b, kind, random_bits(seed, i), &inputs->at[i]));
        inputs->at[i].shape = b->shape; /* a file may differ by extents of 1 */
        view.buffers[i].data = inputs->at[i].data;
    }
    if (is_hard(kind))
        harden(p, kind, seed, inputs);
    EACH_BUFFER (i, p)
        if (is_generated(p, &p->buffers[i]))
            call_generator(&view, &p->buffers[i], random_bits(seed, i), &inputs->at[i]);
    return round_inputs(p, inputs);
}

bool pattern_applies(const lks_problem *p, pattern kind)
{
    if (*p->variant->model ||
        (is_hard(kind) && hard_traits_of(kind)->scale && p->variant->flags & LKS_UNIT_SCALE))
        return false;
    bool applies = false;
    EACH_BUFFER (i, p) {
        if (!is_generated(p, &p->buffers[i]))
            continue;
        input_domain domain = domain_of(p, &p->buffers[i]);
        value_range usual = pattern_range(PATTERN_SIGNED, domain), own = pattern_range(kind, domain);
        applies = applies ||
                  (is_hard(kind) ? hard_applies(kind, domain) : own.lo != usual.lo || own.hi != usual.hi);
    }
    return applies;
}
