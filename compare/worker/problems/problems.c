/* From lists of values to their product. */
#include "compare/worker/problems/problems.h"

#include <math.h>
#include <stdlib.h>

/* The program keeps every result, which takes a few kilobytes. */
enum { MOST_PROBLEMS = 100000, MOST_RESULTS = 1000000, COMPANION_SIZE = 1024 };

static bool is_size(const lks_case *c, int index)
{
    return c->parameters[index].kind == PARAMETER_SIZE;
}

double fit_size(const lks_variant *v, int index, double value, bool down)
{
    const parameter *of = &v->of->parameters[index];
    double multiple = (double)required_multiple(v, index), lo = (double)of->lo, hi = (double)of->hi;
    const restriction *rules[] = {&v->restrictions[index], &v->of->variants->restrictions[index]};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const restriction *r = rules[i];
        if (r->only.count)
            return values_have(&r->only, value) ? value : r->only.at[(int64_t)value % r->only.count];
        lo = r->accepted ? fmin(fmax(lo, r->lo), r->hi) : lo;
        hi = r->accepted ? fmax(fmin(hi, r->hi), lo) : hi;
    }
    if (requires_power_of_two(v, index) && value > 0) {
        double power = exp2(down ? floor(log2(value)) : ceil(log2(value)));
        return fmax(fmin(fmax(power, multiple), exp2(floor(log2(hi)))), exp2(ceil(log2(fmax(lo, 1)))));
    }
    value = (down ? floor(value / multiple) : ceil(value / multiple)) * multiple;
    return fmax(fmin(value, floor(hi / multiple) * multiple), ceil(lo / multiple) * multiple);
}

/* Each size keeps its remainder, so that a port which needs some multiple still gets it. */
static void add_companion(planned_problem *entry, const lks_problem *p)
{
    lks_problem small = *p;
    EACH_PARAMETER (i, p->of) {
        double value = COMPANION_SIZE + fmod(p->values[i], COMPANION_SIZE);
        if (is_size(p->of, i) && value < p->values[i] && value >= (double)p->of->parameters[i].lo)
            small.values[i] = value;
    }
    EACH_PARAMETER (i, p->of)
        if (follows_always(&p->of->parameters[i]))
            small.values[i] += followed_value(&small, i) - followed_value(p, i);
    if (!p->given->count && !problem_describe(&small).code &&
        problem_elements(&small) * 16 < problem_elements(p))
        entry->companion = problem_params(&small);
}

planned_problem *plan_add(planner *n, const lks_problem *p, bool chosen)
{
    planned_problem entry = {.params = problem_params(p),
                             .elements = problem_elements(p),
                             .flops = p->flops,
                             .chosen = chosen,
                             .costly = is_costly(p)};
    char *key = values_text(&entry.params, NULL);
    bool fresh = set_add_new(&n->seen, key);
    free(key);
    if (!fresh) {
        planned_problem_clear(&entry);
        return NULL;
    }
    LIST_ADD(*n->problems, entry);
    return &n->problems->at[n->problems->count - 1];
}

/* The values of each parameter, and which move together. */
typedef struct {
    value_list values[MAX_PARAMETERS];
    int leader[MAX_PARAMETERS];
    bool named[MAX_PARAMETERS];
} product;

static lks_status read_words(const lks_case *c, const assignments *words, product *all)
{
    EACH_PARAMETER (i, c) {
        const assignment *word = assignments_find(words, c->parameters[i].name);
        if (!word)
            continue;
        all->values[i].count = 0;
        all->named[i] = true;
        TRY(parse_values(&c->parameters[i], word->text, &all->values[i]));
        for (int j = i; j >= 0; j--) {
            const assignment *other = assignments_find(words, c->parameters[j].name);
            all->leader[i] = other && other->tie == word->tie ? j : all->leader[i];
        }
    }
    return success();
}

static void product_free(product *all)
{
    for (int i = 0; i < MAX_PARAMETERS; i++)
        free(all->values[i].at);
}

/* The size with the most values, or failing that any number that has several. */
static int choose_axis(const lks_case *c, const product *all)
{
    int axis = -1, best = 0;
    EACH_PARAMETER (i, c) {
        int merit = all->values[i].count + is_size(c, i) * MOST_PROBLEMS;
        if (all->values[i].count > 1 && c->parameters[i].kind != PARAMETER_CHOICE && merit > best) {
            axis = all->leader[i];
            best = merit;
        }
    }
    return axis;
}

