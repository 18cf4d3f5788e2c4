/* The top of the page: whether all is well, and a row for each variant. */
#include "compare/program/report/report.h"

#include <math.h>

/* Returns the number of variants. */
static int write_headline(report *r)
{
    int wrong = 0, passed = 0, skipped = 0;
    EACH (s, r->cases)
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

static void add_notices(report *r, text_set *notices, const recorded_run *run, const char *where)
{
    const machine *m = &run->start.machine;
    bool timed = false, skipped_cuda = false;
    EACH (one, run->results) {
        timed = timed || has_time(one);
        skipped_cuda = skipped_cuda || (text_is(one->backend, "cuda") && one->verdict == VERDICT_SKIP);
    }
    if (skipped_cuda && *or_empty(m->no_gpu))
        set_add(notices, kept_text(&r->pool, "The CUDA variants were skipped%s (%s).", where, m->no_gpu));
    EACH (warning, m->warnings)
        if (timed && **warning)
            set_add(notices, kept_text(&r->pool, "Warning%s: %s.", where, *warning));
    EACH (note, run->notes)
        set_add(notices, kept_text(&r->pool, "%s.", *note));
    if (!run_finished(run))
        set_add(notices,
                kept_text(&r->pool, "A run in %s did not finish, so problems are missing.", run->file));
}

/* What a reader should know before trusting the figures, each once. */
static void write_notices(report *r)
{
    text_set notices = {0};
    EACH (run, *r->runs)
        add_notices(r, &notices, run,
                    r->machine_count > 1 ? kept_text(&r->pool, " on %s", run->machine_name) : "");
    EACH (notice, notices.texts)
        html(r->body, "<p class=\"notice\">%s</p>\n", *notice);
    set_free(&notices);
}

static void write_tags(report *r, const variant_results *c, bool user_tolerance, bool cautioned)
{
    const char *tags[] = {text_is(c->first->backend, "cuda") ? "CUDA" : "", c->first->peer ? "peer" : "",
                          or_empty(c->first->precision), user_tolerance ? "user's tolerance" : "",
                          cautioned ? "caution" : ""};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (*tags[i])
            html(r->body, " <span class=\"tag\">%s</span>", tags[i]);
}

static const char *remark_on(report *r, const variant_results *c)
{
    const finding *f = c->wrong ? c->first_wrong->finding : NULL;
    if (c->wrong)
        return f && *or_empty(f->cause) ? f->cause : or_empty(c->first_wrong->reason);
    if (!c->passed)
        return or_empty(c->first_skip->reason);
    return c->skipped ? kept_text(&r->pool, "%d skipped%s %s", c->skipped,
                                  c->skipped > 1 ? ", the first as" : ":", or_empty(c->first_skip->reason))
                      : "";
}

static void write_row(report *r, const case_results *s, const variant_results *c)
{
    double worst = NAN, gains[] = {NAN, NAN};
    bool user_tolerance = false, cautioned = false;
    EACH (e, s->all)
        if (e->by == c) {
            worst = fmax(worst, error_share(e));
            cautioned = cautioned || timing_of(e)->cautions.count;
            gains[0] = fmax(gains[0], speed_up(e));
            gains[1] = fmax(gains[1], speed_up_with_transfers(e));
            user_tolerance = user_tolerance || (e->result->error && e->result->error->basis == BASIS_USER);
        }
    const char *kind = c->wrong ? "fail" : c->passed ? "pass" : "skip";
    html(r->body, "<tr><td class=\"variant\">%s", c->label);
    write_tags(r, c, user_tolerance, cautioned);
    html(r->body, "</td><td><span class=\"badge %s\">%s</span></td>", kind,
         c->wrong ? verdict_word(c->first_wrong->verdict) : kind);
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
        EACH (s, r->cases) {
            if (has_wrong(s) != wrong || !s->variant_count)
                continue;
            html(r->body, "<tbody><tr><th colspan=\"7\"><a href=\"#case-%d\">%s</a></th></tr>\n",
                 (int)(s - r->cases.at) + 1, s->name);
            for (int colour = 0; colour <= s->variant_count; colour++)
                for (const variant_results *c = s->variants; c < s->variants + s->variant_count; c++)
                    if (c->colour == colour)
                        write_row(r, s, c);
            html(r->body, "</tbody>\n");
        }
    html_table_end(r->body);
    html(r->body, "</section>\n");
}
