/* What a case's runs found, in words and pictures. */
#include "compare/program/report/report.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_PICTURE_BYTES = 8 << 20 };

/* The shrunk problem, or NULL. */
static const diagnosis *diagnosis_of(const case_results *s, const variant_results *c)
{
    EACH (d, c->wrong_in->diagnoses)
        if (text_is(d->case_name, s->name) && text_is(d->variant, c->variant))
            return d;
    return NULL;
}

static void write_failure(report *r, const case_results *s, const variant_results *c)
{
    static const finding none;
    const diagnosis *shrunk = diagnosis_of(s, c);
    const result *first = c->first_wrong;
    const finding *f = shrunk ? &shrunk->finding : first->finding ? first->finding : &none;
    html(r->body, "<div class=\"finding\"><h3>%s is wrong on %d of %d problem%s</h3><dl>\n", c->label,
         c->wrong, c->wrong + c->passed, plural(c->wrong + c->passed));
    html_term(r->body, "Problem",
              keep(&r->pool, values_text(shrunk ? &shrunk->params : &first->params, NULL)));
    html_term(r->body, "Found", *or_empty(f->what) ? f->what : first->reason);
    if (f->values && f->values->wrong)
        html_term(r->body, "Where",
                  kept_text(&r->pool, "%" PRId64 " of %" PRId64 " elements: %s", f->values->wrong,
                            f->values->elements, or_empty(f->values->where)));
    html_term(r->body, "When", f->context);
    html_term(r->body, "Likely cause", f->cause);
    if (*or_empty(f->advice))
        html(r->body, "<dt>Declare</dt><dd><code>%s</code></dd>\n", f->advice);
    if (shrunk && *or_empty(shrunk->replay))
        html(r->body, "<dt>Replay</dt><dd><code>%s</code></dd>\n", shrunk->replay);
    html(r->body, "</dl></div>\n");
}

static void write_notes(report *r, const case_results *s)
{
    text_set said = {0};
    EACH (e, s->all)
        EACH (note, e->result->notes) {
            if (!**note || !set_add_new(&said, *note))
                continue;
            if (said.texts.count == 1)
                html(r->body, "<details><summary>The case's notes</summary><ul>\n");
            html(r->body, "<li>%s <span class=\"faint\">(%s, %s)</span></li>\n", *note, e->by->label,
                 e->problem);
        }
    if (said.texts.count)
        html(r->body, "</ul></details>\n");
    set_free(&said);
}

/* Each kind once for each variant. */
static void write_cautions(report *r, const case_results *s)
{
    int(*counts)[CAUTION_KINDS] = zeroed(s->variant_count, sizeof *counts);
    EACH (e, s->all)
        EACH (c, timing_of(e)->cautions)
            counts[e->by - s->variants][c->kind]++;
    EACH (e, s->all)
        EACH (c, timing_of(e)->cautions) {
            int *unsaid = &counts[e->by - s->variants][c->kind], more = *unsaid - 1;
            if (*unsaid)
                html(r->body,
                     more ? "<p class=\"notice\">%s at %s: %s. Likewise on %d more problem%s.</p>\n"
                          : "<p class=\"notice\">%s at %s: %s.</p>\n",
                     e->by->label, e->problem, or_empty(c->text), more, plural(more));
            *unsaid = 0;
        }
    free(counts);
}

void write_findings(report *r, const case_results *s)
{
    for (const variant_results *c = s->variants; c < s->variants + s->variant_count; c++)
        if (c->wrong)
            write_failure(r, s, c);
    write_cautions(r, s);
    write_notes(r, s);
}

/* It starts with a PNG's signature, and holds nothing that could leave the attribute. */
static bool is_base64_png(const char *text)
{
    size_t length = strlen(text);
    return length <= MOST_PICTURE_BYTES && strncmp(text, "iVBORw0KGg", 10) == 0 &&
           strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=") == length;
}

void write_pictures(report *r, const case_results *s)
{
    text_set shown = {0};
    EACH (run, *r->runs)
        EACH (p, run->pictures) {
            const char *png = or_empty(p->png), *caption = or_empty(p->caption);
            if (!text_is(p->case_name, s->name) || !set_add_new(&shown, caption))
                continue;
            if (is_base64_png(png))
                html(r->body,
                     "<figure class=\"picture\"><img alt=\"A result of %s\" src=\"data:image/png;base64,%s\">"
                     "<figcaption>%s</figcaption></figure>\n",
                     s->name, png, caption);
            else
                html(r->body,
                     "<p class=\"notice\">A picture is left out: it is not a PNG of under 6 MB.</p>\n");
        }
    set_free(&shown);
}
