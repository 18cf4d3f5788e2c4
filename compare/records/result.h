/* The verdict on one variant: on one problem, over all its failures, and under streaming. docs/results.md
 * describes each field. */
#ifndef COMPARE_RECORDS_RESULT_H
#define COMPARE_RECORDS_RESULT_H

#include "compare/records/finding.h"
#include "compare/records/timing.h"

typedef enum { VERDICT_PASS = 1, VERDICT_FAIL, VERDICT_CRASH, VERDICT_TIMEOUT, VERDICT_SKIP } verdict;

typedef enum {
    SKIP_UNSUPPORTED = 1,
    SKIP_VACUOUS,
    SKIP_NO_DEVICE,
    SKIP_NO_MEMORY,
    SKIP_TOO_SLOW,
    SKIP_REFERENCE_FAILED,
    SKIP_NOT_TRIED /* after what smaller problems showed */
} skip_reason;

/* What kept a check from being made, where that sets the exit status. */
typedef enum { BLOCKED_BY_MACHINE = 1, BLOCKED_BY_REFERENCE } blocker;

/* Where an allowance comes from. */
typedef enum {
    BASIS_EXACT = 1,
    BASIS_MODEL,
    BASIS_MEASURED,
    BASIS_DECLARED,
    BASIS_OTHER_MODEL,
    BASIS_USER,
    BASIS_ROUNDING,
    BASIS_CHECKER
} basis;

const char *verdict_word(int value);
const char *basis_word(int value);

/* As in "the measured allowance". */
static inline const char *basis_adjective(basis b)
{
    return b == BASIS_USER ? "user's" : basis_word(b);
}

static inline bool verdict_is_wrong(verdict v)
{
    return v == VERDICT_FAIL || v == VERDICT_CRASH || v == VERDICT_TIMEOUT;
}

typedef struct {
    double share, ulps, relative_l2; /* `share` of what is allowed */
    basis basis;
    double allowance; /* a typical element's on ordinary data, over its size; of the output where that is
                         greatest */
} error_summary;
DECLARE_RECORD(error_summary);

typedef struct {
    char *case_name, *variant, *backend;
    named_values params, tuning; /* the first holds the second */
    char *precision;
    bool peer;
    verdict verdict;
    char *reason;
    skip_reason skipped;
    blocker blocked;
    finding *finding;
    error_summary *error;
    char *fragile;
    int64_t set_aside; /* sets of hard inputs on which the reference itself broke */
    bool beyond_oracle;
    char *stand_in; /* that took the reference's place, or NULL */
    char *baseline; /* that speed-ups are against; NULL for the reference */
    maybe repeatable;
    timing *timing;
    text_list notes, axis;
    int64_t elements;
} result;
DECLARE_RECORD(result);

/* Takes the finding over, and words the reason from it. */
void result_set_finding(result *r, verdict v, finding *f);
void result_set_skipped(result *r, skip_reason why, const char *reason);
/* "case/variant" and the parameters, as a new string. */
char *result_name(const result *r);

static inline bool has_passed(const result *r)
{
    return r->verdict == VERDICT_PASS;
}

static inline bool has_time(const result *r)
{
    return has_passed(r) && r->timing && r->timing->seconds > 0;
}

static inline bool has_failed(const result *r)
{
    return verdict_is_wrong(r->verdict);
}

typedef struct {
    char *case_name, *variant;
    maybe reproduced;
    char *saved;
    named_values params, tuning;
    verdict verdict;
    finding finding;
    char *replay;
    int64_t failed, passed;
} diagnosis;
DECLARE_RECORD(diagnosis);

/* The ways of pushing items through, in the order in which they are tried. */
typedef enum {
    MODE_PAGEABLE,
    MODE_PINNED,
    MODE_OVERLAPPED,
    MODE_THREADS,
    MODE_GPUS,
    MODE_GRAPH,
    MODES
} stream_mode;

typedef struct {
    verdict verdict; /* 0 where the mode does not apply */
    double seconds;
    char *reason;
} mode_result;

typedef struct {
    mode_result at[MODES];
} mode_results;

typedef struct {
    char *case_name, *variant;
    named_values params;
    int64_t items, depth, gpus;
    mode_results modes;
    double upload_seconds, compute_seconds, download_seconds, duplex_seconds, issue_seconds;
    double predicted_gain, measured_gain;
    char *finding;
    text_list repeated_inputs;
} stream_result;
DECLARE_RECORD(stream_result);

const char *mode_word(stream_mode mode);

typedef struct {
    char *png; /* in base64 */
    char *caption, *case_name;
} picture;
DECLARE_RECORD(picture);

#endif
