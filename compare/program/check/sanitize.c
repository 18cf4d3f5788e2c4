#include "compare/program/check/sanitize.h"

#include "common/system.h"
#include "compare/program/check/ask_check.h"

enum { OBJECTION = 97, QUOTED_LINES = 8, REPORTING_SECONDS = 30 };

static text_list first_lines(const char *transcript)
{
    text_list lines = {0};
    for (const char *line = transcript; *line && lines.count < QUOTED_LINES; line = strchr(line, '\n') + 1) {
        const char *text = line + strspn(line, "= ");
        int length = (int)strcspn(text, "\n");
        if (*line == '=' && length && strncmp(text, "COMPUTE-SANITIZER", length) != 0)
            texts_addf(&lines, "%.*s", length, text);
    }
    return lines;
}

static const char *first_of(const text_list *lines)
{
    return lines->count ? lines->at[0] : "it gave no output";
}

/* The tool counts its own troubles as errors too, but only a finding is about a place in the code. */
static bool has_finding(const text_list *lines)
{
    EACH (line, *lines)
        if (strncmp(*line, "at ", 3) == 0 || strstr(*line, " at 0x") || strstr(*line, "Race reported"))
            return true;
    return false;
}

/* Debian's and Ubuntu's compute-sanitizer does not find its own libraries. A new string, or NULL. */
static char *injection_path(const char *program)
{
    char *path = text_of("%.*s/../lib/nvidia-cuda-toolkit/compute-sanitizer",
                         (int)(strrchr(program, '/') - program), program);
    char *found = realpath(path, NULL);
    free(path);
    return found;
}

static void object(result *r, const char *tool, const text_list *lines)
{
    finding *f = finding_new("compute-sanitizer's %s: %s", tool, first_of(lines));
    finding_set_cause(f, EVIDENCE_OBSERVED, CAUSE_SANITIZER, "%s",
                      text_is(tool, "racecheck") ? "a race in shared memory: is a __syncthreads missing?"
                                                 : "a bad access");
    texts_extend(&f->sanitizer, lines);
    result_set_finding(r, VERDICT_FAIL, f);
}

static lks_status run_tool(const job *j, const named_values *params, const char *program, const char *tool,
                           result *objection)
{
    workers *w = j->workers;
    char *libraries = injection_path(program);
    const char *const wrapper[] = {program,   "--tool",
                                   tool,      "--error-exitcode",
                                   "97",      "--show-backtrace",
                                   "no",      "--report-api-errors",
                                   "no",      libraries ? "--injection-path" : NULL,
                                   libraries, NULL};
    check_reply reply;
    retire_runner(w, USUAL_PATIENCE);
    w->wrapper = wrapper;
    lks_status asked = ask_check(j, (check_question){.params = params}, &reply), status = success();
    int code = retire_runner(w, REPORTING_SECONDS);
    text_list lines = first_lines(or_empty(w->runner.transcript));
    w->wrapper = NULL;

    if (!asked.code && code == OBJECTION && has_finding(&lines)) {
        object(&reply.result, tool, &lines);
        *objection = result_copy(&reply.result);
    } else if (code != 0) {
        status = failure(LKS_ERROR_UNAVAILABLE, "compute-sanitizer's %s did not run to its end: %.300s", tool,
                         first_of(&lines));
    } else if (!has_passed(&reply.result)) {
        status = failure(LKS_ERROR_UNAVAILABLE, "it did not pass under compute-sanitizer's %s: %.300s", tool,
                         asked.code ? asked.message : or_empty(reply.result.reason));
    }
    check_reply_clear(&reply);
    texts_free(&lines);
    free(libraries);
    return status;
}

lks_status sanitize(const job *j, const named_values *params, result *objection)
{
    static const char *const tools[] = {"memcheck", "racecheck"};
    const char *name = j->target->variant->sanitizer;
    if (!name)
        return success();
    char *usual = text_of("/usr/local/cuda/bin/%s", name), *program = find_on_path(name);
    program = program ? program : find_on_path(usual);
    free(usual);
    if (!program)
        return failure(LKS_ERROR_UNAVAILABLE, "--sanitize needs %s, which is not installed", name);
    lks_status first = success();
    for (size_t i = 0; i < COUNT_OF(tools) && !objection->verdict && !interrupted; i++) {
        lks_status status = run_tool(j, params, program, tools[i], objection);
        first = first.code ? first : status;
    }
    free(program);
    return objection->verdict ? success() : first;
}
