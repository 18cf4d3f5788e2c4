#include "compare/files/radio/calibration.h"

#include "common/text.h"
#include "compare/files/codec.h"
#include "compare/files/radio/words.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Counts the stands that have that flag, and names the first few in a new string. */
static int list_stands(const station *s, size_t flag, char **names)
{
    enum { MOST_NAMED = 20 };
    int count = 0;
    *names = NULL;
    for (int i = 0; i < s->count; i++)
        if (*((const bool *)&s->stands[i] + flag) && ++count <= MOST_NAMED)
            text_join(names, ", ", "%d", i + 1);
    if (count > MOST_NAMED)
        text_add(names, " and more");
    return count;
}

static void note_stands(binding *b, const station *s)
{
    char *far = NULL, *incomplete = NULL, *unplaced = NULL;
    int outriggers = list_stands(s, offsetof(stand, outrigger), &far);
    int lacking = list_stands(s, offsetof(stand, incomplete), &incomplete);
    int lost = list_stands(s, offsetof(stand, unplaced), &unplaced);
    if (outriggers)
        binding_note(b, "zero gain for %d outrigger%s, far from the rest: stand %s", outriggers,
                     plural(outriggers), far);
    if (lost)
        binding_note(b, "zero gain for %d stands with no position; is the station file cut short? Stand %s",
                     lost, unplaced);
    if (lacking > lost)
        binding_note(b, "the station file lacks STD_LX or STD_LY, which is taken as 0, for stand %s",
                     incomplete);
    free(far);
    free(incomplete);
    free(unplaced);
}

static void note_wiring(binding *b, const calibration *c)
{
    int count = 2 * c->station.count, flagged = 0, unmeasured = 0;
    for (const dipole *d = c->dipoles; d < c->dipoles + count; d++) {
        flagged += d->flagged;
        unmeasured += !d->flagged && d->cable.length == 0;
    }
    binding_note(b,
                 "the station file's cables, heights and input order are applied, with zero gain for %d "
                 "flagged dipole%s; calibrate=no leaves all that out",
                 flagged, plural(flagged));
    if (unmeasured)
        binding_note(b,
                     "%d of %d dipoles have no cable length (RPD_LENG) in the station file, and so no delay",
                     unmeasured, count);
}

static lks_status read_station_file(const char *path, bool wired, calibration *c)
{
    ssmif *file = NULL;
    TRY(ssmif_open(path, &file));
    lks_status status = station_read(file, &c->station);
    if (!status.code && wired) {
        c->dipoles = zeroed(c->station.count, 2 * sizeof *c->dipoles);
        status = wiring_read(file, c->station.count, c->dipoles);
    }
    ssmif_close(file);
    return status;
}

lks_status calibration_open(binding *b, calibration *c, array *positions)
{
    bool simulated = binding_word(b, "sources"), chosen = binding_word(b, "calibrate");
    bool wired = binding_word(b, "voltages") && !binding_word(b, "gains");
    TRY(take_choice(b, "calibrate", "no", "yes", &wired));
    if (wired && simulated && chosen)
        return bad_input("simulated sources come through no cables, so calibrate must be no");
    const char *path = binding_word(b, "positions");
    TRY(about_file(path, read_station_file(path, wired, c)));
    if (!chosen && !simulated && binding_word(b, "gains"))
        binding_note(b, "with gains, the station file's cables, flags and input order are not applied; "
                        "calibrate=yes applies them too");
    TRY(array_create(positions, LKS_F64, LKS_SHAPE(c->station.count, 3)));
    for (int i = 0; i < c->station.count; i++)
        memcpy((double *)positions->data + 3 * i, c->station.stands[i].position, sizeof(double[3]));
    return success();
}

/* A stand takes the place in the capture where one of its dipoles is, so that as a rule no byte has to move.
 */
static void order_stands(const calibration *c, int *stand_at)
{
    int count = c->station.count, vacancy = 0;
    bool *seated = zeroed(count, sizeof *seated);
    for (int place = 0; place < count; place++)
        stand_at[place] = -1;
    for (int d = 0; d < 2 * count; d++) {
        int input = c->dipoles ? c->dipoles[d].input : d;
        if (input >= 0 && !seated[d / 2] && stand_at[input / 2] < 0) {
            stand_at[input / 2] = d / 2;
            seated[d / 2] = true;
        }
    }
    for (int s = 0; s < count; s++) {
        while (!seated[s] && stand_at[vacancy] >= 0)
            vacancy++;
        if (!seated[s])
            stand_at[vacancy] = s;
    }
    free(seated);
}

