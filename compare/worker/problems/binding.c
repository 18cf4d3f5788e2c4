#include "compare/worker/problems/binding.h"

#include "compare/files/files.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

extern const file_adapter *const first_adapter[] __asm__("__start_file_adapters") __attribute__((weak));
extern const file_adapter *const adapters_end[] __asm__("__stop_file_adapters") __attribute__((weak));

const char *binding_case(const binding *b)
{
    return b->of->name;
}

const char *binding_word(const binding *b, const char *name)
{
    const assignment *word = assignments_find(&b->words, name);
    word = word ? word : assignments_find(&b->outputs, name);
    return word ? word->text : NULL;
}

void binding_set_word(binding *b, const char *name, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    assignments_set(&b->words, name, text);
}

void binding_drop_word(binding *b, const char *name)
{
    assignments_drop(&b->words, name);
}

void binding_note(binding *b, const char *format, ...)
{
    (void)b;
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lks_note(NULL, "%s", text);
}

void (*on_listening)(void);

lks_status binding_listen(binding *b)
{
    (void)b;
    if (!on_listening)
        return bad_input("only lockstep run takes live input");
    on_listening();
    return success();
}

void binding_set_state(binding *b, void *state)
{
    free(b->state);
    b->state = state;
}

void *binding_state(const binding *b)
{
    return b->state;
}

int binding_find(const binding *b, const char *input)
{
    const array *given = given_array(&b->given, input);
    return given ? (int)(given - b->given.arrays) : -1;
}

void binding_add_array(binding *b, const char *input, array data)
{
    if (b->given.count == MAX_BUFFERS || binding_find(b, input) >= 0)
        misuse("%s is given twice", input);
    copy_name(b->given.names[b->given.count], input, "an input");
    b->given.arrays[b->given.count++] = data;
}

void binding_add_source(binding *b, const char *input, array_source source)
{
    binding_add_array(b, input, source_facts(&source));
    b->sources[b->given.count - 1] = source;
}

binding *binding_new(const lks_case *c, const text_list *words)
{
    binding *b = zeroed(1, sizeof *b);
    b->of = c;
    for (int i = 0; i < words->count && !b->parsed.code; i++)
        b->parsed = assignments_add_word(&b->words, c, words->at[i]);
    for (const file_adapter *const *a = first_adapter; a != adapters_end && !c->plugin; a++)
        b->adapter = fnmatch((*a)->cases, c->name, 0) == 0 ? *a : b->adapter;
    return b;
}

static bool is_parameter(const lks_case *c, const char *name)
{
    bool found = find_parameter(c, name) >= 0;
    for (const lks_variant *v = c->variants; v && !found; v = v->next)
        found = find_tuning(v, name) >= 0;
    return found;
}

/* Some buffers exist only once a file is given for them, or under the options that are named. */
static buffer_role role_of(const binding *b, const char *name)
{
    given_files trial = b->given;
    lks_problem p;
    problem_init(&p, b->of, &trial);
    for (int attempt = 0; attempt < 3; attempt++) {
        if (attempt == 1 && trial.count < MAX_BUFFERS) {
            snprintf(trial.names[trial.count], MAX_NAME, "%s", name);
            trial.arrays[trial.count++] = (array){.type = LKS_F32, .shape = LKS_SHAPE(1)};
        }
        for (int i = 0; attempt == 2 && i < b->of->parameter_count; i++) {
            const char *text = binding_word(b, b->of->parameters[i].name);
            value_list values = {0};
            if (text && !parse_values(&b->of->parameters[i], text, &values).code)
                p.values[i] = values.at[0];
            free(values.at);
        }
        problem_describe(&p);
        if (find_buffer(&p, name) >= 0)
            return p.buffers[find_buffer(&p, name)].role;
    }
    return 0;
}

/* An in-out buffer is read from NAME and written to NAME.out. */
static lks_status bind_file(binding *b, const char *name, const char *path)
{
    buffer_role role = role_of(b, name);
    if (role == ROLE_INPUT || role == ROLE_INOUT) {
        array_source source;
        TRY(source_open(text_is(path, "-") ? "/dev/stdin" : path, &source));
        binding_add_source(b, name, source);
        return success();
    }
    char *output = text_of("%.*s", (int)strlen(name) - (!role && text_ends_with(name, ".out") ? 4 : 0), name);
    bool written = role_of(b, output) & ROLE_OUTPUT;
    if (written)
        assignments_set(&b->outputs, output, path);
    free(output);
    return written ? success()
                   : bad_input("%s has no parameter or buffer '%.100s'; see lockstep list %s", b->of->name,
                               name, b->of->name);
}

lks_status binding_open(binding *b)
{
    TRY(b->parsed);
    if (b->adapter && b->adapter->open_inputs)
        TRY(b->adapter->open_inputs(b));
    for (const assignment *word = b->words.at; word < b->words.at + b->words.count; word++)
        if (!is_parameter(b->of, word->name) && binding_find(b, word->name) < 0)
            TRY(bind_file(b, word->name, word->text));
    return success();
}

void binding_close_source(binding *b, int index)
{
    array_source *source = &b->sources[index];
    char *remark = source->read && source->remark ? source->remark(source) : NULL;
    if (remark)
        binding_note(b, "%s", remark);
    free(remark);
    if (source->read && source->close)
        source->close(source);
    *source = (array_source){0};
}

lks_status binding_load_input(binding *b, int index)
{
    array_source *source = &b->sources[index];
    int64_t got = 0;
    if (!source->read)
        return success();
    if (source->open_ended)
        return bad_input("%s is a stream of unknown length, and here it must be a file",
                         b->given.names[index]);
    TRY(array_create(&b->given.arrays[index], source->type, source->shape));
    b->given.arrays[index].column = source_facts(source).column;
    TRY(source->read(source, source->shape.extent[0], b->given.arrays[index].data, &got));
    binding_close_source(b, index);
    return got < b->given.arrays[index].shape.extent[0] ? bad_input("%s ends early", b->given.names[index])
                                                        : success();
}

lks_status binding_load(binding *b)
{
    if (b->outputs.count)
        return bad_input("%s is an output, which only lockstep run writes", b->outputs.at->name);
    for (int i = 0; i < b->given.count; i++)
        TRY(binding_load_input(b, i));
    return success();
}

void binding_free(binding *b)
{
    if (!b)
        return;
    for (int i = 0; i < b->given.count; i++) {
        b->sources[i].remark = NULL;
        binding_close_source(b, i);
        array_free(&b->given.arrays[i]);
    }
    assignments_free(&b->words);
    assignments_free(&b->outputs);
    free(b->state);
    free(b);
}
