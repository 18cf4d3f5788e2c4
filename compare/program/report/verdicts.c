/* The top of the page: whether all is well, and a row for each variant. */
#include "compare/program/report/report.h"

#include <math.h>

/* Returns the number of variants. */
static int write_headline(report *r)
{
    int wrong = 0, passed = 0, skipped = 0;
    for (const case_results *s = r->studies; s < r->studies + r->study_count; s++)
        for (const variant_results *c = s->variants; c < s->variants + s->variant_count; c++)
            *(c->wrong ? &wrong : c->passed ? &passed : &skipped) += 1;
    char *text = NULL;
    if (wrong)
        text_add(&text, "%d variant%s wrong.", wrong, wrong == 1 ? " is" : "s are");
    if (passed)
        text_join(&text, " ", "%d %s%s.", passed,
                  wrong         ? ""
                  : passed == 1 ? "variant "
                                : "variants ",
                  passed == 1 ? "passes" : "pass");
    if (!text)
        text_add(&text, "Nothing was checked.");
    if (skipped)
        text_add(&text, " %d %s skipped.", skipped, skipped == 1 ? "was" : "were");
    html(r->body, "<p class=\"headline %s\">%s</p>\n",
         wrong    ? "fail"
         : passed ? "pass"
                  : "skip",
         (char *)keep(&r->pool, text));
    return wrong + passed + skipped;
}

static void add_notices(report *r, json_t *notices, const json_t *run, const char *where)
{
    const json_t *about = json_object_get(run, "about");
    bool timed = false, skipped_cuda = false;
    json_t *item;
    size_t i;
    json_array_foreach (run_records(run, "result"), i, item) {
        timed = timed || result_is_timed(item);
        skipped_cuda =
            skipped_cuda || (field_is(item, "backend", "cuda") && field_is(item, "verdict", "skip"));
    }
    if (skipped_cuda && *get_text(about, "no_gpu"))
        put(notices,
            kept_text(&r->pool, "The CUDA variants were skipped%s (%s).", where, get_text(about, "no_gpu")),
            json_true());
    json_array_foreach (timed ? json_object_get(about, "warnings") : NULL, i, item)
        if (json_is_string(item))
            put(notices, kept_text(&r->pool, "Warning%s: %s.", where, json_string_value(item)), json_true());
    json_array_foreach (json_object_get(run, "notes"), i, item)
        put(notices, kept_text(&r->pool, "%s.", json_string_value(item)), json_true());
    if (*get_text(about, "work") && !run_records(run, "end"))
        put(notices,
            kept_text(&r->pool, "A run in %s did not finish, so problems are missing.",
                      get_text(run, "file")),
            json_true());
}

/* What a reader should know before trusting the figures, each once. */
static void write_notices(report *r)
{
    json_t *notices = json_object(), *run, *value;
    const char *notice;
    size_t i;
    json_array_foreach (r->runs, i, run)
        add_notices(r, notices, run,
                    r->machine_count > 1
                        ? kept_text(&r->pool, " on %s", (char *)keep(&r->pool, run_machine(run)))
                        : "");
    json_object_foreach (notices, notice, value)
        html(r->body, "<p class=\"notice\">%s</p>\n", notice);
    json_decref(notices);
}

static void write_tags(report *r, const variant_results *c, bool user_tolerance, bool cautioned)
{
    const char *tags[] = {field_is(c->first, "backend", "cuda") ? "CUDA" : "",
                          get_flag(c->first, "peer") ? "peer" : "", get_text(c->first, "precision"),
                          user_tolerance ? "user's tolerance" : "", cautioned ? "caution" : ""};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (*tags[i])
            html(r->body, " <span class=\"tag\">%s</span>", tags[i]);
}

static const char *remark_on(report *r, const variant_results *c)
{
    const char *cause = get_text(json_object_get(c->first_wrong, "finding"), "cause");
    if (c->wrong)
        return *cause ? cause : get_text(c->first_wrong, "reason");
    if (!c->passed)
        return get_text(c->first_skip, "reason");
    return c->skipped ? kept_text(&r->pool, "%d skipped%s %s", c->skipped,
                                  c->skipped > 1 ? ", the first as" : ":", get_text(c->first_skip, "reason"))
                      : "";
}

static void write_row(report *r, const case_results *s, const variant_results *c)
{
    double worst = NAN, gains[] = {NAN, NAN};
    bool user_tolerance = false, cautioned = false;
    EACH_ENTRY (e, s->all)
        if (e->by == c) {
            worst = fmax(worst, error_share(e));
            cautioned = cautioned || json_array_size(json_object_get(e->result, "cautions"));
            gains[0] = fmax(gains[0], speed_up(e));
            gains[1] = fmax(gains[1], speed_up_with_transfers(e));
            user_tolerance = user_tolerance || field_is(json_object_get(e->result, "error"), "basis", "user");
        }
    const char *kind = c->wrong ? "fail" : c->passed ? "pass" : "skip";
    html(r->body, "<tr><td class=\"variant\">%s", c->label);
    write_tags(r, c, user_tolerance, cautioned);
    html(r->body, "</td><td><span class=\"badge %s\">%s</span></td>", kind,
         c->wrong ? get_text(c->first_wrong, "verdict") : kind);
    const char *cells[][2] = {
        {"passed", c->wrong    ? kept_text(&r->pool, "%d of %d", c->passed, c->passed + c->wrong)
                   : c->passed ? kept_text(&r->pool, "%d", c->passed)
                               : "-"},
        {"error", worst_error_text(&r->pool, c, worst)},
        {"speed-up", kept_text(&r->pool, "%s", times_figure(gains[0]).text)},
        {"with transfers", kept_text(&r->pool, "%s", times_figure(gains[1]).text)}};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        html(r->body, "<td class=\"n\" data-name=\"%s\">%s</td>", cells[i][0],
             text_is(cells[i][1], "-") ? "" : cells[i][1]);
    html(r->body, "<td class=\"prose\">%s</td></tr>\n", remark_on(r, c));
}

static bool has_wrong(const case_results *s)
{
    for (int i = 0; i < s->variant_count; i++)
        if (s->variants[i].wrong)
            return true;
    return false;
}

void write_verdicts(report *r)
{
    int variants = write_headline(r);
    write_notices(r);
    if (!variants)
        return;
    html(r->body, "<section id=\"verdicts\">\n");
    html_table(r->body, "Variant|Verdict|>Problems passed|>Worst error, of its bound|>Best speed‑up|>Best "
                        "with transfers|Remark");
    for (int wrong = 1; wrong >= 0; wrong--)
        for (const case_results *s = r->studies; s < r->studies + r->study_count; s++) {
            if (has_wrong(s) != wrong || !s->variant_count)
                continue;
            html(r->body, "<tbody><tr><th colspan=\"7\"><a href=\"#case-%d\">%s</a></th></tr>\n",
                 (int)(s - r->studies) + 1, s->name);
            for (int colour = 0; colour <= s->variant_count; colour++)
                for (const variant_results *c = s->variants; c < s->variants + s->variant_count; c++)
                    if (c->colour == colour)
                        write_row(r, s, c);
            html(r->body, "</tbody>\n");
        }
    html_table_end(r->body);
    html(r->body, "</section>\n");
}
