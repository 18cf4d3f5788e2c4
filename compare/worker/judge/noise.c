#include "compare/worker/judge/noise.h"

#include "common/random.h"
#include "compare/worker/judge/mismatch.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Right ports have stayed within 23 times the noise, and wrong ones above 1,200 times. */
static const double noise_multiple = 64, accumulation_multiple = 32, narrow_input_multiple = 8;

enum { STENCIL = 8, DIRECTIONS = 6, SHALLOW = 64, DEPTH_STEP = 16, PARALLEL_FROM = 65536 };

typedef enum {
    MOVE_ALONG,  /* by `amount` of each value, times a random direction in (-1, 1) */
    MOVE_NUDGE,  /* by `amount` roundoffs of the largest value, up or down */
    MOVE_REPLACE /* a random `amount` of the values are swapped for others */
} move_kind;

typedef struct {
    move_kind kind;
    double amount, reach; /* a series of moves along one direction goes as far as `reach` */
    uint64_t seed;
} move;

static bool is_real_input(const lks_buffer *b)
{
    return is_read(b) && !b->unread && dtype_of(b->type)->real;
}

bool has_real_inputs(const lks_problem *p)
{
    bool any = false;
    EACH_BUFFER (i, p)
        any = any || is_real_input(&p->buffers[i]);
    return any;
}

static bool has_half_buffers(const lks_problem *p)
{
    bool any = false;
    EACH_BUFFER (i, p)
        any = any ||
              (dtype_of(p->buffers[i].type)->real && dtype_of(p->buffers[i].type)->digits < FLT_MANT_DIG &&
               p->buffers[i].role != ROLE_SCRATCH);
    return any;
}

/* Generated or given integers may be indices with a structure that the reference relies on. */
static bool can_replace(const lks_problem *p, const lks_buffer *b)
{
    return is_real_input(b) || (is_read(b) && !b->unread && !b->generator && !lks_given(p, b->name));
}

/* A move shrinks near the edge of the domain, since being clamped there would put a kink in the stencil. */
static double moved_value(const array *a, int64_t position, double x, value_range domain, const move *m)
{
    double random = random_unit(m->seed, position);
    if (m->kind == MOVE_REPLACE)
        return random < m->amount
                   ? (double)array_at(a, (int64_t)(random_bits(~m->seed, position) % array_scalars(a)))
                   : x;
    double room = LESSER(x - domain.lo, domain.hi - x) * 0.999;
    if (!(room > 0))
        return x;
    if (m->kind == MOVE_NUDGE)
        return x + copysign(LESSER(m->amount, room), random - 0.5);
    double size = LESSER(fabs(x), domain.hi - domain.lo);
    size = size * m->reach > room ? room / m->reach : size;
    return x + size * m->amount * (2 * random - 1);
}

static lks_status move_array(const lks_buffer *b, const array *from, move m, array *to)
{
    TRY(array_create(to, from->type, from->shape));
    double peak = m.kind == MOVE_REPLACE ? 0 : peak_magnitude(from),
           edge = peak > 0 ? ldexp(2, ilogb(peak)) : 0;
    value_range domain = b->range.lo < b->range.hi ? b->range : (value_range){-edge, edge};
    if (m.kind == MOVE_NUDGE)
        m.amount = fmin(m.amount * dtype_roundoff(from->type), 0x1p-10) * peak;
    int64_t scalars = array_scalars(from);
#pragma omp parallel for if (scalars > PARALLEL_FROM)
    for (int64_t first = 0; first < scalars; first += ARRAY_CHUNK) {
        double values[ARRAY_CHUNK];
        int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
        array_read(from, first, count, values);
        for (int64_t i = 0; i < count; i++)
            values[i] = moved_value(from, first + i, values[i], domain, &m);
        array_write(to, first, count, values);
    }
    return success();
}

static lks_status run_moved(const noise_probe *probe, move m, array_set *outputs)
{
    const lks_problem *p = &probe->reference->problem;
    array_set owned = {0}, inputs = *probe->inputs;
    lks_status status = success();
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        if (status.code || !(m.kind == MOVE_REPLACE ? can_replace(p, b) : is_real_input(b)))
            continue;
        move own = m;
        own.seed = random_bits(m.seed, i);
        status = move_array(b, &inputs.at[i], own, &owned.at[i]);
        inputs.at[i] = owned.at[i];
    }
    if (!status.code)
        status = buffers_compute(probe->reference, &inputs, outputs);
    array_set_free(&owned);
    return status;
}

