#include "compare/files/radio/station.h"

#include "common/samples.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STANDS = 65535 }; /* a frame counts them in 16 bits */

static const char *const axis_keys[] = {"STD_LX", "STD_LY", "STD_LZ"};

static lks_status count_stands(const ssmif *file, int *count)
{
    int highest = 0;
    for (int axis = 0, length = 0; axis < 3; axis++) {
        TRY(ssmif_length(file, axis_keys[axis], 0, &length));
        highest = GREATER(highest, length);
    }
    double declared = 0;
    TRY(ssmif_list(file, "N_STD", 0, highest, 1, &declared));
    if (!highest)
        return bad_input("it gives no stand's position");
    if (declared < highest || declared > MOST_STANDS || declared != floor(declared))
        return bad_input("N_STD is %g, but its stands go up to %d", declared, highest);
    *count = (int)declared;
    return success();
}

/* `values` has room for a number for each stand. */
static lks_status read_positions(const ssmif *file, station *s, double *values)
{
    int unplaced = 0;
    for (int axis = 0; axis < 3; axis++) {
        TRY(ssmif_list(file, axis_keys[axis], 0, NAN, s->count, values));
        for (int i = 0; i < s->count; i++) {
            stand *at = &s->stands[i];
            bool absent = isnan(values[i]);
            at->position[axis] = absent ? 0 : values[i];
            if (axis == 1)
                unplaced += at->unplaced = at->incomplete && absent;
            at->incomplete = at->incomplete || (absent && axis < 2);
        }
    }
    for (int i = 0; i < s->count; i++)
        s->stands[i].unplaced = s->stands[i].unplaced && unplaced > 1;
    return success();
}

/* Of the stands that are placed, given a value for every stand. */
static double median(const station *s, double *values)
{
    int count = 0;
    for (int i = 0; i < s->count; i++)
        if (!s->stands[i].unplaced)
            values[count++] = values[i];
    sort_values(values, count);
    return values[count / 2];
}

static double distance(const stand *at, const double centre[2])
{
    return hypot(at->position[0] - centre[0], at->position[1] - centre[1]);
}

static void find_outriggers(station *s, double *values)
{
    double centre[2];
    for (int axis = 0; axis < 2; axis++) {
        for (int i = 0; i < s->count; i++)
            values[i] = s->stands[i].position[axis];
        centre[axis] = median(s, values);
    }
    for (int i = 0; i < s->count; i++)
        values[i] = distance(&s->stands[i], centre);
    double limit = 4 * median(s, values);
    for (stand *at = s->stands; at < s->stands + s->count; at++)
        at->outrigger = limit > 0 && !at->unplaced && distance(at, centre) > limit;
}

lks_status station_read(const ssmif *file, station *s)
{
    *s = (station){0};
    TRY(ssmif_list(file, "GEO_N", 0, NAN, 1, &s->site.latitude));
    TRY(ssmif_list(file, "GEO_E", 0, NAN, 1, &s->site.longitude));
    s->site.known = fabs(s->site.latitude) <= 90 && !isnan(s->site.longitude);
    TRY(count_stands(file, &s->count));
    s->stands = zeroed(s->count, sizeof *s->stands);
    double *values = zeroed(s->count, sizeof *values);
    lks_status status = read_positions(file, s, values);
    if (!status.code)
        find_outriggers(s, values);
    free(values);
    return status;
}
