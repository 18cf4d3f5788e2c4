/* What a case's runs found, in words and pictures. */
#include "compare/program/report/report.h"

#include <string.h>

enum { MOST_PICTURE_BYTES = 8 << 20 };

/* The shrunk problem where the run has one, and otherwise the first that failed. */
static const json_t *failure_of(const case_results *s, const variant_results *c)
{
    size_t i;
    json_t *diagnosis;
    EACH_ENTRY (e, s->all)
        if (e->result == c->first_wrong)
            json_array_foreach (run_records(e->run, "diagnosis"), i, diagnosis)
                if (field_is(diagnosis, "case", s->name) && field_is(diagnosis, "variant", c->variant))
                    return diagnosis;
    return c->first_wrong;
}

static void write_failure(report *r, const case_results *s, const variant_results *c)
{
    const json_t *shown = failure_of(s, c), *finding = json_object_get(shown, "finding");
    html(r->body, "<div class=\"finding\"><h3>%s is wrong on %d of %d problem%s</h3><dl>\n", c->label,
         c->wrong, c->wrong + c->passed, plural(c->wrong + c->passed));
    html_term(r->body, "Problem", keep(&r->pool, params_as_text(json_object_get(shown, "params"), NULL)));
    html_term(r->body, "Found",
              *get_text(finding, "what") ? get_text(finding, "what") : get_text(c->first_wrong, "reason"));
    if (get_integer(finding, "wrong"))
        html_term(r->body, "Where",
                  kept_text(&r->pool, "%.0f of %.0f elements: %s", get_number(finding, "wrong"),
                            get_number(finding, "elements"), get_text(finding, "where")));
    html_term(r->body, "When", get_text(finding, "context"));
    html_term(r->body, "Likely cause", get_text(finding, "cause"));
    if (*get_text(finding, "advice"))
        html(r->body, "<dt>Declare</dt><dd><code>%s</code></dd>\n", get_text(finding, "advice"));
    if (*get_text(shown, "replay"))
        html(r->body, "<dt>Replay</dt><dd><code>%s</code></dd>\n", get_text(shown, "replay"));
    html(r->body, "</dl></div>\n");
}

static void write_notes(report *r, const case_results *s)
{
    json_t *said = json_object(), *note;
    size_t i;
    EACH_ENTRY (e, s->all)
        json_array_foreach (json_object_get(e->result, "notes"), i, note) {
            const char *text = json_string_value(note);
            if (!text || json_object_get(said, text))
                continue;
            if (!json_object_size(said))
                html(r->body, "<details><summary>The case's notes</summary><ul>\n");
            put(said, text, json_true());
            html(r->body, "<li>%s <span class=\"faint\">(%s, %s)</span></li>\n", text, e->by->label,
                 e->problem);
        }
    if (json_object_size(said))
        html(r->body, "</ul></details>\n");
    json_decref(said);
}

/* Each kind once for each variant. */
static void write_cautions(report *r, const case_results *s)
{
    json_t *said = json_object(), *caution, *first;
    const char *key;
    size_t i;
    EACH_ENTRY (e, s->all)
        json_array_foreach (json_object_get(e->result, "cautions"), i, caution) {
            first = object_at(said, kept_text(&r->pool, "%s %s", e->by->label, get_text(caution, "kind")));
            if (!json_object_size(first))
                put(first, "text",
                    json_text("%s at %s: %s.", e->by->label, e->problem, get_text(caution, "text")));
            put(first, "count", json_integer(get_integer(first, "count") + 1));
        }
    json_object_foreach (said, key, first) {
        int more = (int)get_integer(first, "count") - 1;
        html(r->body,
             more ? "<p class=\"notice\">%s Likewise on %d more problem%s.</p>\n"
                  : "<p class=\"notice\">%s</p>\n",
             get_text(first, "text"), more, plural(more));
    }
    json_decref(said);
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
    json_t *shown = json_object(), *run, *picture;
    size_t i, j;
    json_array_foreach (r->runs, i, run)
        json_array_foreach (run_records(run, "picture"), j, picture) {
            const char *png = get_text(picture, "png"), *caption = get_text(picture, "caption");
            if (!field_is(picture, "case", s->name) || json_object_get(shown, caption))
                continue;
            put(shown, caption, json_true());
            if (is_base64_png(png))
                html(r->body,
                     "<figure class=\"picture\"><img alt=\"A result of %s\" src=\"data:image/png;base64,%s\">"
                     "<figcaption>%s</figcaption></figure>\n",
                     s->name, png, caption);
            else
                html(r->body,
                     "<p class=\"notice\">A picture is left out: it is not a PNG of under 6 MB.</p>\n");
        }
    json_decref(shown);
}