/* The axis moves fastest. Returns false past the last problem. */
static bool pick(const product *all, int axis, int64_t number, lks_problem *p)
{
    int place[MAX_PARAMETERS] = {0};
    for (int turn = p->of->parameter_count; turn >= 0; turn--) {
        int i = turn == p->of->parameter_count ? axis : turn == axis ? -1 : turn;
        if (i >= 0 && all->values[i].count && all->leader[i] == i) {
            place[i] = (int)(number % all->values[i].count);
            number /= all->values[i].count;
        }
    }
    EACH_PARAMETER (i, p->of)
        if (all->values[i].count)
            p->values[i] = all->values[i].at[place[all->leader[i]] % all->values[i].count];
    return number == 0;
}

/* Tied to the axis in the words, or a size that follows one which is. */
static bool moves_with(const lks_case *c, const product *all, int index, int axis)
{
    if (!all->named[index] && is_size(c, index) && c->parameters[index].follows)
        index = c->parameters[index].leader;
    return all->named[index] && all->leader[index] == axis;
}

/* A combination that makes no problem is left out with a note, unless none is left. */
static lks_status add_product(planner *n, const product *all, bool chosen)
{
    const lks_case *c = n->binding->of;
    bool checking = n->kind == PLAN_CHECK || n->kind == PLAN_THOROUGH, any = chosen;
    int axis = choose_axis(c, all);
    lks_status refused = success();
    lks_problem p;
    problem_init(&p, c, &n->binding->given);
    if (pick(all, axis, MOST_PROBLEMS, &p))
        return bad_input("those lists make more than %d problems", MOST_PROBLEMS);
    for (int64_t number = 0; problem_init(&p, c, p.given), pick(all, axis, number, &p); number++) {
        EACH_PARAMETER (i, c) {
            double multiple = (double)required_multiple(checking ? n->variant : c->variants, i);
            p.values[i] = chosen && is_size(c, i) ? ceil(p.values[i] / multiple) * multiple : p.values[i];
        }
        lks_status status = binding_infer(n->binding, &p, all->named);
        refused = status.code ? status : refused;
        any = any || !status.code;
        if (status.code || (chosen && checking && variant_check_problem(n->variant, &p).code))
            continue;
        planned_problem *entry = plan_add(n, &p, chosen);
        for (int i = 0; entry && i < c->parameter_count; i++)
            if (moves_with(c, all, i, axis))
                texts_add(&entry->axis, c->parameters[i].name);
        if (entry && !(chosen && checking))
            add_companion(entry, &p);
    }
    if (any && refused.code && !chosen)
        lks_note(NULL, "some combinations make no problem, and are left out: %.300s", refused.message);
    return any ? success() : refused;
}

/* The user's words overrule those of the case's own problems. */
static lks_status add_words(planner *n, const char *own)
{
    const lks_case *c = n->binding->of;
    text_list words = split_text(own ? own : "", " ");
    assignments parsed = {0};
    product all = {0};
    lks_status status = success();
    for (int i = 0; i < words.count && !status.code; i++)
        status = *words.at[i] ? assignments_add_word(&parsed, c, words.at[i]) : success();
    for (int i = 0; i < parsed.count && !status.code; i++)
        if (find_parameter(c, parsed.at[i].name) < 0)
            status = bad_input("%s has no parameter '%.90s', which its problem '%.200s' names", c->name,
                               parsed.at[i].name, own);
    if (!status.code)
        status = read_words(c, &parsed, &all);
    if (!status.code)
        status = read_words(c, &n->binding->words, &all);
    if (!status.code)
        status = add_product(n, &all, own != NULL);
    product_free(&all);
    assignments_free(&parsed);
    texts_free(&words);
    return status;
}

