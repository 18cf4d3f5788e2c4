/* Running a problem again under NVIDIA's compute-sanitizer. */
#include "compare/driver/campaign.h"

#include "common/system.h"
#include "compare/results/finding.h"

#include <stdlib.h>
#include <string.h>

enum { OBJECTION = 97, QUOTED_LINES = 8 };

static json_t *first_lines(const char *transcript)
{
    json_t *lines = json_array();
    for (const char *line = transcript; *line && json_array_size(lines) < QUOTED_LINES;
         line = strchr(line, '\n') + 1) {
        const char *text = line + strspn(line, "= ");
        int length = (int)strcspn(text, "\n");
        if (*line == '=' && length && strncmp(text, "COMPUTE-SANITIZER", length) != 0)
            push(lines, json_text("%.*s", length, text));
    }
    return lines;
}

static json_t *run_tool(campaign *c, const job *j, const json_t *params, const char *program,
                        const char *tool)
{
    session *s = &c->session;
    const char *const wrapper[] = {
        program, "--tool", tool, "--error-exitcode", "97", "--show-backtrace", "no", "--report-api-errors",
        "no",    NULL};
    lks_status status;
    session_retire_worker(s);
    s->wrapper = wrapper;
    json_t *result = attempt(c, j, params, NULL, &status);
    int code = link_stop(&s->worker, 30);
    json_t *lines = first_lines(s->worker.transcript ? s->worker.transcript : "");
    s->wrapper = NULL;
    session_retire_worker(s);
    const char *first =
        json_array_size(lines) ? json_string_value(json_array_get(lines, 0)) : "it gave no output";
    bool objects = result && code == OBJECTION && !strstr(first, "not supported");
    if (!objects && code != 0 && !interrupted) {
        char *note = text_of("compute-sanitizer's %s did not run to its end: %s", tool, first);
        print_note(note);
        free(note);
    }
    if (objects) {
        json_t *finding = finding_new(json_text("compute-sanitizer's %s: %s", tool, first));
        finding_set_cause(finding, EVIDENCE_OBSERVED, "sanitizer", "%s",
                          text_is(tool, "racecheck") ? "a race in shared memory: is a __syncthreads missing?"
                                                     : "a bad access");
        json_object_set(finding, "sanitizer", lines);
        put(result, "verdict", json_string("fail"));
        put(result, "reason", finding_reason(finding));
        put(result, "finding", finding);
    } else {
        json_decref(result);
    }
    json_decref(lines);
    return objects ? result : NULL;
}

json_t *sanitize(campaign *c, const job *j, const json_t *params)
{
    if (!field_is(j->target->variant, "backend", "cuda"))
        return NULL;
    char *program = find_on_path("compute-sanitizer");
    program = program ? program : find_on_path("/usr/local/cuda/bin/compute-sanitizer");
    if (!program)
        print_note("compute-sanitizer is not installed, so --sanitize does nothing");
    json_t *result = program ? run_tool(c, j, params, program, "memcheck") : NULL;
    result = program && !result ? run_tool(c, j, params, program, "racecheck") : result;
    free(program);
    return result;
}
