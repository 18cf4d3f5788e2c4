#include "compare/records/speed_up.h"

#include <math.h>

static double ratio(double slow, double fast)
{
    return slow > 0 && fast > 0 && isfinite(slow / fast) ? slow / fast : NAN;
}

double speed_up_over(const timing *baseline, const timing *t)
{
    if (!baseline || !t)
        return NAN;
    return baseline->stopwatch == TIMED_GATED && t->stopwatch == TIMED_GATED
               ? ratio(baseline->seconds, t->seconds)
               : ratio(baseline->wall_seconds, t->wall_seconds);
}

static bool has_copies(const timing *t)
{
    return t->pinned.end_to_end_seconds > 0;
}

static double whole_seconds(const timing *t)
{
    return has_copies(t) ? t->pinned.end_to_end_seconds : t->wall_seconds;
}

double speed_up_with_copies(const timing *baseline, const timing *t)
{
    return baseline && t && (has_copies(baseline) || has_copies(t))
               ? ratio(whole_seconds(baseline), whole_seconds(t))
               : NAN;
}
