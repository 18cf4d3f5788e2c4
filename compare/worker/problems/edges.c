/* The problems of a plain check: sizes at which ports break, under options that take turns. They are the same
 * in every run; the seed moves only the data. */
#include "compare/worker/problems/problems.h"

#include "common/random.h"

#include <math.h>

/* Budgets, in elements of all buffers together. A problem may also have 256 FLOPs for each. */
enum { SMALL = 1 << 17, MEDIUM = 1 << 20, LARGE = 1 << 24, DRAWS = 12, ROUNDINGS = 12 };

/* At, below and above the usual vector widths, warps and blocks. */
static const double tied_edges[] = {1,    2,    3,    4,    5,    7,    8,     9,     15,   16,
                                    17,   31,   32,   33,   63,   64,   65,    100,   127,  128,
                                    129,  255,  256,  257,  511,  512,  513,   1000,  1023, 1024,
                                    1025, 2048, 2049, 4095, 4096, 4099, 10007, 16384, 32769};
static const double lone_edges[] = {1, 2, 4, 16, 31, 32, 33, 64, 65, 128, 129, 255, 256, 257, 1025};
static const double unequal[] = {5, 7, 6, 3, 9, 10};

typedef struct {
    planner *planner;
    int sizes[MAX_PARAMETERS], size_count;
    uint64_t turn;
    bool beyond_range;
    bool pinning; /* one option is held at one value */
    int pinned;
    double pinned_value;
} chooser;

static double option_value(const chooser *k, int index, uint64_t draw)
{
    const lks_case *c = k->planner->binding->of;
    const parameter *of = &c->parameters[index];
    const restriction *rule = &k->planner->variant->restrictions[index];
    const value_list *lists[] = {&k->planner->named[index], &rule->only, &of->tried};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i]->count)
            return lists[i]->at[draw % lists[i]->count];
    /* A wide range, such as of iterations, is tried at its cheap end. */
    uint64_t span = of->hi - of->lo < 32 ? of->hi - of->lo + 1 : 6;
    double from = span == 6 && of->lo < -3 && of->hi > 3 ? -3 : (double)of->lo;
    return span == 6 && draw / span % 3 == 0 ? parameter_default(c, index) : from + (double)(draw % span);
}

/* The last attempt takes the defaults, which should suit any size. */
static void draw_options(const chooser *k, int attempt, lks_problem *p)
{
    const lks_variant *v = k->planner->variant;
    EACH_PARAMETER (i, p->of) {
        if (p->of->parameters[i].kind == PARAMETER_SIZE)
            continue;
        bool drawn = attempt < DRAWS - 1 || k->planner->named[i].count ||
                     !variant_takes(v, i, parameter_default(p->of, i));
        p->values[i] = parameter_default(p->of, i);
        for (int again = 0; drawn && again < DRAWS; again++) {
            double value = option_value(k, i, random_bits(random_bits(k->turn, i), attempt * DRAWS + again));
            drawn = !variant_takes(v, i, value);
            p->values[i] = !drawn || k->planner->named[i].count ? value : p->values[i];
        }
        if (k->pinning && i == k->pinned)
            p->values[i] = k->pinned_value;
        if (follows_always(&p->of->parameters[i]) && !k->planner->named[i].count &&
            !v->restrictions[i].only.count)
            p->values[i] =
                followed_value(p, i) + (attempt < DRAWS - 1 && !takes_default_only(v, i) ? p->values[i] : 0);
    }
}

static double fitted(const chooser *k, int index, double value)
{
    const lks_variant *v = k->planner->variant;
    double multiple = (double)required_multiple(v, index);
    if (k->beyond_range && value > (double)v->of->parameters[index].hi && !requires_power_of_two(v, index))
        return ceil(value / multiple) * multiple;
    return fit_size(v, index, value, fmod(value, 16) == 15);
}

/* A case may refuse a size for being odd, or even, and a variant's condition may want rounder sizes. So
 * failing attempts move one size after another up by one, then all of them, and then up to ever greater
 * powers of two. */
static double moved_size(const chooser *k, int move, int which, double size)
{
    if (move <= k->size_count)
        return size + (which == move || move == k->size_count);
    double multiple = ldexp(1, move - k->size_count);
    return ceil(size / multiple) * multiple;
}

