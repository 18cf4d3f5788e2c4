#include "compare/records/requests.h"

/* clang-format off */
static WORDS(plan_word, "check", "thorough", "sweep")
static WORDS(probe_word, "host", "gpu", "visible-gpus")
/* clang-format on */

#define RECORD nothing
    SCHEMA(FIELD(unused, 0));
#undef RECORD

#define RECORD refusal
SCHEMA(FIELD(code, 0), FIELD(message, 0));
#undef RECORD

#define RECORD remark
SCHEMA(FIELD(text, 0), FIELD(share, 0));
#undef RECORD

#define RECORD announcement
SCHEMA(FIELD(in_reference, 0), FIELD(hard_pattern, 0), PART(hint, finding, 0));
#undef RECORD

#define RECORD open_record
SCHEMA(FIELD(fields, 0));
#undef RECORD

#define RECORD files_read
SCHEMA(FIELD(paths, BYTES));
#undef RECORD

#define RECORD plugin_file
SCHEMA(FIELD(path, BYTES), FIELD(word, BYTES));
#undef RECORD

#define RECORD plugin_number
SCHEMA(FIELD(plugin, 0));
#undef RECORD

#define RECORD tolerance
SCHEMA(FIELD(absolute, 0), FIELD(relative, 0));
#undef RECORD

#define RECORD rival_request
SCHEMA(FIELD(leads, 0));
#undef RECORD

#define RECORD subject
SCHEMA(FIELD(case_name, 0), FIELD(variant, 0), FIELD(words, BYTES), FIELD(params, 0), FIELD(seed, 0),
       PART(tolerance, tolerance, POINTER), FIELD(stand_in, 0), FIELD(always_stands_in, 0));
#undef RECORD

#define RECORD plan_request
SCHEMA(PART(subject, subject, 0), WORD(kind, plan_word));
#undef RECORD

#define RECORD error_map
SCHEMA(FIELD(buffer, 0), FIELD(stem, 0), FIELD(rows, 0), FIELD(columns, 0));
#undef RECORD

#define RECORD check_mode
SCHEMA(FIELD(flush, 0), FIELD(soak, 0), FIELD(timed, 0), FIELD(warm, 0), FIELD(sampled, 0), FIELD(strict, 0),
       FIELD(save, BYTES));
#undef RECORD

#define RECORD check_request
SCHEMA(PART(subject, subject, 0), PART(mode, check_mode, 0), FIELD(keep_bytes, 0), FIELD(deadly_patterns, 0));
#undef RECORD

#define RECORD check_reply
SCHEMA(PART(result, result, 0), FIELD(poisoned, 0), FIELD(excused, 0), PART(map, error_map, POINTER));
#undef RECORD

#define RECORD stream_request
SCHEMA(PART(subject, subject, 0), FIELD(items, 0), FIELD(depth, 0));
#undef RECORD

#define RECORD trace_request
SCHEMA(PART(subject, subject, 0), FIELD(warm, 0), FIELD(unaltered, 0));
#undef RECORD

#define RECORD run_request
SCHEMA(PART(subject, subject, 0), FIELD(candidates, 0), FIELD(depth, 0), FIELD(part, 0), FIELD(traced, 0),
       FIELD(sources, BYTES));
#undef RECORD

#define RECORD thread_span
SCHEMA(FIELD(thread, 0), FIELD(name, 0), FIELD(start, 0), FIELD(seconds, 0));
#undef RECORD

#define RECORD run_report
SCHEMA(FIELD(variant, 0), FIELD(on_gpu, 0), FIELD(outputs, 0), FIELD(parts, 0), FIELD(depth, 0),
       FIELD(plan_seconds, 0), FIELD(compute_seconds, 0), FIELD(seconds, 0), FIELD(starved_seconds, 0),
       FIELD(blocked_seconds, 0), PART(spans, thread_span, LIST));
#undef RECORD

#define RECORD compare_request
SCHEMA(FIELD(expected, BYTES), FIELD(actual, BYTES), FIELD(save, BYTES), PART(tolerance, tolerance, POINTER));
#undef RECORD

#define RECORD compare_reply
SCHEMA(FIELD(shape, 0), PART(error, error_summary, 0), FIELD(vacuous, 0), PART(finding, finding, POINTER),
       PART(map, error_map, POINTER));
#undef RECORD

#define RECORD probe_request
SCHEMA(WORD(part, probe_word), FIELD(gpus, 0));
#undef RECORD

DEFINE_EXCHANGE(load, FOR_RUNNER, plugin_file, nothing);
DEFINE_EXCHANGE(pair, FOR_PAIR, nothing, nothing);
DEFINE_EXCHANGE(rival, FOR_RUNNER, rival_request, nothing);
DEFINE_EXCHANGE(machine, FOR_RUNNER, nothing, machine);
DEFINE_EXCHANGE(try_gpu, FOR_RUNNER, nothing, nothing);
DEFINE_EXCHANGE(catalog, FOR_RUNNER, nothing, catalog);
DEFINE_EXCHANGE(buffers, FOR_RUNNER, subject, buffer_list);
DEFINE_EXCHANGE(problem, FOR_JUDGE, subject, planned_problem);
DEFINE_EXCHANGE(picture, FOR_RUNNER, subject, picture);
DEFINE_EXCHANGE(plan, FOR_JUDGE, plan_request, problem_plan);
DEFINE_EXCHANGE(check, FOR_PAIR, check_request, check_reply);
DEFINE_EXCHANGE(stream, FOR_PAIR, stream_request, stream_result);
DEFINE_EXCHANGE(judge_trace, FOR_PAIR, subject, check_reply);
DEFINE_EXCHANGE(trace, FOR_RUNNER, trace_request, open_record);
DEFINE_EXCHANGE(run, FOR_RUNNER, run_request, run_report);
DEFINE_EXCHANGE(compare, FOR_JUDGE, compare_request, compare_reply);
DEFINE_EXCHANGE(probe, FOR_RUNNER, probe_request, open_record);

lks_status refusal_status(const refusal *r)
{
    return r->code ? failure((lks_code)r->code, "%s", or_empty(r->message)) : success();
}
