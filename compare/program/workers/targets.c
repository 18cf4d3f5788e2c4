#include "compare/program/workers/targets.h"

#include <assert.h>
#include <fnmatch.h>

static bool matches(const char *pattern, const char *name)
{
    return text_is(pattern, name) || fnmatch(pattern, name, 0) == 0;
}

/* With plug-ins, only the cases that they add or extend. */
static bool is_in_reach(const session *s, const case_info *of)
{
    bool reached = !s->plugins.count;
    EACH (v, of->variants)
        reached = reached || v->plugin;
    return reached;
}

static bool comes_with_case(const session *s, const variant_info *v)
{
    return !s->plugins.count || v->plugin || v->peer || v->is_reference;
}

static bool selects(const session *s, const char *pattern, target *t)
{
    const char *slash = strchr(pattern, '/');
    char *of = text_of("%.*s", (int)strcspn(pattern, "/"), pattern);
    bool selected = matches(of, t->of->name) &&
                    (slash ? matches(slash + 1, t->variant->name) : comes_with_case(s, t->variant));
    t->named = t->named || (selected && slash && text_is(t->variant->name, slash + 1));
    free(of);
    return selected;
}

static lks_status complain(const session *s, const char *pattern)
{
    char *cases = NULL, *variants = NULL, *name = text_of("%.*s", (int)strcspn(pattern, "/"), pattern);
    EACH (of, s->catalog.cases) {
        if (!is_in_reach(s, of))
            continue;
        text_join(&cases, ", ", "%s", of->name);
        for (int i = 0; text_is(of->name, name) && i < of->variants.count; i++)
            text_join(&variants, ", ", "%s", of->variants.at[i].name);
    }
    lks_status status = bad_input("nothing is called '%.150s'; the %s are %.300s", pattern,
                                  variants ? "case's variants" : "cases", variants ? variants : cases);
    free(cases);
    free(variants);
    free(name);
    return status;
}

static void add_targets(session *s, const case_info *of, const text_list *patterns, bool *used)
{
    int first = s->targets.count;
    bool any = false;
    EACH (v, of->variants) {
        target t = {.of = of, .variant = v};
        bool selected = !patterns->count && comes_with_case(s, v);
        for (int i = 0; i < patterns->count; i++)
            if (selects(s, patterns->at[i], &t))
                selected = used[i] = true;
        any = any || selected;
        if (selected || (s->settings.baseline && text_is(v->name, baseline_of(s, of))))
            LIST_ADD(s->targets, t);
    }
    s->targets.count = any ? s->targets.count : first;
}

static lks_status check_named(const session *s, const char *option, const char *name)
{
    char *variants = NULL;
    bool found = !name;
    EACH (t, s->targets)
        EACH (v, t->of->variants)
            found = found || text_is(v->name, name);
    if (found || !s->targets.at)
        return success();
    assert(s->targets.at);
    EACH (v, s->targets.at->of->variants)
        text_join(&variants, ", ", "%s", v->name);
    lks_status status = bad_input("%s is '%.100s', which is no variant; %.100s has %.250s", option, name,
                                  s->targets.at->of->name, variants);
    free(variants);
    return status;
}

lks_status choose_targets(session *s, const text_list *patterns)
{
    bool *used = zeroed(patterns->count, sizeof *used);
    EACH (of, s->catalog.cases)
        if (is_in_reach(s, of))
            add_targets(s, of, patterns, used);
    lks_status status = success();
    for (int i = 0; i < patterns->count && !status.code; i++)
        status = used[i] ? success() : complain(s, patterns->at[i]);
    free(used);
    TRY(status);
    TRY(check_named(s, "--baseline", s->settings.baseline_name));
    return check_named(s, "--reference", s->settings.stand_in);
}
