#include "compare/records/result.h"

/* clang-format off */
WORDS(verdict_word, "pass", "fail", "crash", "timeout", "skip")
WORDS(basis_word, "exact", "model", "measured", "declared", "other model", "user", "rounding", "checker")
static WORDS(skip_word, "unsupported", "vacuous", "no-device", "no-memory", "too-slow", "reference-failed", "not-tried")
static WORDS(blocker_word, "machine", "reference")
/* clang-format on */

#define RECORD error_summary
    SCHEMA(FIELD(share, ALWAYS | MEASURED), FIELD(ulps, ALWAYS | MEASURED),
           FIELD(relative_l2, ALWAYS | MEASURED), WORD(basis, basis_word), FIELD(allowance, MEASURED));
#undef RECORD

#define RECORD result
SCHEMA(FIELD_AS("case", case_name, 0), FIELD(variant, 0), FIELD(backend, 0), FIELD(params, ALWAYS),
       FIELD(tuning, 0), FIELD(precision, 0), FIELD(peer, 0), WORD(verdict, verdict_word), FIELD(reason, 0),
       WORD(skipped, skip_word), WORD(blocked, blocker_word), PART(finding, finding, POINTER),
       PART(error, error_summary, POINTER), FIELD(fragile, 0), FIELD(set_aside, 0), FIELD(beyond_oracle, 0),
       FIELD(repeatable, 0), PART(timing, timing, POINTER | FLAT), FIELD(notes, 0), FIELD(axis, 0),
       FIELD(elements, 0), FIELD(stand_in, 0), FIELD(baseline, 0));
#undef RECORD

#define RECORD diagnosis
SCHEMA(FIELD_AS("case", case_name, 0), FIELD(variant, 0), FIELD(reproduced, 0), FIELD(saved, 0),
       FIELD(params, ALWAYS), WORD(verdict, verdict_word), PART(finding, finding, 0), FIELD(replay, 0),
       FIELD(failed, ALWAYS), FIELD(passed, ALWAYS), FIELD(tuning, 0));
#undef RECORD

#define RECORD mode_result
SCHEMA(WORD(verdict, verdict_word), FIELD(seconds, MEASURED), FIELD(reason, 0));
#undef RECORD

#define RECORD mode_results
#define MODE(mode, word)                                                                                     \
    [mode] = {word, offsetof(mode_results, at[mode]), FIELD_RECORD, 0, &mode_result_schema, NULL}
SCHEMA(MODE(MODE_PAGEABLE, "pageable"), MODE(MODE_PINNED, "pinned"), MODE(MODE_OVERLAPPED, "overlapped"),
       MODE(MODE_THREADS, "threads"), MODE(MODE_GPUS, "gpus"), MODE(MODE_GRAPH, "graph"));
#undef RECORD

#define RECORD stream_result
SCHEMA(FIELD_AS("case", case_name, 0), FIELD(variant, 0), FIELD(params, ALWAYS), FIELD(items, ALWAYS),
       FIELD(depth, ALWAYS), FIELD(gpus, ALWAYS), PART(modes, mode_results, 0),
       FIELD(upload_seconds, MEASURED), FIELD(compute_seconds, MEASURED), FIELD(download_seconds, MEASURED),
       FIELD(duplex_seconds, MEASURED), FIELD(issue_seconds, MEASURED), FIELD(predicted_gain, MEASURED),
       FIELD(measured_gain, MEASURED), FIELD(finding, 0), FIELD(repeated_inputs, 0));
#undef RECORD

#define RECORD picture
SCHEMA(FIELD(png, 0), FIELD(caption, 0), FIELD_AS("case", case_name, 0));
#undef RECORD

const char *mode_word(stream_mode mode)
{
    return mode_results_fields[mode].key;
}

void result_set_finding(result *r, verdict v, finding *f)
{
    finding_free(r->finding);
    free(r->reason);
    r->verdict = v;
    r->finding = f;
    r->reason = finding_reason(f);
}

void result_set_skipped(result *r, skip_reason why, const char *reason)
{
    r->verdict = VERDICT_SKIP;
    r->skipped = why;
    text_replace(&r->reason, "%s", reason);
    text_make_plain(r->reason);
}

char *result_name(const result *r)
{
    char *params = values_text(&r->params, NULL),
         *name = text_of("%s/%s %s", r->case_name, r->variant, params);
    free(params);
    return name;
}
