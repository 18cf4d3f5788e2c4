/* Running a problem again under NVIDIA's compute-sanitizer. */
#include "compare/program/check/check_run.h"

#include "common/system.h"
#include "compare/records/json_finding.h"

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

static const char *first_of(const json_t *lines)
{
    return json_array_size(lines) ? json_string_value(json_array_get(lines, 0)) : "it gave no output";
}

static void object(json_t *result, const char *tool, json_t *lines)
{
    json_t *finding = json_finding_new(json_text("compute-sanitizer's %s: %s", tool, first_of(lines)));
    json_finding_set_cause(finding, EVIDENCE_OBSERVED, "sanitizer", "%s",
                      text_is(tool, "racecheck") ? "a race in shared memory: is a __syncthreads missing?"
                                                 : "a bad access");
    json_object_set(finding, "sanitizer", lines);
    record_finding(result, "fail", finding);
}

static lks_status run_tool(check_run *c, const job *j, const json_t *params, const char *program,
                           const char *tool, json_t **objection)
{
    session *s = &c->session;
    const char *const wrapper[] = {
        program, "--tool", tool, "--error-exitcode", "97", "--show-backtrace", "no", "--report-api-errors",
        "no",    NULL};
    lks_status attempted, status = success();
    session_retire_worker(s);
    s->wrapper = wrapper;
    json_t *result = attempt(c, j, params, NULL, &attempted);
    int code = worker_stop(&s->worker, 30);
    json_t *lines = first_lines(s->worker.transcript ? s->worker.transcript : "");
    s->wrapper = NULL;
    session_retire_worker(s);
    if (result && code == OBJECTION && !strstr(first_of(lines), "not supported")) {
        object(result, tool, lines);
        *objection = json_incref(result);
    } else if (code != 0) {
        status = failure(LKS_ERROR_UNAVAILABLE, "compute-sanitizer's %s did not run to its end: %.300s", tool,
                         first_of(lines));
    } else if (!has_passed(result)) {
        status = failure(LKS_ERROR_UNAVAILABLE, "it did not pass under compute-sanitizer's %s: %.300s", tool,
                         result ? get_text(result, "reason") : attempted.message);
    }
    json_decref(result);
    json_decref(lines);
    return status;
}

lks_status sanitize(check_run *c, const job *j, const json_t *params, json_t **objection)
{
    static const char *const tools[] = {"memcheck", "racecheck"};
    *objection = NULL;
    if (!field_is(j->target->variant, "backend", "cuda"))
        return success();
    char *program = find_on_path("compute-sanitizer");
    program = program ? program : find_on_path("/usr/local/cuda/bin/compute-sanitizer");
    if (!program)
        return failure(LKS_ERROR_UNAVAILABLE, "--sanitize needs compute-sanitizer, which is not installed");
    lks_status first = success();
    for (size_t i = 0; i < COUNT_OF(tools) && !*objection && !interrupted; i++) {
        lks_status status = run_tool(c, j, params, program, tools[i], objection);
        first = first.code ? first : status;
    }
    free(program);
    return *objection ? success() : first;
}
