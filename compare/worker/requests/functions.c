/* The built-in cases as an interpreter's functions: on its own arrays, in its own process. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/judge/inputs.h"
#include "compare/worker/problems/problems.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lks_problem problem; /* first, since the caller holds its address */
    binding *binding;
    bool set_up;
} case_plan;

void lks_hear_notes(void (*hear)(const char *text))
{
    on_note = on_note ? on_note : hear;
}

static lks_status bind_words(const char *case_name, const char *const *words, binding **b)
{
    const lks_case *c = find_case(worker_registry(), case_name);
    if (!c)
        return bad_input("there is no case '%.100s'", case_name);
    text_list given = {0};
    while (*words)
        texts_add(&given, *words++);
    *b = binding_new(c, &given);
    texts_free(&given);
    return (*b)->parsed;
}

lks_status lks_read_inputs(const char *case_name, const char *const *words, lks_array_fn *on_array,
                           lks_word_fn *on_word)
{
    binding *b = NULL;
    lks_status status = bind_words(case_name, words, &b);
    status = status.code ? status : binding_open(b);
    status = status.code ? status : binding_load(b);
    for (int i = 0; b && !status.code && i < b->words.count; i++)
        if (find_parameter(b->of, b->words.at[i].name) >= 0)
            on_word(b->words.at[i].name, b->words.at[i].text);
    for (int i = 0; b && !status.code && i < b->given.count; i++) {
        const array *a = &b->given.arrays[i];
        on_array(&(lks_input_form){b->given.names[i], a->type, a->shape}, a->data);
    }
    binding_free(b);
    return status;
}

static const lks_variant *best_variant(const lks_case *c, lks_backend where)
{
    const lks_variant *best = NULL;
    for (const lks_variant *v = c->variants; v; v = v->next)
        if (v->backend == backend_find(where) && !v->plugin && (!best || v->flags & LKS_PREFERRED))
            best = v;
    return best;
}

static lks_status check_names(const binding *b)
{
    for (const assignment *word = b->words.at; word < b->words.at + b->words.count; word++)
        if (find_parameter(b->of, word->name) < 0)
            return bad_input("%s has no parameter '%.100s'; see lockstep list %s", b->of->name, word->name,
                             b->of->name);
    return success();
}

static lks_status run_set_up(case_plan *plan)
{
    lks_problem *p = &plan->problem;
    if (plan->set_up && p->variant->teardown)
        p->variant->teardown(p);
    plan->set_up = false;
    if (p->variant->setup)
        TRY(call_variant(p, p->variant->setup));
    plan->set_up = true;
    return success();
}

/* Set-up may read the constants, so with any it waits for the first call. */
static lks_status set_up(case_plan *plan, lks_backend where, int count, const lks_input_form *inputs)
{
    binding *b = plan->binding;
    lks_problem *p = &plan->problem;
    const lks_variant *v = best_variant(b->of, where);
    if (!v || count > MAX_BUFFERS)
        return bad_input("%s can't take these arrays", b->of->name);
    TRY(check_names(b));
    for (const lks_input_form *input = inputs; input < inputs + count; input++)
        binding_add_array(b, input->name, (array){.type = input->type, .shape = input->shape});
    TRY(sole_problem(b, v, p));
    EACH_BUFFER (i, p) {
        const lks_buffer *input = &p->buffers[i];
        if (is_read(input) && !input->unread && !input->optional && binding_find(b, input->name) < 0)
            return bad_input("%s needs the array %s", b->of->name, input->name);
    }
    TRY(variant_check_problem(v, p));
    return has_constants(p) ? success() : run_set_up(plan);
}

lks_status lks_open_plan(const char *case_name, lks_backend where, const char *const *words, int count,
                         const lks_input_form *inputs, lks_problem **plan)
{
    case_plan *made = zeroed(1, sizeof *made);
    lks_status status = bind_words(case_name, words, &made->binding);
    status = status.code ? status : set_up(made, where, count, inputs);
    *plan = status.code ? NULL : &made->problem;
    if (status.code)
        lks_close_plan(&made->problem);
    return status;
}

lks_status lks_default_input(const lks_problem *plan, int buffer, void *data)
{
    array made;
    TRY(generate_input(plan, &plan->buffers[buffer], PATTERN_SIGNED, 0, &made));
    memcpy(data, made.data, array_bytes(&made));
    array_free(&made);
    return success();
}

lks_status lks_run_plan(lks_problem *plan, const uintptr_t *data, const int64_t *pitches, uintptr_t stream,
                        int inspect)
{
    case_plan *made = (case_plan *)plan;
    bool stale = !made->set_up;
    /* NOLINTBEGIN(performance-no-int-to-ptr): an interpreter holds addresses as integers */
    EACH_BUFFER (i, plan) {
        stale = stale || (plan->buffers[i].constant && (inspect || plan->buffers[i].data != (void *)data[i]));
        plan->buffers[i].data = (void *)data[i];
        plan->buffers[i].pitch = pitches[i];
    }
    plan->stream = (void *)stream;
    /* NOLINTEND(performance-no-int-to-ptr) */
    plan->reason = success();
    if (inspect && plan->variant->backend == backend_find(LKS_HOST) && plan->of->inspector &&
        plan->of->inspector(plan))
        return with_code(LKS_ERROR_ARGUMENT, plan->reason);
    if (stale)
        TRY(run_set_up(made));
    return plan->variant->run(plan) ? plan->reason : success();
}

void lks_close_plan(lks_problem *plan)
{
    case_plan *made = (case_plan *)plan;
    if (made->set_up && plan->variant->teardown)
        plan->variant->teardown(plan);
    binding_free(made->binding);
    free(made);
}