static bool make_problem(chooser *k, const double *sizes, lks_problem *p)
{
    const lks_variant *v = k->planner->variant;
    int moves = k->size_count + (v->condition || v->of->variants->condition ? ROUNDINGS : 0);
    problem_init(p, k->planner->binding->of, &k->planner->binding->given);
    k->turn++;
    for (int move = -1; move <= moves; move++)
        for (int attempt = 0; attempt < DRAWS; attempt++) {
            for (int s = 0; s < k->size_count; s++)
                p->values[k->sizes[s]] = fitted(k, k->sizes[s], moved_size(k, move, s, sizes[s]));
            draw_options(k, attempt, p);
            if (!variant_check_problem(v, p).code && !problem_describe(p).code)
                return true;
        }
    return false;
}

static bool is_within(const lks_problem *p, double budget)
{
    return (double)problem_elements(p) <= budget && p->flops <= 256 * budget;
}

/* False if it is over the budget. */
static bool offer(chooser *k, const double *sizes, double budget)
{
    lks_problem p;
    if (!make_problem(k, sizes, &p))
        return true;
    if (is_within(&p, budget))
        plan_add(k->planner, &p, true);
    return is_within(&p, budget);
}

/* One size at `value` and the rest at `others`, or small and unequal if that is 0. With `which` -1, all at
 * `value`. */
static void fill_sizes(const chooser *k, int which, double value, double others, double *sizes)
{
    for (int s = 0; s < k->size_count; s++)
        sizes[s] = which < 0 || s == which ? value
                   : others > 0            ? others
                                           : unequal[(s + k->turn) % COUNT_OF(unequal)];
}

static bool offer_one(chooser *k, int which, double value, double others, double budget)
{
    double sizes[MAX_PARAMETERS] = {0};
    fill_sizes(k, which, value, others, sizes);
    return offer(k, sizes, budget);
}

/* The largest that the budget allows, a little off a power of two unless it is the top of the range. */
static void offer_largest(chooser *k, int which, double others, double budget)
{
    double top = 1;
    for (int s = 0; s < k->size_count; s++)
        if (which < 0 || s == which)
            top = fmax(top, (double)k->planner->binding->of->parameters[k->sizes[s]].hi);
    for (int halved = 0; top >= 1 && !offer_one(k, which, top + (halved ? 3 : 0), others, budget); halved++)
        top = floor(top / 2);
}

static void offer_mixed(chooser *k, double budget)
{
    double sizes[MAX_PARAMETERS] = {0};
    uint64_t seed = k->turn;
    for (int halved = 0; halved < 40; halved++) {
        for (int s = 0; s < k->size_count; s++) {
            double top = fmin((double)k->planner->binding->of->parameters[k->sizes[s]].hi, budget);
            sizes[s] = ceil(pow(ldexp(top, -halved), 0.3 + 0.7 * random_unit(seed, s)));
        }
        if (offer(k, sizes, budget))
            return;
    }
}

/* The first at which some buffer passes 2^31 elements, where a 32-bit index overflows. */
static void offer_huge(chooser *k)
{
    double sizes[MAX_PARAMETERS] = {0};
    lks_problem p;
    for (int step = 0; step < 1100; step++) {
        fill_sizes(k, -1, ceil(pow(1.02, step)), 0, sizes);
        if (!make_problem(k, sizes, &p))
            continue;
        EACH_BUFFER (i, &p)
            if (shape_elements(&p.buffers[i].shape) > (1LL << 31) + SMALL) {
                if (p.flops < 0x1p40)
                    plan_add(k->planner, &p, true);
                return;
            }
    }
}

/* The middle and the top of each integer option, which the draws reach seldom or never. With no size, the
 * options are all that there is to vary, so each value of a short one is tried. */
static void offer_option_tops(chooser *k)
{
    const lks_case *c = k->planner->binding->of;
    const int64_t real_top = 1 << 16; /* beyond this, the top of a range only says that there is no limit */
    k->pinning = true;
    EACH_PARAMETER (i, c) {
        const parameter *of = &c->parameters[i];
        int64_t span = of->hi - of->lo, step = !k->size_count && span < 32 ? 1 : GREATER(span / 2 - 1, 1);
        if (of->kind != PARAMETER_INT || k->planner->named[i].count || span > real_top ||
            (span < 4 && k->size_count))
            continue;
        k->pinned = i;
        for (int64_t value = of->hi; value >= of->lo; value -= step) {
            k->pinned_value = (double)value;
            if (!offer_one(k, -1, 33, 0, SMALL / 8.0))
                offer_one(k, -1, 5, 0, SMALL / 8.0);
        }
    }
    k->pinning = false;
}