static bool wants(const noise_probe *probe, int buffer, bool real)
{
    return probe->each[buffer] && dtype_of(probe->expected->at[buffer].type)->real == real;
}

/* A few differences are a poor estimate, so each element leans on the typical one. */
static double typical_of(double *values, int64_t count)
{
    return typical_magnitude(&(array){.type = LKS_F64, .shape = LKS_SHAPE(count), .data = values});
}

/* Small enough that its fourth power is far below a roundoff, and large enough to change many roundings. */
static double step_for(const noise_probe *probe)
{
    if (has_half_buffers(&probe->reference->problem))
        return 0x1p-4;
    return probe->roundoff >= FLT_EPSILON / 2 ? 0x1p-9 : 0x1p-18;
}

/* Fourth differences along a line cancel the smooth part of the output. Independent noise of deviation s
 * leaves differences of variance 70 s^2 (More and Wild, "Estimating computational noise", 2011). */
static lks_status raise_to_noise(const array_set *outputs, int buffer, double *each)
{
    int64_t scalars = array_scalars(&outputs[0].at[buffer]);
    array noise;
    TRY(array_create(&noise, LKS_F64, LKS_SHAPE(scalars)));
    double *sigma = noise.data;
#pragma omp parallel for if (scalars > PARALLEL_FROM)
    for (int64_t first = 0; first < scalars; first += ARRAY_CHUNK) {
        double y[STENCIL][ARRAY_CHUNK];
        int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
        for (int t = 0; t < STENCIL; t++)
            array_read(&outputs[t].at[buffer], first, count, y[t]);
        for (int64_t i = 0; i < count; i++) {
            double squares = 0;
            for (int t = 0; t + 4 < STENCIL; t++) {
                double difference = y[t][i] + y[t + 4][i] - 4 * (y[t + 1][i] + y[t + 3][i]) + 6 * y[t + 2][i];
                squares += difference * difference;
            }
            sigma[first + i] = isfinite(squares) ? sqrt(squares / (70 * (STENCIL - 4))) : 0;
        }
    }
    double typical = typical_of(sigma, scalars);
    for (int64_t i = 0; i < scalars; i++)
        each[i] = GREATER(each[i], noise_multiple * GREATER(sigma[i], typical));
    array_free(&noise);
    return success();
}

/* Half-precision buffers would drown the arithmetic's noise in their own rounding. */
lks_status measure_noise(const noise_probe *probe, int round)
{
    const lks_problem *p = &probe->reference->problem;
    if (!has_real_inputs(p) || has_half_buffers(p))
        return success();
    array_set outputs[STENCIL] = {0};
    lks_status status = success();
    double step = step_for(probe), middle = (STENCIL - 1) / 2.0;
    for (int t = 0; t < STENCIL && !status.code; t++)
        status = run_moved(probe, (move){MOVE_ALONG, (t - middle) * step, middle * step, probe->seed + round},
                           &outputs[t]);
    EACH_BUFFER (i, p)
        if (!status.code && wants(probe, i, true))
            status = raise_to_noise(outputs, i, probe->each[i]);
    for (int t = 0; t < STENCIL; t++)
        array_set_free(&outputs[t]);
    return status;
}

typedef void fold_fn(double *value, double change, double argument);

/* Runs the reference on moved inputs, and folds each output scalar's change into its figure. */
static lks_status fold_changes(const noise_probe *probe, move m, double *const *figures, fold_fn *fold,
                               double argument)
{
    array_set outputs = {0};
    lks_status status = run_moved(probe, m, &outputs);
    for (int b = 0; b < MAX_BUFFERS && !status.code; b++) {
        int64_t scalars = figures[b] ? array_scalars(&outputs.at[b]) : 0;
#pragma omp parallel for if (scalars > PARALLEL_FROM)
        for (int64_t first = 0; first < scalars; first += ARRAY_CHUNK) {
            double before[ARRAY_CHUNK], after[ARRAY_CHUNK];
            int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
            array_read(&probe->expected->at[b], first, count, before);
            array_read(&outputs.at[b], first, count, after);
            for (int64_t i = 0; i < count; i++)
                if (after[i] != before[i] && isfinite(after[i] - before[i]))
                    fold(&figures[b][first + i], after[i] - before[i], argument);
        }
    }
    array_set_free(&outputs);
    return status;
}

static void add_in_quadrature(double *value, double change, double scale)
{
    *value = hypot(*value, change * scale);
}