/* All sizes double together, as far as the first one's range goes or until the problem is large. */
static void add_doubling(planner *n, product *all)
{
    const lks_case *c = n->binding->of;
    int first = -1;
    lks_problem p;
    problem_init(&p, c, &n->binding->given);
    for (int power = 0; power < 40; power++) {
        bool grew = false;
        EACH_PARAMETER (i, c)
            if (is_size(c, i)) {
                p.values[i] = fit_size(c->variants, i, ldexp(1, power), false);
                grew = grew || !values_have(&all->values[i], p.values[i]);
            }
        if (!grew || problem_describe(&p).code)
            continue;
        if (first >= 0 && (problem_elements(&p) > 1 << 26 || p.flops > 0x1p35))
            break;
        EACH_PARAMETER (i, c)
            if (is_size(c, i)) {
                first = first < 0 ? i : first;
                values_add(&all->values[i], p.values[i]);
                all->named[i] = true;
                all->leader[i] = first;
            }
    }
}

static lks_status add_problems(planner *n, product *all)
{
    const lks_case *c = n->binding->of;
    bool fixed = n->binding->given.count > 0;
    TRY(read_words(c, &n->binding->words, all));
    EACH_PARAMETER (i, c) {
        n->named[i] = all->values[i];
        fixed = fixed || (is_size(c, i) && all->named[i]);
    }
    if (fixed)
        return add_product(n, all, false);
    const text_list *own = n->kind == PLAN_SWEEP ? &c->sweeps : &c->checks;
    if (n->kind != PLAN_SWEEP)
        plan_edges(n);
    for (int i = 0; i < own->count; i++)
        TRY(add_words(n, own->at[i]));
    if (n->kind == PLAN_SWEEP && !own->count) {
        add_doubling(n, all);
        TRY(add_product(n, all, true));
    }
    return n->problems->count ? success() : add_words(n, NULL); /* which says why there is none */
}

/* The last tuning parameter moves fastest. */
static lks_status add_tunings(const binding *b, const lks_variant *v, values_list *tunings)
{
    value_list named[MAX_TUNINGS] = {0};
    const value_list *values[MAX_TUNINGS] = {0};
    lks_status status = success();
    double count = 1;
    for (int t = 0; t < v->tuning_count && !status.code; t++) {
        const char *word = binding_word(b, v->tunings[t].name);
        status = word ? parse_values(&v->tunings[t], word, &named[t]) : status;
        values[t] = word ? &named[t] : &v->tunings[t].tried;
        count *= values[t]->count;
    }
    if (!status.code && count >= MOST_PROBLEMS)
        status = bad_input("%s has too many tunings", v->name);
    for (int number = 0; !status.code && number < count; number++) {
        named_values one = {0};
        for (int t = 0, period = (int)count; t < v->tuning_count; t++) {
            period /= values[t]->count;
            set_parameter_value(&one, &v->tunings[t], values[t]->at[number / period % values[t]->count]);
        }
        LIST_ADD(*tunings, one);
    }
    for (int t = 0; t < MAX_TUNINGS; t++)
        free(named[t].at);
    return status;
}

lks_status make_plan(binding *b, const lks_variant *v, plan_kind kind, problem_plan *plan)
{
    planner n = {.binding = b, .variant = v, .kind = kind, .problems = &plan->problems};
    product all = {0};
    lks_status status = add_problems(&n, &all);
    product_free(&all);
    set_free(&n.seen);
    TRY(status);
    TRY(add_tunings(b, v, &plan->tunings));
    return (double)plan->problems.count * plan->tunings.count > MOST_RESULTS
               ? bad_input("%d problems times %d tunings of %s make more than %d checks",
                           plan->problems.count, plan->tunings.count, v->name, MOST_RESULTS)
               : success();
}

lks_status sole_problem(binding *b, const lks_variant *v, lks_problem *p)
{
    product all = {0};
    problem_plan plan = {0};
    lks_status status = read_words(b->of, &b->words, &all);
    problem_init(p, b->of, &b->given);
    p->variant = v;
    if (!status.code && pick(&all, -1, 1, p))
        status = bad_input("this command takes one value for each parameter; lockstep sweep takes lists");
    if (!status.code)
        status = add_tunings(b, v, &plan.tunings);
    if (!status.code)
        status = problem_set_params(p, plan.tunings.at);
    if (!status.code && pick(&all, -1, 0, p))
        status = binding_infer(b, p, all.named);
    product_free(&all);
    problem_plan_clear(&plan);
    return status;
}
