/* The verdicts as JUnit XML: a test case for each variant and tuning. */
#include "compare/program/check/check_run.h"

#include "compare/records/json_finding.h"

#include <stdlib.h>

/* All text here is valid UTF-8 without control characters, but for the ends of lines. */
static void write_text(FILE *out, const char *text)
{
    for (; *text; text++)
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"')
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
}

static void write_attribute(FILE *out, const char *name, const char *text)
{
    fprintf(out, " %s=\"", name);
    write_text(out, text);
    fputc('"', out);
}

static void write_failure(FILE *out, const json_t *diagnosis)
{
    const json_t *finding = json_object_get(diagnosis, "finding");
    json_t *reason = json_finding_reason(finding);
    char *details = NULL;
    size_t length = 0;
    FILE *memory = must_have(open_memstream(&details, &length));
    print_diagnosis(memory, diagnosis);
    fclose(memory);
    fputs("<failure", out);
    write_attribute(out, "type", get_text(diagnosis, "verdict"));
    write_attribute(out, "message", json_string_value(reason));
    fputc('>', out);
    write_text(out, details);
    fputs("</failure>", out);
    free(details);
    json_decref(reason);
}

lks_status write_junit(const check_run *c, const char *path)
{
    int failures = 0, skipped = 0;
    for (const job *j = c->jobs; j < c->jobs + c->job_count; j++) {
        failures += j->diagnosis != NULL;
        skipped += !j->diagnosis && !count_verdicts(j, "pass");
    }
    output_file file;
    TRY(output_open(&file, path));
    FILE *out = file.stream;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"lockstep\" "
            "tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\">\n",
            c->job_count, failures, skipped);
    for (const job *j = c->jobs; j < c->jobs + c->job_count; j++) {
        fputs("<testcase", out);
        write_attribute(out, "classname", get_text(j->target->of, "name"));
        write_attribute(out, "name", j->name);
        fprintf(out, " time=\"%.3f\">", j->seconds);
        if (j->diagnosis) {
            write_failure(out, j->diagnosis);
        } else if (!count_verdicts(j, "pass")) {
            fputs("<skipped", out);
            write_attribute(out, "message", skip_reason(j));
            fputs("/>", out);
        }
        fputs("</testcase>\n", out);
    }
    fputs("</testsuite>\n</testsuites>\n", out);
    return output_close(&file, success());
}
