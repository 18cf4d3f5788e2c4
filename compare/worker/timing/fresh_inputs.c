#include "compare/worker/timing/fresh_inputs.h"

#include "common/random.h"
#include "compare/worker/judge/inputs.h"

/* Up to here, a generator takes about as long as emptying the cache does. */
enum { MOST_GENERATED_ELEMENTS = 1 << 16 };

static bool should_change(const lks_buffer *b)
{
    return is_read(b) && !b->unread && !b->constant;
}

/* Such an input is likely to hold offsets or a permutation, which no small change leaves valid. */
static bool may_be_indices(const lks_buffer *b)
{
    return !dtype_of(b->type)->real && dtype_of(b->type)->size >= 4;
}

static bool needs_host(const lks_problem *p, const lks_buffer *b)
{
    return b->generator || *p->variant->model;
}

/* Generators may work together, so either all of them are called, or none. Joint ones make every input anew,
 * which would undo a constant or a file. */
static bool calls_generators(const lks_problem *p, const timing_order *order)
{
    int64_t elements = 0;
    bool indices = false;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        if (order->joint && (b->constant || lks_given(p, b->name)))
            return false;
        if (should_change(b) && (order->joint || needs_host(p, b)) && !lks_given(p, b->name)) {
            elements += shape_elements(&b->shape);
            indices = indices || may_be_indices(b);
        }
    }
    return order->unaltered || indices || elements <= MOST_GENERATED_ELEMENTS;
}

static void choose_ways(const lks_problem *p, const timing_order *order, fresh_way *ways)
{
    bool generating = calls_generators(p, order);
    int changing = 0;
    EACH_BUFFER (i, p)
        changing += should_change(&p->buffers[i]);
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        bool given = lks_given(p, b->name), structured = order->joint || needs_host(p, b);
        bool any_will_do = !order->joint && !b->generator && (changing == 1 || b->has_range);
        if (!should_change(b))
            ways[i] = FRESH_NEVER;
        else if (!given && (!structured || generating))
            ways[i] = structured ? FRESH_GENERATED : FRESH_DRAWN;
        else
            ways[i] = order->unaltered || (may_be_indices(b) && !any_will_do) ? FRESH_HELD : FRESH_ALTERED;
    }
}

lks_status make_base_inputs(const lks_problem *p, timing_order *order, array_set *base)
{
    lks_problem watched = *p;
    watched.asked_data = &order->joint;
    return make_inputs(&watched, PATTERN_SIGNED, (uint64_t)order->seed, base);
}

bool alters_inputs(const lks_problem *p, const timing_order *order)
{
    fresh_way ways[MAX_BUFFERS];
    choose_ways(p, order, ways);
    EACH_BUFFER (i, p)
        if (ways[i] == FRESH_ALTERED)
            return true;
    return false;
}

/* Rounding to the type must not carry a real onto a bound; an integer is rounded from a cell of width 1. */
static void plan_draw(const lks_buffer *b, variation *v)
{
    value_range range =
        pattern_range(PATTERN_SIGNED, (input_domain){v->type, b->has_range ? &b->range : NULL, false});
    bool real = dtype_of(v->type)->real;
    v->kind = VARY_DRAW;
    v->lo = real ? range.lo + dtype_spacing(v->type, range.lo) : ceil(range.lo) - 0.499;
    v->hi = real ? range.hi - dtype_spacing(v->type, range.hi) : floor(range.hi) + 0.499;
}

static value_range finite_extent(const array *a)
{
    value_range seen = {INFINITY, -INFINITY};
    for (int64_t first = 0, scalars = array_scalars(a); first < scalars; first += ARRAY_CHUNK) {
        double values[ARRAY_CHUNK];
        int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
        array_read(a, first, count, values);
        for (int64_t i = 0; i < count; i++)
            if (isfinite(values[i]))
                seen = (value_range){LESSER(seen.lo, values[i]), GREATER(seen.hi, values[i])};
    }
    return seen;
}