/* A grid has at most 65535 blocks along y and z, and 16-bit indices end there too. A port may rely on its
 * declared range, so beyond that a failure counts only if the same problem passes just short of the limit. */
static void offer_thin(chooser *k, int which)
{
    enum { LIMIT = 65535, LEAST_TOP = 128 }; /* a size that stops below this is no batch or row count */
    const lks_variant *v = k->planner->variant;
    int index = k->sizes[which];
    int64_t top = v->of->parameters[index].hi, multiple = required_multiple(v, index);
    double sizes[MAX_PARAMETERS] = {0};
    lks_problem p;
    fill_sizes(k, which, LIMIT + 2, 1, sizes);
    k->beyond_range = true;
    bool made =
        top >= LEAST_TOP && make_problem(k, sizes, &p) && p.values[index] > LIMIT && is_within(&p, MEDIUM);
    k->beyond_range = false;
    planned_problem *entry = made ? plan_add(k->planner, &p, true) : NULL;
    if (entry && p.values[index] > (double)top) {
        entry->control = values_copy(&entry->params);
        values_set_integer(&entry->control, v->of->parameters[index].name, LIMIT / multiple * multiple);
    }
}

static void offer_empty(chooser *k)
{
    for (int s = 0; s < k->size_count; s++)
        if (!k->planner->binding->of->parameters[k->sizes[s]].lo) {
            offer_one(k, s, 0, 0, SMALL);
            offer_one(k, s, 0, 33, SMALL);
            offer_one(k, -1, 0, 0, SMALL);
        }
}

static void offer_thorough(chooser *k)
{
    for (int i = 0; i < 100; i++)
        offer_mixed(k, i % 10 ? SMALL : MEDIUM);
    k->beyond_range = true;
    for (int s = 0; s < k->size_count; s++) {
        offer_one(k, s, 65537, 1, LARGE);
        offer_one(k, s, 65536 * 64 + 1, 1, 4 * LARGE);
    }
    offer_huge(k);
}

void plan_edges(planner *n)
{
    const lks_case *c = n->binding->of;
    chooser k = {.planner = n};
    EACH_PARAMETER (i, c)
        if (c->parameters[i].kind == PARAMETER_SIZE)
            k.sizes[k.size_count++] = i;
    double sizes[MAX_PARAMETERS] = {0};
    for (int step = 0; step < 4; step++) {
        for (int s = 0; s < k.size_count; s++)
            sizes[s] = fit_size(n->variant, k.sizes[s], 1, false) +
                       step * (double)required_multiple(n->variant, k.sizes[s]);
        offer(&k, sizes, step ? MEDIUM : INFINITY);
    }
    for (size_t i = 0; i < COUNT_OF(tied_edges); i++)
        offer_one(&k, -1, tied_edges[i], 0, SMALL);
    for (int s = 0; s < k.size_count && k.size_count > 1; s++) {
        for (size_t i = 0; i < COUNT_OF(lone_edges); i++)
            if (i < 2 || (i + s) % k.size_count < 3) /* with many sizes, they share the edges */
                offer_one(&k, s, lone_edges[i], 0, SMALL);
        offer_largest(&k, s, 1, LARGE);
        offer_largest(&k, s, 2, SMALL); /* many short rows, some of which will cancel */
    }
    for (int i = 0; i < (k.size_count > 1 ? 16 : 4); i++)
        offer_mixed(&k, i ? SMALL / 2 : MEDIUM);
    offer_largest(&k, -1, 0, MEDIUM);
    offer_largest(&k, -1, 0, k.size_count > 1 ? LARGE / 4 : LARGE);
    offer_empty(&k);
    offer_option_tops(&k);
    for (int s = 0; s < k.size_count && n->kind != PLAN_THOROUGH; s++)
        offer_thin(&k, s);
    if (n->kind == PLAN_THOROUGH)
        offer_thorough(&k);
}
