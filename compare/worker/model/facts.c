/* What a script's interpreter may ask about a case or a problem that it did not describe itself. */
#include "compare/worker/model/model.h"

#include <assert.h>

void lks_move_reference(lks_case *c, lks_backend where)
{
    c->variants->backend = backend_find(where);
    assert(c->variants->backend);
}

int lks_parameter_at(const lks_case *c, int index, lks_parameter_facts *facts)
{
    if (index >= c->parameter_count)
        return 0;
    const parameter *p = &c->parameters[index];
    *facts = (lks_parameter_facts){p->name, p->kind == PARAMETER_SIZE, p->kind == PARAMETER_REAL,
                                   p->kind == PARAMETER_CHOICE};
    return 1;
}

int lks_buffer_at(const lks_problem *p, int index, lks_buffer_facts *facts)
{
    if (index >= p->buffer_count)
        return 0;
    const lks_buffer *b = &p->buffers[index];
    *facts = (lks_buffer_facts){.name = b->name,
                                .is_read = is_read(b),
                                .is_written = is_written(b),
                                .type = b->type,
                                .stored = p->variant ? stored_type(p->variant, b) : b->type,
                                .shape = b->shape,
                                .is_pitched = b->pitched,
                                .pitch_axis = b->pitch_axis,
                                .is_optional = b->optional,
                                .is_empty = b->empty,
                                .is_constant = b->constant};
    return 1;
}

lks_call_kind lks_kind_of_call(const lks_problem *p)
{
    return p->call_kind;
}

void lks_set_delivery(lks_variant *v, lks_run_fn *deliver)
{
    v->deliver = deliver;
}
