#include "compare/program/check/baseline.h"

#include "compare/records/speed_up.h"

#include <math.h>

/* A job's results are in the order of its problems, so the search starts at the problem's own place. */
const result *result_for(const job *j, const planned_problem *problem, const job *owner)
{
    for (int i = 0, place = (int)(problem - owner->problems.at); i < j->results.count; i++) {
        const result *r = &j->results.at[(place + i) % j->results.count];
        if (values_hold_all(&r->params, &problem->params))
            return r;
    }
    return NULL;
}

const timing *timing_for(const job *j, const planned_problem *problem, const job *owner)
{
    const result *r = result_for(j, problem, owner);
    return r && has_passed(r) && !j->diagnosis ? r->timing : NULL;
}

static bool is_baseline(const job *j)
{
    return text_is(j->target->variant->name, baseline_of(j->session, j->target->of));
}

static bool is_peer(const job *j)
{
    return j->target->variant->peer;
}

static const timing *fastest(const job *first, const job *end, const planned_problem *problem,
                             bool (*counts)(const job *))
{
    const timing *best = NULL;
    for (const job *j = first; j < end; j++) {
        const timing *t = counts(j) ? timing_for(j, problem, first) : NULL;
        best = t && (!best || t->seconds < best->seconds) ? t : best;
    }
    return best;
}

const timing *baseline_timing(const job *first, const job *end, const planned_problem *problem)
{
    return fastest(first, end, problem, is_baseline);
}

const timing *peer_timing(const job *first, const job *end, const planned_problem *problem)
{
    return fastest(first, end, problem, is_peer);
}

/* The sizes at which a gain is known. */
typedef struct {
    int count;
    double last_loss, first_win; /* after that loss; each is 0 if there is none */
    bool ever_wins;
} contest;

/* The problems that differ only along one axis. */
typedef struct {
    const planned_problem *first;
    contest contests[2]; /* with the data in place, and with copies */
} sweep_line;

/* The losses come first, since the sizes may be in any order. */
static void add_gain(contest *c, double size, double gain, bool wins)
{
    c->count += !wins && !isnan(gain);
    c->ever_wins = c->ever_wins || gain > 1;
    if (!wins && gain <= 1)
        c->last_loss = fmax(c->last_loss, size);
    if (wins && gain > 1 && size > c->last_loss && (c->first_win == 0 || size < c->first_win))
        c->first_win = size;
}

static void print_contest(const contest *c, const text_list *axis)
{
    if (c->first_win == 0 || c->last_loss == 0) {
        fputs(c->first_win > 0 ? "wins at every size"
              : c->ever_wins   ? "loses at the largest size"
                               : "loses at every size",
              stdout);
        return;
    }
    fputs("wins from ", stdout);
    EACH (name, *axis)
        printf("%s=", *name);
    printf("%.0f", c->first_win);
}

/* A new string: the problem's parameters, but for those along its axis and in `common`. */
static char *fixed_text(const planned_problem *problem, const named_values *common)
{
    named_values left_out = values_copy(common);
    EACH (name, problem->axis)
        values_set_integer(&left_out, *name, 0);
    char *text = values_text(&problem->params, &left_out);
    values_clear(&left_out);
    return text;
}

static void print_line(const job *j, const sweep_line *line, const named_values *common)
{
    char *fixed = fixed_text(line->first, common);
    printf("  Against %s, %s%s%s ", baseline_of(j->session, j->target->of), strchr(j->name, '/') + 1,
           *fixed ? " at " : "", fixed);
    print_contest(line->contests, &line->first->axis);
    if (line->contests[1].count) {
        fputs("; with copies, it ", stdout);
        print_contest(line->contests + 1, &line->first->axis);
    }
    puts(".");
    free(fixed);
}

void print_crossovers(const job *j, const job *first, const job *end, const named_values *common)
{
    text_set keys = {0};
    sweep_line *lines = zeroed(first->problems.count, sizeof *lines);
    for (int wins = 0; wins < 2 && !is_baseline(j); wins++)
        EACH (problem, first->problems) {
            if (!problem->axis.count)
                continue;
            char *key = fixed_text(problem, common);
            sweep_line *line = &lines[set_add(&keys, key)];
            const timing *base = baseline_timing(first, end, problem), *own = timing_for(j, problem, first);
            double size = values_real(&problem->params, *problem->axis.at);
            line->first = problem;
            add_gain(line->contests, size, speed_up_over(base, own), wins);
            add_gain(line->contests + 1, size, speed_up_with_copies(base, own), wins);
            free(key);
        }
    for (int i = 0; i < keys.texts.count; i++)
        if (lines[i].contests->count > 1)
            print_line(j, &lines[i], common);
    free(lines);
    set_free(&keys);
}
