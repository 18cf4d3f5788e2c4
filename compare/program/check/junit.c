#include "compare/program/check/junit.h"

#include "compare/program/check/summary.h"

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

static void write_failure(FILE *out, const diagnosis *d)
{
    char *reason = finding_reason(&d->finding);
    char *details = NULL;
    size_t length = 0;
    FILE *memory = must_have(open_memstream(&details, &length));
    print_diagnosis(memory, d);
    fclose(memory);
    fputs("<failure", out);
    write_attribute(out, "type", verdict_word(d->verdict));
    write_attribute(out, "message", reason);
    fputc('>', out);
    write_text(out, details);
    fputs("</failure>", out);
    free(details);
    free(reason);
}

lks_status write_junit(const job *first, const job *end, const char *path)
{
    int failures = 0, errors = 0, skipped = 0;
    for (const job *j = first; j < end; j++) {
        failures += j->diagnosis != NULL;
        errors += reference_failure(j) != NULL;
        skipped += !j->diagnosis && !reference_failure(j) && !count_verdicts(j, VERDICT_PASS);
    }
    output_file file;
    TRY(output_open(&file, path));
    FILE *out = file.stream;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"lockstep\" "
            "tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\">\n",
            (int)(end - first), failures, errors, skipped);
    for (const job *j = first; j < end; j++) {
        fputs("<testcase", out);
        write_attribute(out, "classname", j->target->of->name);
        write_attribute(out, "name", j->name);
        fprintf(out, " time=\"%.3f\">", j->seconds);
        if (j->diagnosis) {
            write_failure(out, j->diagnosis);
        } else if (reference_failure(j)) {
            fputs("<error", out);
            write_attribute(out, "message", or_empty(reference_failure(j)->reason));
            fputs("/>", out);
        } else if (!count_verdicts(j, VERDICT_PASS)) {
            fputs("<skipped", out);
            write_attribute(out, "message", commonest_skip(j) ? or_empty(commonest_skip(j)->reason) : "");
            fputs("/>", out);
        }
        fputs("</testcase>\n", out);
    }
    fputs("</testsuite>\n</testsuites>\n", out);
    return output_close(&file, success());
}
