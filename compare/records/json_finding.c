#include "compare/records/json_finding.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const evidence_names[] = {"size", "pattern", "observed"};

json_t *json_finding_new(json_t *what)
{
    return json_pack("{so}", "what", what);
}

void json_finding_set_cause(json_t *finding, evidence how, const char *kind, const char *format, ...)
{
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    put(finding, "kind", json_string(kind));
    put(finding, "cause", json_text("%s", cause));
    put(finding, "evidence", json_string(evidence_names[how]));
}

evidence json_finding_evidence(const json_t *finding)
{
    for (evidence how = EVIDENCE_PATTERN; how <= EVIDENCE_OBSERVED; how++)
        if (field_is(finding, "evidence", evidence_names[how]))
            return how;
    return EVIDENCE_SIZE;
}

static char *extent_of_errors(const json_t *finding)
{
    return text_of("%" PRId64 " of %" PRId64 " elements off: %s", get_integer(finding, "wrong"),
                   get_integer(finding, "elements"), get_text(finding, "where"));
}

json_t *json_finding_reason(const json_t *finding)
{
    char *text = text_of("%s", get_text(finding, "what")), *extent = extent_of_errors(finding);
    if (get_integer(finding, "wrong"))
        text_add(&text, " (%s)", extent);
    if (*get_text(finding, "context"))
        text_add(&text, ", %s", get_text(finding, "context"));
    if (*get_text(finding, "cause"))
        text_add(&text, "; %s", get_text(finding, "cause"));
    json_t *reason = json_text("%s", text);
    free(text);
    free(extent);
    return reason;
}

void record_finding(json_t *result, const char *verdict, json_t *finding)
{
    put(result, "verdict", json_string(verdict));
    put(result, "reason", json_finding_reason(finding));
    put(result, "finding", finding);
}

void json_print_finding_field(FILE *out, const char *label, const char *text)
{
    if (*text)
        fprintf(out, "    %-9s%s\n", label, text);
}

void json_finding_print(FILE *out, const json_t *finding)
{
    char *what = text_of("%s", get_text(finding, "what")), *extent = extent_of_errors(finding);
    if (get_number(finding, "allowed") > 0)
        text_add(&what, " +- %.2g", get_number(finding, "allowed"));
    json_print_finding_field(out, "found", what);
    json_print_finding_field(out, "where", get_integer(finding, "wrong") ? extent : "");
    json_print_finding_field(out, "when", get_text(finding, "context"));
    json_print_finding_field(out, "cause", get_text(finding, "cause"));
    json_print_finding_field(out, "sizes", get_text(finding, "sizes"));
    const json_t *lines = json_object_get(finding, "sanitizer");
    for (size_t i = 0; i < json_array_size(lines); i++)
        json_print_finding_field(out, i ? "" : "sanitize", json_string_value(json_array_get(lines, i)));
    json_print_finding_field(out, "declare", get_text(finding, "advice"));
    free(what);
    free(extent);
}
