/* Which cases and variants the words of a command select. */
#include "compare/program/workers/session.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool matches(const char *pattern, const char *name)
{
    return text_is(pattern, name) || fnmatch(pattern, name, 0) == 0;
}

static const json_t *variant_at(const json_t *of, size_t index)
{
    return json_array_get(json_object_get(of, "variants"), index);
}

/* With plug-ins, only the cases that they add or extend. */
static bool is_in_reach(const session *s, const json_t *of)
{
    bool reached = !json_array_size(s->plugins);
    for (size_t i = 0; variant_at(of, i); i++)
        reached = reached || get_integer(variant_at(of, i), "plugin");
    return reached;
}

static bool comes_with_case(const session *s, const target *t)
{
    return !json_array_size(s->plugins) || get_integer(t->variant, "plugin") ||
           get_flag(t->variant, "peer") || target_is_reference(t);
}

static bool selects(const session *s, const char *pattern, target *t)
{
    const char *slash = strchr(pattern, '/');
    char *of = text_of("%.*s", (int)strcspn(pattern, "/"), pattern);
    bool selected = matches(of, get_text(t->of, "name")) &&
                    (slash ? matches(slash + 1, get_text(t->variant, "name")) : comes_with_case(s, t));
    t->named = t->named || (selected && slash && field_is(t->variant, "name", slash + 1));
    free(of);
    return selected;
}

static lks_status complain(const session *s, const char *pattern)
{
    char *cases = NULL, *variants = NULL, *name = text_of("%.*s", (int)strcspn(pattern, "/"), pattern);
    size_t index;
    json_t *of;
    json_array_foreach (json_object_get(s->catalog, "cases"), index, of) {
        if (!is_in_reach(s, of))
            continue;
        text_join(&cases, ", ", "%s", get_text(of, "name"));
        for (size_t i = 0; field_is(of, "name", name) && variant_at(of, i); i++)
            text_join(&variants, ", ", "%s", get_text(variant_at(of, i), "name"));
    }
    lks_status status = bad_input("nothing is called '%.150s'; the %s are %.300s", pattern,
                                  variants ? "case's variants" : "cases", variants ? variants : cases);
    free(cases);
    free(variants);
    free(name);
    return status;
}

static void add_targets(session *s, const json_t *of, const json_t *patterns, bool *used, bool baseline)
{
    int first = s->target_count;
    bool any = false;
    for (size_t v = 0; variant_at(of, v); v++) {
        target t = {.of = of, .variant = variant_at(of, v)};
        bool selected = !json_array_size(patterns) && comes_with_case(s, &t);
        for (size_t i = 0; i < json_array_size(patterns); i++)
            if (selects(s, json_string_value(json_array_get(patterns, i)), &t))
                selected = used[i] = true;
        any = any || selected;
        if (!selected && !(baseline && v == 0))
            continue;
        s->targets = must_have(realloc(s->targets, (s->target_count + 1) * sizeof *s->targets));
        s->targets[s->target_count++] = t;
    }
    s->target_count = any ? s->target_count : first;
}

lks_status choose_targets(session *s, const json_t *patterns, bool baseline)
{
    bool *used = zeroed(json_array_size(patterns), sizeof *used);
    size_t index;
    json_t *of;
    json_array_foreach (json_object_get(s->catalog, "cases"), index, of)
        if (is_in_reach(s, of))
            add_targets(s, of, patterns, used, baseline);
    lks_status status = success();
    for (size_t i = 0; i < json_array_size(patterns) && !status.code; i++)
        status = used[i] ? success() : complain(s, json_string_value(json_array_get(patterns, i)));
    free(used);
    return status;
}
