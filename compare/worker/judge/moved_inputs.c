#include "compare/worker/judge/moved_inputs.h"

#include "common/random.h"

#include <math.h>

static bool is_real_input(const lks_buffer *b)
{
    return is_data_input(b) && dtype_of(b->type)->real;
}

bool has_real_inputs(const lks_problem *p)
{
    bool any = false;
    EACH_BUFFER (i, p)
        any = any || is_real_input(&p->buffers[i]);
    return any;
}

/* Generated or given integers may be indices with a structure that the reference relies on. */
bool can_replace(const lks_problem *p, const lks_buffer *b)
{
    return is_real_input(b) || (is_data_input(b) && !b->generator && !lks_given(p, b->name));
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

bool is_round(double value)
{
    return bits_of(value) << (12 + 11) == 0;
}

/* The move is exact both ways, or is not made. Equal values move alike. */
static double stepped_value(const lks_buffer *b, double x, const move *m)
{
    static const double choices[] = {-3, -2, -1, 1, 2, 3};
    double step = dtype_spacing(b->type, x),
           shift = step * choices[random_bits(m->seed, bits_of(x)) % COUNT_OF(choices)], reach = fabs(shift);
    bool room = x != 0 && fabs(x) + reach <= dtype_of(b->type)->highest &&
                dtype_spacing(b->type, fabs(x) + reach - step) == step &&
                (!b->has_range || (x - reach >= b->range.lo && x + reach < b->range.hi));
    return room ? x + shift * m->amount : x;
}

static double moved_value(const lks_buffer *b, const array *a, int64_t position, double x, const move *m)
{
    if (m->kind == MOVE_STEP)
        return stepped_value(b, x, m);
    if (m->kind != MOVE_NUDGE && random_unit(m->seed, position) >= m->amount)
        return x;
    if (m->kind == MOVE_REPLACE)
        return (double)array_at(a, (int64_t)(random_bits(~m->seed, position) % array_scalars(a)));
    double moved =
        m->kind == MOVE_FLIP ? -x : x + x * m->amount * (2 * random_unit(m->seed, bits_of(fabs(x))) - 1);
    bool exact = m->kind == MOVE_NUDGE && !m->round_too &&
                 (is_round(x) ||
                  (b->has_range && fmin(x - b->range.lo, b->range.hi - x) <= 2 * dtype_spacing(b->type, x)));
    bool outside =
        b->has_range && (moved < b->range.lo || moved > b->range.hi - dtype_spacing(b->type, b->range.hi));
    return exact || outside || !isfinite(moved) ? x : moved;
}

static void move_array(const lks_buffer *b, const array *from, const move *m, array *to)
{
    int64_t scalars = array_scalars(from);
#pragma omp parallel for if (scalars > 65536)
    for (int64_t first = 0; first < scalars; first += ARRAY_CHUNK) {
        double values[ARRAY_CHUNK];
        int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
        array_read(from, first, count, values);
        for (int64_t i = 0; i < count; i++)
            values[i] = moved_value(b, from, first + i, values[i], m);
        array_write(to, first, count, values);
    }
}

lks_status move_inputs(const expectation *e, move m, array_set *moved)
{
    const lks_problem *p = &e->problem;
    bool still = m.kind == MOVE_NUDGE && !m.round_too && hard_traits_of(e->pattern)->exact;
    TRY(array_set_copy(&e->inputs, moved));
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        const array *from = &e->inputs.at[i];
        move own = m;
        own.seed = m.kind == MOVE_NUDGE || m.kind == MOVE_STEP ? m.seed : random_bits(m.seed, i);
        if (!still && (m.kind == MOVE_REPLACE ? can_replace(p, b) : is_real_input(b)))
            move_array(b, from, &own, &moved->at[i]);
    }
    return success();
}

lks_status run_moved(const expectation *e, variant_buffers *reference, move m, array_set *outputs)
{
    array_set inputs = {0};
    lks_status status = move_inputs(e, m, &inputs);
    if (!status.code)
        status = rerun_reference(e, reference, &inputs, outputs);
    array_set_free(&inputs);
    return status;
}
