#include "compare/records/json_review.h"

#include <math.h>

/* A ceiling is itself a measurement, which a good kernel may pass by a little. */
static const double ceiling_margin = 1.1;

static void caution(json_t *result, const char *kind, json_t *text)
{
    push(list_at(result, "cautions"), json_pack("{ss so}", "kind", kind, "text", text));
}

static void place_under_roof(json_t *result, const json_t *roof)
{
    const json_t *rates = json_object_get(roof, "flops");
    const char *type =
        get_number(rates, get_text(result, "arithmetic")) > 0 ? get_text(result, "arithmetic") : "f32";
    double bandwidth = get_number(roof, "bandwidth"), flops = get_number(rates, type);
    double seconds = get_number(result, "seconds");
    double memory = get_number(result, "bytes") / bandwidth / seconds;
    double arithmetic = get_number(result, "flops") / flops / seconds;
    if (!(bandwidth > 0 && flops > 0 && fmax(memory, arithmetic) > 0))
        return;
    put(result, "roofline",
        json_pack("{sf sf ss so}", "bandwidth", bandwidth, "flops", flops, "bound",
                  arithmetic > memory ? "arithmetic" : "memory", "share",
                  json_figure(fmax(memory, arithmetic))));
    if (memory > ceiling_margin)
        caution(
            result, "above-ceiling",
            json_text("%s is above the memory's measured %s: %s",
                      scaled_figure(memory * bandwidth, "B/s").text, scaled_figure(bandwidth, "B/s").text,
                      field_is(result, "cache", "warm")
                          ? "the data stays in the cache, which --warm leaves alone"
                          : "the data stays in the cache, or the case declares more bytes than it moves"));
    if (arithmetic > ceiling_margin)
        caution(
            result, "above-ceiling",
            json_text("%s is above the measured %s of %s arithmetic: it uses narrower units, or does fewer "
                      "FLOPs than the case declares",
                      scaled_figure(arithmetic * flops, "FLOP/s").text, scaled_figure(flops, "FLOP/s").text,
                      type));
}

/* Below a millisecond, one thread may well be the best choice. */
static void review_threads(json_t *result)
{
    const json_t *host = json_object_get(result, "host");
    double cores = get_number(host, "cores");
    if (!(get_number(result, "seconds") >= 1e-3))
        return;
    if (field_is(result, "variant", "reference") && cores > 1 && get_number(host, "parallelism") < 1.1)
        caution(result, "serial-baseline",
                json_text("the reference works on one of %.0f cores, which flatters every speed-up", cores));
    if (cores > 0 && get_number(host, "threads") >= 1.5 * cores && get_number(host, "threads") > cores + 1)
        caution(result, "oversubscribed",
                json_text("%.0f threads fight over %.0f core%s; are there two thread pools?",
                          get_number(host, "threads"), cores, cores == 1 ? "" : "s"));
}

void json_review_result(json_t *result, const json_t *ceilings)
{
    double seconds = get_number(result, "seconds"), escaped = get_number(result, "escaped_seconds");
    if (!(seconds > 0))
        return;
    place_under_roof(result, json_object_get(ceilings, get_text(result, "backend")));
    review_threads(result);
    if (escaped > 0)
        caution(
            result, "escaped",
            json_text("events on its stream read %s, but the GPU stays busy for %s more: work escapes to a "
                      "stream that is never joined, which lockstep trace names",
                      seconds_figure(seconds).text, seconds_figure(escaped).text));
    const json_t *clocks = json_object_get(result, "clocks");
    if (*get_text(clocks, "throttled") &&
        get_number(clocks, "sm_mhz") < 0.95 * get_number(clocks, "most_sm_mhz"))
        caution(result, "throttled",
                json_text("%s held the GPU at %.0f MHz of %.0f", get_text(clocks, "throttled"),
                          get_number(clocks, "sm_mhz"), get_number(clocks, "most_sm_mhz")));
}
