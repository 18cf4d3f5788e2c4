#include "compare/worker/stream/forecast.h"

#include "common/text.h"

#include <math.h>

static double serial_seconds(const phases *p)
{
    return p->upload + p->compute + p->download;
}

/* Once the first item is through, one leaves each time that the slowest resource comes free. */
double predicted_gain(const phases *p, int depth, int items)
{
    double serial = serial_seconds(p), copies = fmax(p->duplex, fmax(p->upload, p->download));
    double period = fmin(fmax(fmax(p->compute, copies), serial / depth), serial);
    return items * serial / (serial + (items - 1) * period);
}

char *explain_gain(const phases *p, int depth, int items, double measured)
{
    double serial = serial_seconds(p), predicted = predicted_gain(p, depth, items);
    double longest = fmax(p->compute, fmax(p->upload, p->download));
    if (depth == 1)
        return text_of("At depth 1 an item waits for the one before it, so nothing overlaps.");
    bool unequal = longest > 0.8 * serial;
    if (measured > 1.2 * predicted)
        return text_of("Hiding copies can gain %.2fx%s, yet overlap gains %.2fx: one item does not fill the "
                       "GPU, so the kernels of several run side by side.",
                       predicted, unequal ? ", since copy and compute are unequal" : "", measured);
    if (unequal)
        return text_of("Streams can gain only %.2fx, since copy and compute are unequal: %s takes %.0f%% of "
                       "an item's time, and there is little to hide behind it.",
                       predicted,
                       longest == p->compute  ? "compute"
                       : longest == p->upload ? "the upload"
                                              : "the download",
                       100 * longest / serial);
    if (measured >= 1 + 0.6 * (predicted - 1))
        return text_of("Overlap gains %.2fx, %.0f%% of the %.2fx predicted.", measured,
                       100 * measured / predicted, predicted);
    if (p->issue > 0.6 * serial / measured)
        return text_of(
            "Overlap gains %.2fx of the %.2fx predicted, since the host takes %s to issue each item: the "
            "call synchronises or allocates, or the items are so small that launch cost rules.",
            measured, predicted, seconds_figure(p->issue).text);
    return text_of("Overlap gains %.2fx of the %.2fx predicted, though the host keeps ahead. If it launches "
                   "on the default stream, which waits for every other, use lks_stream.",
                   measured, predicted);
}
