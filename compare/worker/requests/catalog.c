/* The cases and variants, as the program needs them for `list` and for choosing targets. */
#include "compare/worker/requests/worker.h"

static parameter_info parameter_entry(const lks_case *c, int index)
{
    const parameter *p = &c->parameters[index];
    parameter_info entry = {
        text_copy(p->name), p->kind, parameter_value_text(p, parameter_default(c, index)), p->lo, p->hi, {0}};
    texts_extend(&entry.choices, &p->choices);
    return entry;
}

static variant_info variant_entry(const lks_variant *v)
{
    variant_info entry = {.name = text_copy(v->name),
                          .backend = text_copy(v->backend->name),
                          .sanitizer = text_copy(v->backend->sanitizer),
                          .plugin = v->plugin,
                          .is_reference = is_reference(v),
                          .on_gpu = v->backend->is_gpu,
                          .peer = v->flags & LKS_PEER,
                          .preferred = v->flags & LKS_PREFERRED,
                          .trusted = v->flags & LKS_TRUSTED,
                          .precision = text_copy(declared_precision(v))};
    EACH_PARAMETER (i, v->of) {
        const char *name = v->of->parameters[i].name;
        if (required_multiple(v, i) > 1)
            values_set_integer(&entry.multiples, name, required_multiple(v, i));
        if (v->restrictions[i].accepted)
            values_set_text(&entry.accepts, name, v->restrictions[i].accepted);
    }
    for (const parameter *t = v->tunings; t < v->tunings + v->tuning_count; t++) {
        tuning_info tuning = {.name = text_copy(t->name)};
        EACH (value, t->tried)
            LIST_ADD(tuning.values, (int64_t)*value);
        LIST_ADD(entry.tunings, tuning);
    }
    return entry;
}

static lks_status answer_buffers(const subject *request, buffer_list *reply)
{
    static const char *const roles[] = {[ROLE_INPUT] = "input",
                                        [ROLE_OUTPUT] = "output",
                                        [ROLE_INOUT] = "in-out",
                                        [ROLE_SCRATCH] = "scratch"};
    lks_problem p;
    problem_init(&p, find_case(worker_registry(), request->case_name), NULL);
    problem_describe(&p); /* defaults that make no problem may still have named the buffers */
    EACH_BUFFER (i, &p) {
        const lks_buffer *b = &p.buffers[i];
        LIST_ADD(reply->buffers,
                 (buffer_info){text_copy(b->name), text_copy(roles[b->role]),
                               text_copy(dtype_of(b->type)->name), text_copy(shape_as_text(&b->shape).text)});
    }
    return success();
}
REQUEST(buffers, answer_buffers);

static lks_status answer_catalog(const nothing *request, catalog *reply)
{
    (void)request;
    for (const lks_case *c = worker_registry()->cases; c; c = c->next) {
        if (find_case(c->registry, c->name) != c)
            continue;
        case_info entry = {.name = text_copy(c->name), .has_oracle = c->oracle};
        EACH_PARAMETER (i, c)
            LIST_ADD(entry.parameters, parameter_entry(c, i));
        for (const lks_variant *v = c->variants; v; v = v->next)
            if (find_variant(c, v->name) == v)
                LIST_ADD(entry.variants, variant_entry(v));
        LIST_ADD(reply->cases, entry);
    }
    return success();
}
REQUEST(catalog, answer_catalog);