static const dipole *dipole_at(const calibration *c, const observation *o, const int *stand_at, int64_t input)
{
    return &c->dipoles[2 * stand_at[input / o->polarisations] + o->first_dipole + input % o->polarisations];
}

static void order_inputs(const calibration *c, const int *stand_at, observation *o, array *positions)
{
    int recorded = (int)o->voltages.shape.extent[3];
    for (int64_t i = 0; i < o->antennas * o->polarisations; i++) {
        int input = dipole_at(c, o, stand_at, i)->input;
        o->inputs[i] = input < 0 ? o->inputs[i] : input * recorded / 2;
    }
    for (int64_t place = 0; place < o->antennas; place++)
        memcpy((double *)positions->data + 3 * place, c->station.stands[stand_at[place]].position,
               sizeof(double[3]));
}

/* Axes of length 1 don't count, as elsewhere. */
static bool has_extents(const array *a, lks_shape wanted)
{
    for (int i = 0, j = 0;; i++, j++) {
        while (i < a->shape.rank && a->shape.extent[i] == 1)
            i++;
        while (j < wanted.rank && wanted.extent[j] == 1)
            j++;
        if (i == a->shape.rank || j == wanted.rank || a->shape.extent[i] != wanted.extent[j])
            return i == a->shape.rank && j == wanted.rank;
    }
}

/* The user's gains, or ones, for the chosen inputs. A file has them for all that were recorded, or for one
 * polarisation. Gains of another shape are refused later, with the other shapes that disagree. */
static lks_status start_gains(binding *b, const observation *o, array *gains)
{
    int64_t recorded = o->voltages.shape.extent[3], inputs = o->antennas * o->polarisations;
    lks_shape shape = LKS_SHAPE(o->band, o->antennas, o->polarisations);
    array given = {0};
    if (binding_word(b, "gains"))
        TRY(load_as(b, "gains", LKS_C64, &given));
    int64_t each = has_extents(&given, shape) ? o->polarisations : recorded;
    if (given.data && !has_extents(&given, LKS_SHAPE(o->band, o->antennas, each))) {
        binding_add_array(b, "gains", given);
        return success();
    }
    lks_status status = array_create(gains, LKS_C64, shape);
    const float complex *from = given.data;
    for (int64_t i = 0; !status.code && i < o->band * inputs; i++)
        ((float complex *)gains->data)[i] =
            from ? from[i / inputs * o->antennas * each + o->inputs[i % inputs] * each / recorded] : 1;
    array_free(&given);
    return status;
}

static void apply_station(const calibration *c, const int *stand_at, const observation *o, array *gains)
{
    int64_t inputs = o->antennas * o->polarisations;
    for (int64_t i = 0; i < o->band * inputs; i++) {
        const stand *s = &c->station.stands[stand_at[i % inputs / o->polarisations]];
        const dipole *d = c->dipoles ? dipole_at(c, o, stand_at, i % inputs) : NULL;
        float complex *gain = (float complex *)gains->data + i;
        if (s->outrigger || s->unplaced || (d && d->flagged))
            *gain = 0;
        else if (d)
            *gain =
                (float complex)(*gain * cable_gain(&d->cable, s->position[2], o->frequencies[i / inputs]));
    }
}

static bool changes_gains(const binding *b, const calibration *c, const observation *o)
{
    bool changes = c->dipoles || (binding_word(b, "gains") && o->polarisations < o->voltages.shape.extent[3]);
    for (int i = 0; i < c->station.count; i++)
        changes = changes || c->station.stands[i].outrigger || c->station.stands[i].unplaced;
    return changes;
}

lks_status calibration_apply(binding *b, const calibration *c, observation *o, array *positions)
{
    note_stands(b, &c->station);
    if (!changes_gains(b, c, o))
        return success();
    int *stand_at = zeroed(o->antennas, sizeof *stand_at);
    order_stands(c, stand_at);
    if (c->dipoles) {
        note_wiring(b, c);
        order_inputs(c, stand_at, o, positions);
    }
    array gains = {0};
    lks_status status = start_gains(b, o, &gains);
    if (gains.data && c->station.count)
        apply_station(c, stand_at, o, &gains);
    if (gains.data)
        binding_add_array(b, "gains", gains);
    free(stand_at);
    return status;
}

void calibration_close(calibration *c)
{
    free(c->station.stands);
    free(c->dipoles);
}
