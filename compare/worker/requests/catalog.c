/* The cases and variants, as the program needs them for `list` and for choosing targets. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/problems/problems.h"

static json_t *parameter_entry(const lks_case *c, int index)
{
    static const char *const kinds[] = {[PARAMETER_SIZE] = "size",
                                        [PARAMETER_INT] = "integer",
                                        [PARAMETER_REAL] = "real",
                                        [PARAMETER_CHOICE] = "choice"};
    const parameter *p = &c->parameters[index];
    json_t *entry = json_pack("{ss so sI sI}", "kind", kinds[p->kind], "default",
                              parameter_json(p, parameter_default(c, index)), "lo", (json_int_t)p->lo, "hi",
                              (json_int_t)p->hi);
    for (int i = 0; i < p->choices.count; i++)
        push(list_at(entry, "choices"), json_string(p->choices.at[i]));
    return entry;
}

static json_t *variant_entry(const lks_variant *v)
{
    json_t *entry =
        json_pack("{ss ss si sb sb ss*}", "name", v->name, "backend",
                  v->backend == LKS_CUDA ? "cuda" : "host", "plugin", v->plugin, "peer", v->flags & LKS_PEER,
                  "preferred", v->flags & LKS_PREFERRED, "precision", declared_precision(v));
    EACH_PARAMETER (i, v->of) {
        const char *name = v->of->parameters[i].name;
        if (required_multiple(v, i) > 1)
            put(object_at(entry, "multiples"), name, json_integer(required_multiple(v, i)));
        if (v->restrictions[i].accepted)
            put(object_at(entry, "accepts"), name, json_text("%s", v->restrictions[i].accepted));
    }
    for (const parameter *t = v->tunings; t < v->tunings + v->tuning_count; t++)
        for (int i = 0; i < t->tried.count; i++)
            push(list_at(object_at(entry, "tunings"), t->name), parameter_json(t, t->tried.at[i]));
    return entry;
}

static lks_status answer_buffers(const json_t *request, json_t *entry)
{
    const lks_case *c = find_case(worker_registry(), get_text(request, "case"));
    static const char *const roles[] = {[ROLE_INPUT] = "input",
                                        [ROLE_OUTPUT] = "output",
                                        [ROLE_INOUT] = "in-out",
                                        [ROLE_SCRATCH] = "scratch"};
    lks_problem p;
    problem_init(&p, c, NULL);
    problem_describe(&p); /* defaults that make no problem may still have named the buffers */
    EACH_BUFFER (i, &p) {
        const lks_buffer *b = &p.buffers[i];
        put(object_at(entry, "buffers"), b->name,
            json_pack("{ss ss ss}", "role", roles[b->role], "type", dtype_of(b->type)->name, "shape",
                      shape_as_text(&b->shape).text));
    }
    return success();
}
REQUEST("buffers", answer_buffers);

static lks_status answer_catalog(const json_t *request, json_t *reply)
{
    (void)request;
    for (const lks_case *c = worker_registry()->cases; c; c = c->next) {
        if (find_case(c->registry, c->name) != c)
            continue;
        json_t *entry = json_pack("{ss si sb s{}}", "name", c->name, "plugin", c->plugin, "oracle",
                                  c->oracle != NULL, "parameters");
        EACH_PARAMETER (i, c)
            put(object_at(entry, "parameters"), c->parameters[i].name, parameter_entry(c, i));
        for (const lks_variant *v = c->variants; v; v = v->next)
            if (find_variant(c, v->name) == v)
                push(list_at(entry, "variants"), variant_entry(v));

        push(list_at(reply, "cases"), entry);
    }
    return success();
}
REQUEST("catalog", answer_catalog);
