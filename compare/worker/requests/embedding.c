/* The ways into a worker: from its own main, and from an interpreter that has loaded it as a library. */
#include "compare/worker/requests/worker.h"

#include "common/output_file.h"
#include "common/paths.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

int lks_serve(int socket, lks_script_fn *load_script)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    anchor_paths();
    setvbuf(stdout, NULL, _IOLBF, 0);
    atexit(output_abandon_all); /* for a plug-in that calls exit */
    script_loader = load_script;
    return serve(socket);
}

void lks_excuse_time(double seconds)
{
    send_event(MESSAGE_COMPILED, &remark_schema, &(remark){.share = seconds});
}

static lks_status tell_inputs(binding *b, const lks_input_listener *listener)
{
    TRY(binding_open(b));
    TRY(binding_load(b));
    for (const assignment *word = b->words.at; word < b->words.at + b->words.count; word++)
        listener->word(word->name, word->text);
    for (int i = 0; i < b->given.count; i++) {
        const array *a = &b->given.arrays[i];
        listener->array(b->given.names[i], a->type, &a->shape, a->data);
    }
    return success();
}

lks_status lks_read_inputs(const char *case_name, const char *const *words,
                           const lks_input_listener *listener)
{
    const lks_case *c = find_case(worker_registry(), case_name);
    if (!c)
        return bad_input("there is no case '%.100s'", case_name);
    text_list given = {0};
    while (*words)
        texts_add(&given, *words++);
    void (*usual)(const char *) = on_note;
    on_note = listener->note;
    binding *b = binding_new(c, &given);
    lks_status status = tell_inputs(b, listener);
    binding_free(b);
    on_note = usual;
    texts_free(&given);
    return status;
}
