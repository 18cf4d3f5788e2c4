#include "compare/worker/judge/shelf.h"

#include <inttypes.h>

static text_set keys;
static LIST_OF(expectation *) kept; /* at each key's number; NULL while it is out, or if it was not kept */
static size_t room, used;

void shelf_set_room(size_t bytes)
{
    room = bytes;
}

/* All that an expectation depends on, unless it is personal. A judge sees one command's files. */
static char *key_of(const lks_problem *p, data_choice data, const tolerance *user)
{
    const lks_variant *v = p->variant;
    char *key = text_of("%s %d %" PRIx64 " %a %a", p->of->name, data.kind, data.seed, declared_roundoff(v),
                        v->model_limit);
    EACH_PARAMETER (i, p->of)
        text_add(&key, " %a", p->values[i]);
    EACH_BUFFER (i, p)
        text_add(&key, " %d", stored_type(v, &p->buffers[i]));
    if (user)
        text_add(&key, " %a %a", user->absolute, user->relative);
    return key;
}

lks_status shelf_take(const lks_problem *p, data_choice data, const tolerance *user, expectation **e,
                      int *place)
{
    char *key = key_of(p, data, user);
    *place = set_add(&keys, key);
    free(key);
    if (*place == kept.count)
        LIST_ADD(kept, NULL);
    *e = kept.at[*place];
    kept.at[*place] = NULL;
    if (*e) {
        used -= expectation_bytes(*e);
        return success();
    }
    *e = zeroed(1, sizeof **e);
    return expectation_begin(*e, p, data, user);
}

void shelf_give_back(expectation *e, int place)
{
    if (!e->complete || e->personal || kept.at[place] || used + expectation_bytes(e) > room) {
        expectation_free(e);
        return;
    }
    used += expectation_bytes(e);
    kept.at[place] = e;
}

void shelf_clear(void)
{
    EACH (e, kept)
        if (*e)
            expectation_free(*e);
    free(kept.at);
    set_free(&keys);
    kept.at = NULL;
    kept.count = 0;
    used = 0;
}