static void raise_to_argument(double *value, double change, double argument)
{
    (void)change;
    *value = GREATER(*value, argument);
}

static void raise_to_change(double *value, double change, double scale)
{
    *value = GREATER(*value, fabs(change) * scale);
}

/* Sensitivity is the root sum of squares of an output's terms, which is how far it moves when every input
 * moves by its own size at random. Depth is about how many terms it has: an output that changes when one
 * input in D is replaced has roughly D or more, and is credited with 64 D. */
static lks_status probe_sums(const noise_probe *probe, double *const *sensitivity, double *const *depth,
                             double most)
{
    const lks_problem *p = &probe->reference->problem;
    double step = step_for(probe);
    for (int i = 0; i < DIRECTIONS && has_real_inputs(p); i++)
        TRY(fold_changes(probe, (move){MOVE_ALONG, step, step, random_bits(probe->seed, 100 + i)},
                         sensitivity, add_in_quadrature, sqrt(3.0 / DIRECTIONS) / step));
    for (int64_t one_in = DEPTH_STEP; (double)one_in * SHALLOW < most * DEPTH_STEP; one_in *= DEPTH_STEP)
        TRY(fold_changes(probe, (move){MOVE_REPLACE, 1 / (double)one_in, 0, random_bits(probe->seed, one_in)},
                         depth, raise_to_argument, fmin((double)one_in * SHALLOW, most)));
    return success();
}

/* A sequential sum of d terms, the worst order, errs by about u sqrt(d) / 4 of its size. Once d u nears 1,
 * small terms are lost outright, and that bias grows as (d u)^1.5. */
static void raise_to_accumulation(const noise_probe *probe, int buffer, double *sensitivity,
                                  const double *depth, double least_depth)
{
    const array *expected = &probe->expected->at[buffer];
    int64_t scalars = array_scalars(expected);
    double u = probe->roundoff, typical = fmax(typical_of(sensitivity, scalars), typical_magnitude(expected));
    for (int64_t i = 0; i < scalars; i++) {
        double size = fabs((double)array_at(expected, i)), terms = fmax(depth[i], least_depth);
        double scale = fmax(fmax(size, sensitivity[i]), typical);
        double allowed = scale * (accumulation_multiple * u * sqrt(terms / SHALLOW) +
                                  narrow_input_multiple * probe->input_roundoff) +
                         size * 0.1 * terms * u * sqrt(terms * u);
        probe->each[buffer][i] = fmax(probe->each[buffer][i], allowed);
    }
}

lks_status measure_accumulation(const noise_probe *probe)
{
    const lks_problem *p = &probe->reference->problem;
    double *sensitivity[MAX_BUFFERS] = {0}, *depth[MAX_BUFFERS] = {0}, most = 0, unprobed = SHALLOW;
    bool allocated = true;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        double elements = is_read(b) && !b->unread ? (double)shape_elements(&b->shape) : 0;
        most = fmax(most, elements);
        unprobed = can_replace(p, b) ? unprobed : fmax(unprobed, elements);
        if (!wants(probe, i, true))
            continue;
        sensitivity[i] = calloc(array_scalars(&probe->expected->at[i]), sizeof(double));
        depth[i] = calloc(array_scalars(&probe->expected->at[i]), sizeof(double));
        allocated = allocated && sensitivity[i] && depth[i];
    }
    if (most == 0) { /* a series with no inputs is as long as its sizes say */
        EACH_PARAMETER (i, p->of)
            unprobed = p->of->parameters[i].kind == PARAMETER_SIZE ? fmax(unprobed, p->values[i]) : unprobed;
    }
    lks_status status =
        allocated ? probe_sums(probe, sensitivity, depth, most) : out_of_memory("measuring a tolerance");
    EACH_BUFFER (i, p) {
        if (!status.code && sensitivity[i] && depth[i])
            raise_to_accumulation(probe, i, sensitivity[i], depth[i], unprobed);
        free(sensitivity[i]);
        free(depth[i]);
    }
    return status;
}

lks_status measure_flips(const noise_probe *probe, int round)
{
    double *figures[MAX_BUFFERS] = {0};
    for (int i = 0; i < MAX_BUFFERS; i++)
        figures[i] = wants(probe, i, false) ? probe->each[i] : NULL;
    move m = {MOVE_NUDGE, 4 << round % 3, 0, random_bits(probe->seed, 200 + round)};
    return fold_changes(probe, m, figures, raise_to_change, 1);
}