/* An integer moves by up to a 32nd of the data's extent, so that few keep their value and a picture stays
 * what it was. Smooth data must stay smooth. */
static void plan_alteration(const lks_problem *p, const lks_buffer *b, const array *base, variation *v)
{
    value_range seen = finite_extent(base);
    v->kind = dtype_of(b->type)->real || *p->variant->model ? VARY_BEND : VARY_DITHER;
    v->lo = seen.lo;
    v->hi = seen.hi;
    v->reach = fmin(fmax((seen.hi - seen.lo) / 32, 1), seen.hi - seen.lo);
    v->centre = fmin(fmax(0, b->range.lo), b->range.hi);
    v->peak = fmax(fmax(seen.hi - v->centre, v->centre - seen.lo), dtype_of(LKS_F64)->tiny);
}

void fresh_open(fresh_inputs *f, const lks_problem *p, const array_set *base, const timing_order *order)
{
    *f = (fresh_inputs){.problem = p, .base = base, .seed = (uint64_t)order->seed, .joint = order->joint};
    choose_ways(p, order, f->ways);
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        variation *v = &f->variations[i];
        v->type = stored_type(p->variant, b);
        v->scalars = shape_elements(&b->shape) * dtype_of(v->type)->lanes;
        if (f->ways[i] == FRESH_DRAWN)
            plan_draw(b, v);
        if (f->ways[i] == FRESH_ALTERED)
            plan_alteration(p, b, &base->at[i], v);
        f->changed[i] = f->ways[i] == FRESH_DRAWN || (f->ways[i] == FRESH_ALTERED && v->lo < v->hi);
    }
}

void fresh_close(fresh_inputs *f)
{
    array_set_free(&f->generated);
}

static uint64_t seed_of(const fresh_inputs *f, int buffer, int64_t draw)
{
    return random_bits(random_bits(f->seed, draw), buffer);
}

/* Joint inputs are all made at the first that is asked for. */
static lks_status generate(fresh_inputs *f, int buffer, array_set *made)
{
    array stored, *own = &made->at[buffer], *last = &f->generated.at[buffer];
    uint64_t seed = seed_of(f, buffer, f->draw);
    if (!own->data)
        TRY(f->joint ? make_inputs(f->problem, PATTERN_SIGNED, seed, made)
                     : generate_input(f->problem, &f->problem->buffers[buffer], PATTERN_SIGNED, seed, own));
    TRY(array_convert(own, f->variations[buffer].type, &stored));
    f->changed[buffer] = f->changed[buffer] || (last->data && !arrays_identical(last, &stored));
    array_free(last);
    *last = stored;
    return success();
}

lks_status fresh_next(fresh_inputs *f)
{
    array_set made = {0};
    lks_status status = success();
    f->draw++;
    EACH_BUFFER (i, f->problem)
        if (f->ways[i] == FRESH_GENERATED && !status.code)
            status = generate(f, i, &made);
    array_set_free(&made);
    return status;
}

/* All of a set's inputs shrink by one factor, between 1/2 and 1, so that they stay in proportion. Steps of
 * the golden ratio keep the factors as far apart as they can be. */
variation fresh_variation(const fresh_inputs *f, int buffer, int64_t draw)
{
    variation v = f->variations[buffer];
    double scale = 0.5 + 0.49 * fmod(random_unit(f->seed, 0) + 0.6180339887498949 * (double)draw, 1);
    v.seed = seed_of(f, buffer, draw);
    v.cubic = scale * random_unit(~f->seed, draw) / 8;
    v.linear = scale - v.cubic;
    return v;
}

void fresh_name_repeated(const fresh_inputs *f, text_list *names)
{
    EACH_BUFFER (i, f->problem)
        if (f->ways[i] != FRESH_NEVER && !f->changed[i])
            texts_add(names, f->problem->buffers[i].name);
}
