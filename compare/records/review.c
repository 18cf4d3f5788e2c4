#include "compare/records/review.h"

#include <math.h>

/* A ceiling is itself a measurement, which a good kernel may pass by a little. */
static const double ceiling_margin = 1.1;
/* A quiet machine's own housekeeping takes a few percent. One rival on a core takes half. */
static const double unfair_share = 0.2;

void add_caution(timing *t, caution_kind kind, const char *format, ...)
{
    caution added = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    text_vreplace(&added.text, format, arguments);
    va_end(arguments);
    LIST_ADD(t->cautions, added);
}

static void place_under_roof(timing *t, const roof *over)
{
    const char *type = values_real(&over->flops, t->arithmetic) > 0 ? t->arithmetic : "f32";
    double bandwidth = over->bandwidth, flops = values_real(&over->flops, type);
    double memory = t->bytes / bandwidth / t->seconds, arithmetic = t->flops / flops / t->seconds;
    if (!(bandwidth > 0 && flops > 0 && fmax(memory, arithmetic) > 0))
        return;
    roofline_place place = {bandwidth, flops, arithmetic > memory ? BOUND_BY_ARITHMETIC : BOUND_BY_MEMORY,
                            fmax(memory, arithmetic)};
    free(t->roofline);
    t->roofline = BOXED(place);
    if (memory > ceiling_margin)
        add_caution(t, CAUTION_ABOVE_CEILING, "%s is above the memory's measured %s: %s",
                    scaled_figure(memory * bandwidth, "B/s").text, scaled_figure(bandwidth, "B/s").text,
                    t->cache == CACHE_WARM
                        ? "the data stays in the cache, which --warm leaves alone"
                        : "the data stays in the cache, or the case declares more bytes than it moves");
    if (arithmetic > ceiling_margin)
        add_caution(t, CAUTION_ABOVE_CEILING,
                    "%s is above the measured %s of %s arithmetic: it uses narrower units, or does fewer "
                    "FLOPs than the case declares",
                    scaled_figure(arithmetic * flops, "FLOP/s").text, scaled_figure(flops, "FLOP/s").text,
                    type);
}

static void review_threads(timing *t, bool is_reference)
{
    int cores = (int)t->host->cores, threads = (int)t->host->threads;
    if (is_reference && cores > 1 && t->host->parallelism < 1.1)
        add_caution(t, CAUTION_SERIAL_BASELINE,
                    "the reference works on one of %d cores, which flatters every speed-up", cores);
    if (cores > 0 && threads >= 1.5 * cores && threads - 1 > cores)
        add_caution(t, CAUTION_OVERSUBSCRIBED, "%d threads fight over %d core%s; are there two thread pools?",
                    threads, cores, plural(cores));
}

char *repeated_input_text(const text_list *names)
{
    char *text = NULL;
    EACH (name, *names)
        text_join(&text, ", ", "%s", *name);
    text_add(&text, " could not be changed between timed calls, so a port might reuse its work; if that is "
                    "meant: lks_set_constant(buffer);");
    return text;
}

static void review_fairness(timing *t)
{
    if (t->repeated_inputs.count) {
        char *text = repeated_input_text(&t->repeated_inputs);
        add_caution(t, CAUTION_REPEATED_INPUT, "%s", text);
        free(text);
    }
    /* Its own threads may be what it waits for. */
    if (t->cores_taken > unfair_share && !(t->host && t->host->threads > t->host->cores))
        add_caution(t, CAUTION_BUSY_CORES,
                    "the cores are busy with other work: its threads waited for one %.0f%% of the time",
                    100 * t->cores_taken);
    if (t->gpu_taken > unfair_share)
        add_caution(t, CAUTION_BUSY_GPU, "the GPU is busy with other work, which had %.0f%% of its time",
                    100 * t->gpu_taken);
    if (t->host && t->host->quota > 0 && t->host->quota < 0.9 * fmax(t->host->parallelism, 1))
        add_caution(t, CAUTION_CPU_QUOTA, "it could keep %.2g cores busy, but the cgroup's CPU quota is %.2g",
                    fmax(t->host->parallelism, 1), t->host->quota);
}

bool was_timed_unfairly(const timing *t)
{
    EACH (c, t->cautions)
        if (c->kind == CAUTION_BUSY_GPU || c->kind == CAUTION_CPU_QUOTA ||
            (c->kind == CAUTION_BUSY_CORES && t->stopwatch != TIMED_GATED))
            return true;
    return false;
}

void review_result(result *r, const ceilings *known)
{
    timing *t = r->timing;
    if (!t || !(t->seconds > 0))
        return;
    if (roof_of(known, r->backend))
        place_under_roof(t, roof_of(known, r->backend));
    if (t->host && t->seconds >= 1e-3) /* below a millisecond, one thread may well be the best choice */
        review_threads(t, text_is(r->variant, "reference"));
    review_fairness(t);
    if (t->escaped_seconds > 0)
        add_caution(t, CAUTION_ESCAPED,
                    "events on its stream read %s, but the GPU stays busy for %s more: work escapes to a "
                    "stream that is never joined, which lockstep trace names",
                    seconds_figure(t->seconds).text, seconds_figure(t->escaped_seconds).text);
    const clock_state *clocks = t->clocks;
    if (clocks && *or_empty(clocks->throttled) && (double)clocks->sm_mhz < 0.95 * (double)clocks->most_sm_mhz)
        add_caution(t, CAUTION_THROTTLED, "%s held the GPU at %d MHz of %d", clocks->throttled,
                    (int)clocks->sm_mhz, (int)clocks->most_sm_mhz);
}
