/* A finding says why a problem failed. It is a JSON object, since it is sent from the worker and stored:
 *
 *   kind       a short permanent word for the cause: "unwritten", "shifted", "race"
 *   cause      the likely cause, in plain words
 *   evidence   "observed" (the cause itself was seen), "pattern" (the errors fit it) or "size" (only their
 * size does) what       what went wrong context    under which conditions, when those were special advice the
 * line to add to the plug-in, if the port is right as it stands buffer, index, expected, actual, allowed,
 * wrong, elements, where      for wrong values */
#ifndef COMPARE_RECORDS_JSON_FINDING_H
#define COMPARE_RECORDS_JSON_FINDING_H

#include "compare/records/json.h"

typedef enum { EVIDENCE_SIZE, EVIDENCE_PATTERN, EVIDENCE_OBSERVED } evidence;

/* Takes the reference to `what`. */
json_t *json_finding_new(json_t *what);
PRINTF_LIKE(4)
void json_finding_set_cause(json_t *finding, evidence how, const char *kind, const char *format, ...);
evidence json_finding_evidence(const json_t *finding);

/* All of it in one line, for a record's `reason`. */
json_t *json_finding_reason(const json_t *finding);
/* Gives a result its verdict, with the finding and its reason. Takes the reference to the finding. */
void record_finding(json_t *result, const char *verdict, json_t *finding);
/* One indented line, unless the text is empty. */
void json_print_finding_field(FILE *out, const char *label, const char *text);
void json_finding_print(FILE *out, const json_t *finding);

#endif
