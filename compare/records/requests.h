/* What the program asks of its workers, and what they answer. */
#ifndef COMPARE_RECORDS_REQUESTS_H
#define COMPARE_RECORDS_REQUESTS_H

#include "compare/records/catalog.h"
#include "compare/records/machine.h"
#include "compare/records/result.h"

/* A judge runs references and compares, and never calls a variant. A runner calls one variant. */
typedef enum { FOR_JUDGE, FOR_RUNNER, FOR_PAIR /* the judge, which directs the runner */ } addressee;

/* A kind of request, with the records that go each way. */
typedef struct {
    const char *name;
    addressee to;
    const schema *asked, *answered;
} exchange;

typedef struct {
    const exchange *kind;
    const void *request;
    void *reply; /* overwritten if there is one; NULL if it is not wanted */
} question;

#define DECLARE_EXCHANGE(name, request, reply)                                                               \
    typedef request name##_asked;                                                                            \
    typedef reply name##_answered;                                                                           \
    extern const exchange name##_exchange
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define DEFINE_EXCHANGE(name, to, request, reply)                                                            \
    _Static_assert(_Generic((name##_asked *)0, request * : 1, default : 0) &&                                \
                       _Generic((name##_answered *)0, reply * : 1, default : 0),                             \
                   "as declared");                                                                           \
    const exchange name##_exchange = {#name, to, &request##_schema, &reply##_schema}
/* NOLINTEND(bugprone-macro-parentheses) */
/* The compiler checks that the records are those of the exchange. */
#define QUESTION(name, request, reply)                                                                       \
    ((question){&name##_exchange, (const name##_asked *){request}, (name##_answered *){reply}})

/* ---- What any request may bring back ---- */

typedef struct {
    bool unused;
} nothing;
DECLARE_RECORD(nothing);

typedef struct {
    int64_t code;
    char *message;
} refusal;
DECLARE_RECORD(refusal);

lks_status refusal_status(const refusal *r);

typedef struct {
    char *text;
    double share;
} remark;
DECLARE_RECORD(remark);

typedef struct {
    text_list paths;
} files_read;
DECLARE_RECORD(files_read);

/* What is about to run, so that a crash or a hang can be explained. */
typedef struct {
    bool in_reference;
    int64_t hard_pattern; /* of the data that the reference is given, or 0 */
    finding hint;         /* what a bad access would mean under the conditions of that call */
} announcement;
DECLARE_RECORD(announcement);

/* Fields that are open-ended and only displayed: a trace's, or a probe's. */
typedef struct {
    json_t *fields;
} open_record;
DECLARE_RECORD(open_record);

/* ---- Starting ---- */

typedef struct {
    char *path; /* of the library */
    char *word; /* as the user named it */
} plugin_file;
DECLARE_RECORD(plugin_file);

typedef struct {
    int64_t plugin; /* from 1, in the order of loading */
} plugin_number;
DECLARE_RECORD(plugin_number);

DECLARE_EXCHANGE(load, plugin_file, nothing);
DECLARE_EXCHANGE(pair, nothing, nothing); /* brings the socket between a judge and a runner */

typedef struct {
    bool leads;
} rival_request;
DECLARE_RECORD(rival_request);
DECLARE_EXCHANGE(rival, rival_request, nothing); /* brings the socket to a runner to take turns with */
DECLARE_EXCHANGE(machine, nothing, machine);
DECLARE_EXCHANGE(try_gpu, nothing, nothing); /* refused unless a kernel of this build runs on it now */
DECLARE_EXCHANGE(catalog, nothing, catalog);

/* ---- About one case ---- */

typedef struct {
    double absolute, relative;
} tolerance;

typedef struct {
    char *case_name, *variant;
    text_list words; /* NAME=VALUE, as typed */
    named_values params;
    int64_t seed;
    tolerance *tolerance;  /* the user's, which replaces every other */
    char *stand_in;        /* a variant that may take the reference's place, or NULL */
    bool always_stands_in; /* and not only on costly problems */
} subject;
DECLARE_RECORD(subject);

DECLARE_EXCHANGE(buffers, subject, buffer_list);
DECLARE_EXCHANGE(problem, subject, planned_problem); /* the one that the words name */
DECLARE_EXCHANGE(picture, subject, picture);

/* These apply where the words name no size and no file. */
typedef enum {
    PLAN_CHECK = 1, /* the sizes at which ports break */
    PLAN_THOROUGH,  /* more of those, and some far beyond the case's range */
    PLAN_SWEEP      /* the case's own sweeps */
} plan_kind;

typedef struct {
    subject subject;
    plan_kind kind;
} plan_request;
DECLARE_RECORD(plan_request);
DECLARE_EXCHANGE(plan, plan_request, problem_plan);

/* The data of a picture of where an output's errors are, which the worker has saved as STEM.csv. */
typedef struct {
    char *buffer, *stem;
    int64_t rows, columns;
} error_map;

typedef struct {
    /* Only one call, with each buffer flush against an unmapped page, which may break the promise of
     * alignment. Only an access to that page fails. */
    bool flush;
    bool soak;    /* also call it thousands of times, and watch its memory */
    bool timed;   /* time it, if it passes */
    bool warm;    /* leave the caches alone between samples */
    bool sampled; /* it is one of many problems, and so meets only some of the hard patterns */
    bool strict;  /* fragility is a failure */
    char *save;   /* a folder for a failure's arrays, or NULL */
} check_mode;
DECLARE_RECORD(check_mode);

typedef struct {
    subject subject;
    check_mode mode;
    int64_t keep_bytes;      /* the room for expected answers that the case's other variants may use */
    int64_t deadly_patterns; /* a bit for each on which the reference has crashed or hung */
} check_request;
DECLARE_RECORD(check_request);

typedef struct {
    result result;
    bool poisoned; /* the runner must not be used again */
    bool excused;  /* a flush call went wrong, but not by touching the page */
    error_map *map;
} check_reply;
DECLARE_RECORD(check_reply);
DECLARE_EXCHANGE(check, check_request, check_reply);

typedef struct {
    subject subject;
    int64_t items, depth; /* `items` is 0 to have it chosen */
} stream_request;
DECLARE_RECORD(stream_request);
DECLARE_EXCHANGE(stream, stream_request, stream_result);

typedef struct {
    subject subject;
    bool warm;
    bool unaltered; /* altered copies of the inputs did not suit the case */
} trace_request;
DECLARE_RECORD(trace_request);
DECLARE_EXCHANGE(trace, trace_request, open_record);
DECLARE_EXCHANGE(judge_trace, subject, check_reply); /* the calls that the runner kept from its trace */

typedef struct {
    subject subject;
    text_list candidates; /* variants, of which the first that can take the problem computes it */
    int64_t depth, part;  /* 0 to have them chosen */
    bool traced;
    text_list sources; /* the plug-ins' files, which no output may replace */
} run_request;
DECLARE_RECORD(run_request);

/* A piece of one thread's work, or a wait. */
typedef struct {
    char *thread, *name;
    double start, seconds;
} thread_span;

typedef LIST_OF(thread_span) thread_spans;

typedef struct {
    char *variant;
    bool on_gpu;
    text_list outputs;
    int64_t parts, depth;
    double plan_seconds, compute_seconds, seconds, starved_seconds, blocked_seconds;
    thread_spans spans;
} run_report;
DECLARE_RECORD(run_report);
DECLARE_EXCHANGE(run, run_request, run_report);

/* ---- About no case ---- */

typedef struct {
    char *expected, *actual, *save;
    tolerance *tolerance;
} compare_request;
DECLARE_RECORD(compare_request);

typedef struct {
    char *shape;
    error_summary error;
    bool vacuous;
    finding *finding;
    error_map *map;
} compare_reply;
DECLARE_RECORD(compare_reply);
DECLARE_EXCHANGE(compare, compare_request, compare_reply);

typedef enum { PROBE_HOST = 1, PROBE_GPU, PROBE_VISIBLE_GPUS } probe_part;

typedef struct {
    probe_part part;
    int64_t gpus;
} probe_request;
DECLARE_RECORD(probe_request);
DECLARE_EXCHANGE(probe, probe_request, open_record);

#endif
