#include "common/probes.h"
#include "compare/program/cli/settings.h"
#include "compare/program/report/probe_table.h"
#include "compare/program/workers/ceilings.h"
#include "compare/program/workers/progress.h"
#include "compare/records/json.h"

static const option options[] = {{"-o", "FILE", "write the figures there, as JSON Lines"},
                                 {"--timeout", "SECONDS", "the longest that one part may take"},
                                 {"--require-gpu", NULL, "exit with 3, and not skip, when there is no GPU"},
                                 {NULL, NULL, NULL}};

/* Each part gets a new process, so that no thread pool or context of an earlier one disturbs it. */
static lks_status ask_part(session *s, probe_part part, int gpus, json_t *into)
{
    open_record reply = {0};
    retire_runner(&s->workers, USUAL_PATIENCE);
    progress_set(0, "probing the %s", gpus ? "GPU" : "CPU");
    lks_status status =
        workers_query(&s->workers, "the worker", QUESTION(probe, &((probe_request){part, gpus}), &reply),
                      s->settings.timeout);
    json_object_update_recursive(into, reply.fields);
    open_record_clear(&reply);
    return status.code ? with_code(LKS_ERROR_UNAVAILABLE, status) : status;
}

static lks_status probe_gpus(session *s, json_t *probe)
{
    int count = s->machine.gpu ? (int)s->machine.gpu->count : 0;
    if (count)
        TRY(ask_part(s, PROBE_GPU, count, probe));
    for (int gpus = 1; gpus <= count; gpus = next_count(gpus, count)) {
        json_t *entry = json_object();
        push(list_at(object_at(probe, "cuda"), "visible"), entry);
        TRY(ask_part(s, PROBE_VISIBLE_GPUS, gpus, entry));
    }
    return success();
}

static lks_status probe_machine(session *s, json_t *probe)
{
    TRY(session_begin_results(s, NULL));
    TRY(ask_part(s, PROBE_HOST, 0, probe));
    TRY(probe_gpus(s, probe));
    put(object_at(probe, "ceilings"), "date", json_string(date_figure().text));
    print_probe(stdout, &s->machine, probe);
    TRY(results_write_open(&s->results, "probe", probe));
    ceilings measured;
    record_from_json(&ceilings_schema, json_object_get(probe, "ceilings"), &measured);
    lks_status status = remember_ceilings(&s->machine, &measured);
    ceilings_clear(&measured);
    TRY(status);
    puts("\nSweeps on this machine will now give each result as a share of its roofline.");
    return success();
}

static int run(const arguments *a)
{
    if (a->count)
        return exit_status_of(bad_input("probe takes options only, and not '%.100s'", a->words[0]));
    session s;
    json_t *probe = json_object();
    lks_status status = open_session(&s, a, 300, true);
    status = status.code ? status : probe_machine(&s, probe);
    json_decref(probe);
    return session_close(&s, status);
}

static const command probe = {9, "probe", "", "this machine's ceilings", {options}, run};
COMMAND(probe);
