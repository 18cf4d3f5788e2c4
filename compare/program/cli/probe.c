#include "compare/worker/probe/probe.h"
#include "compare/program/report/probe_table.h"
#include "compare/program/workers/ceilings.h"
#include "compare/program/workers/progress.h"
#include "compare/program/workers/session.h"

static const option options[] = {{"-o", "FILE", "write the figures there, as JSON Lines"},
                                 {"--timeout", "SECONDS", "the longest that one part may take"},
                                 {"--require-gpu", NULL, "exit with 3, and not skip, when there is no GPU"},
                                 {NULL, NULL, NULL}};

/* Each part gets a new process, so that no thread pool or context of an earlier one disturbs it. */
static lks_status probe_part(session *s, const char *part, int gpus, json_t *into)
{
    json_t *request = session_request(s, "probe", NULL), *reply = NULL;
    put(request, "part", json_string(part));
    put(request, "gpus", json_integer(gpus));
    session_retire_worker(s);
    progress_set(0, "probing the %s", gpus ? "GPU" : "CPU");
    lks_status status = session_query(s, request, s->timeout, &reply);
    json_object_update_recursive(into, reply);
    json_decref(reply);
    return status.code ? with_code(LKS_ERROR_UNAVAILABLE, status) : status;
}

static lks_status probe_gpus(session *s, json_t *probe)
{
    int count = (int)get_integer(json_object_get(s->machine, "gpu"), "count");
    if (count)
        TRY(probe_part(s, "cuda", count, probe));
    for (int gpus = 1; gpus <= count; gpus = next_count(gpus, count)) {
        json_t *entry = json_object();
        push(list_at(object_at(probe, "cuda"), "visible"), entry);
        TRY(probe_part(s, "visible", gpus, entry));
    }
    return success();
}

static lks_status probe_machine(session *s, json_t *probe)
{
    TRY(session_begin_results(s, option_text(s->arguments, "-o"), NULL));
    TRY(probe_part(s, "host", 0, probe));
    TRY(probe_gpus(s, probe));
    put(object_at(probe, "ceilings"), "date", json_string(date_figure().text));
    print_probe(stdout, s->machine, probe);
    TRY(results_write(&s->results, "probe", probe));
    TRY(remember_ceilings(s->machine, json_object_get(probe, "ceilings")));
    puts("\nSweeps on this machine will now give each result as a share of its roofline.");
    return success();
}

static int run(const arguments *a)
{
    if (a->count)
        return exit_status_of(bad_input("probe takes options only, and not '%.100s'", a->words[0]));
    session s;
    json_t *probe = json_object();
    lks_status status = session_open(&s, a, 300, false);
    status = status.code ? status : probe_machine(&s, probe);
    json_decref(probe);
    return session_close(&s, status);
}

static const command probe = {9, "probe", "", "this machine's ceilings", {options}, run};
COMMAND(probe);
