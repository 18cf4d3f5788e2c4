/* Findings that come from the timed pass: the host's threads and pages, the copies to and from the GPU, and
 * the readings that would mislead a simple timer. */
#include "compare/program/trace/analysis.h"

#include <math.h>

static void find_idle_cores(json_t *trace, const json_t *timed)
{
    const json_t *host = json_object_get(timed, "host");
    double parallelism = get_number(host, "parallelism"), cores = get_number(host, "cores");
    double seconds = get_number(timed, "seconds");
    if (seconds >= 1e-3 && parallelism <= 0.6 * cores)
        add_finding(
            trace, "serial", seconds * (1 - parallelism / cores),
            "it keeps %.1f of %.0f cores busy: one thread does %.0f%% of the work, and so sets the time",
            parallelism, cores, 100 / parallelism);
}

static void find_page_faults(json_t *trace, const json_t *timed)
{
    const json_t *host = json_object_get(timed, "host");
    double share = get_number(host, "system_share");
    if (get_number(host, "page_faults") >= 8 && share >= 0.1)
        add_finding(trace, "allocation", share * get_number(timed, "seconds"),
                    "each call touches fresh memory, with %.0f page faults and %.0f%% of its CPU time in the "
                    "system: allocate once, in set-up",
                    get_number(host, "page_faults"), 100 * share);
}

static void find_pinning_gain(json_t *trace, const json_t *timed)
{
    double pinned = get_number(timed, "end_to_end_seconds");
    double pageable = get_number(json_object_get(timed, "pageable"), "end_to_end_seconds");
    if (pageable > 1.2 * pinned && pageable - pinned > 50e-6)
        add_finding(
            trace, "pinning", 0,
            "from host memory and back takes %s if that is pageable and %s if it is pinned: pinning gains "
            "%.1f times",
            seconds_figure(pageable).text, seconds_figure(pinned).text, pageable / pinned);
}

static void find_naive_timer(json_t *trace, const json_t *timed)
{
    const json_t *naive = json_object_get(timed, "naive_timer"), *real = json_object_get(timed, "pageable");
    double missed = get_number(real, "compute_seconds") - get_number(naive, "compute_seconds");
    if (missed > get_number(naive, "compute_seconds") && missed > 0.2 * get_number(real, "download_seconds"))
        add_finding(
            trace, "naive-timer", 0,
            "a host timer with no synchronisation reads %s to compute and %s to copy back, since the copy "
            "waits for the kernels: in truth they take %s and %s",
            seconds_at(naive, "compute_seconds").text, seconds_at(naive, "download_seconds").text,
            seconds_at(real, "compute_seconds").text, seconds_at(real, "download_seconds").text);
}

static double loading_in_first_call(const json_t *trace)
{
    timeline first;
    timeline_open(&first, trace, "first call");
    int64_t loading = 0, until = 0;
    EACH_EVENT (e, &first)
        if (e->kind == EVENT_LOADING) { /* one may lie within another */
            loading += overlap_of(e, until, INT64_MAX);
            until = GREATER(until, e->end);
        }
    timeline_close(&first);
    return in_seconds(loading);
}

static void find_first_call(json_t *trace, const json_t *timed)
{
    double first = get_number(timed, "first_call_seconds"), later = get_number(timed, "wall_seconds");
    if (!(first > 2 * later && first - later > 1e-3))
        return;
    bool loads = loading_in_first_call(trace) > 0.5 * (first - later);
    add_finding(trace, "first-call", 0, "the first call takes %s%s and later ones %s: warm up before timing",
                seconds_figure(first).text, loads ? ", mostly to load code," : "",
                seconds_figure(later).text);
}

/* The trace has its own words for an escape and for idle cores. */
static void repeat_cautions(json_t *trace, const json_t *timed)
{
    const json_t *caution;
    size_t i;
    json_array_foreach (json_object_get(timed, "cautions"), i, caution)
        if (!field_is(caution, "kind", "escaped") && !field_is(caution, "kind", "serial-baseline"))
            add_finding(trace, get_text(caution, "kind"), 0, "%s", get_text(caution, "text"));
}

void find_around_call(json_t *trace)
{
    const json_t *timed = json_object_get(trace, "timed");
    find_idle_cores(trace, timed);
    find_page_faults(trace, timed);
    find_naive_timer(trace, timed);
    find_pinning_gain(trace, timed);
    find_first_call(trace, timed);
    repeat_cautions(trace, timed);
}
