/* The file calls a dipole an antenna, and numbers them from 1. Cables, amplifiers and inputs are its
 * connectors: each names its antenna, and one that does not has the antenna of its own number. */
#include "compare/files/radio/wiring.h"

#include "common/text.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>

enum { GOOD = 3, NONE = -1 };

static const double light_speed = 299792458.0;

/* The format's defaults, which are those of the stations' usual cable. */
static const struct {
    const char *key;
    size_t offset;
    double usual;
    bool positive;
} cable_keys[] = {
    {"RPD_LENG", offsetof(cable, length), 0, false},      {"RPD_STR", offsetof(cable, stretch), 1, true},
    {"RPD_VF", offsetof(cable, velocity), 83, true},      {"RPD_DD", offsetof(cable, dispersion), 2.4, false},
    {"RPD_A0", offsetof(cable, loss[0]), 0.00428, false}, {"RPD_A1", offsetof(cable, loss[1]), 0, false},
    {"RPD_FREF", offsetof(cable, reference), 10e6, true}};

typedef struct {
    const ssmif *file;
    int antennas;
    dipole *of_antenna;
    int *connector; /* of each antenna, or NONE */
    double *values; /* the list that was last read */
    int length;
} reading;

/* At least `least` long, and as long as the file's. */
static lks_status read_list(reading *r, const char *key, int row, double usual, int least)
{
    TRY(ssmif_length(r->file, key, row, &r->length));
    r->length = GREATER(r->length, least);
    free(r->values);
    r->values = zeroed(r->length, sizeof *r->values);
    return ssmif_list(r->file, key, row, usual, r->length, r->values);
}

/* A connector that names 0, or a negative number, carries no signal. */
static lks_status connect_antennas(reading *r, const char *key, int row)
{
    TRY(read_list(r, key, row, NAN, r->antennas));
    for (int a = 0; a < r->antennas; a++)
        r->connector[a] = isnan(r->values[a]) ? a : NONE;
    for (int c = 0; c < r->length; c++) {
        double named = r->values[c];
        if (!(named > 0))
            continue;
        if (named > r->antennas || named != floor(named))
            return bad_input("%s names antenna %g, and the station has %d", key, named, r->antennas);
        int *connector = &r->connector[(int)named - 1];
        if (*connector != NONE && !isnan(r->values[*connector]))
            return bad_input("%s names antenna %g twice", key, named);
        *connector = c;
    }
    return success();
}

static lks_status read_cables(reading *r)
{
    TRY(connect_antennas(r, "RPD_ANT", 0));
    int cables = r->length;
    for (size_t k = 0; k < COUNT_OF(cable_keys); k++) {
        TRY(read_list(r, cable_keys[k].key, 0, cable_keys[k].usual, cables));
        for (int a = 0; a < r->antennas; a++) {
            int c = r->connector[a];
            double value = c == NONE ? cable_keys[k].usual : r->values[c];
            if (cable_keys[k].positive && value <= 0)
                return bad_input("%s is %g for cable %d; it must be above 0", cable_keys[k].key, value,
                                 c + 1);
            *(double *)((char *)&r->of_antenna[a].cable + cable_keys[k].offset) = value;
            r->of_antenna[a].flagged |= c == NONE;
        }
    }
    return success();
}

/* Version 10 of the format calls the digitiser's boards SNAP, and version 9 ROACH. */
static lks_status read_inputs(reading *r)
{
    double snap = 0, roach = 0;
    TRY(ssmif_list(r->file, "N_SNAPCH", 0, 0, 1, &snap));
    TRY(ssmif_list(r->file, "N_ROACHCH", 0, 0, 1, &roach));
    double row = snap != 0 ? snap : roach;
    if (row < 0 || row > UINT16_MAX || row != floor(row))
        return bad_input("it gives a board %g inputs", row);
    int listed = 0;
    if (row == 0 && (ssmif_length(r->file, "SNAP_ANT", 0, &listed).code ||
                     ssmif_length(r->file, "ROACH_ANT", 0, &listed).code))
        return bad_input("it lists the boards' inputs, and no N_SNAPCH or N_ROACHCH says how many one has");
    TRY(connect_antennas(r, roach != 0 && snap == 0 ? "ROACH_ANT" : "SNAP_ANT", (int)row));
    for (int a = 0; a < r->antennas; a++) {
        r->of_antenna[a].input = r->connector[a] < r->antennas ? r->connector[a] : NONE;
        r->of_antenna[a].flagged |= r->of_antenna[a].input == NONE;
    }
    return success();
}

/* An amplifier serves two antennas, which FEE_ANT1 and FEE_ANT2 may name. */
static lks_status read_flags(reading *r)
{
    TRY(read_list(r, "ANT_STAT", 0, GOOD, r->antennas));
    for (int a = 0; a < r->antennas; a++)
        r->of_antenna[a].flagged |= r->values[a] != GOOD;
    TRY(read_list(r, "FEE_STAT", 0, GOOD, r->antennas / 2));
    double *named = zeroed(r->length, sizeof *named);
    lks_status status = success();
    for (int port = 0; port < 2 && !status.code; port++) {
        status = ssmif_list(r->file, port ? "FEE_ANT2" : "FEE_ANT1", 0, NAN, r->length, named);
        for (int i = 0; i < r->length; i++) {
            double antenna = isnan(named[i]) ? 2 * i + port + 1 : named[i];
            if (r->values[i] != GOOD && antenna >= 1 && antenna <= r->antennas)
                r->of_antenna[(int)antenna - 1].flagged = true;
        }
    }
    free(named);
    return status;
}

/* Here an antenna's connector is its stand. */
static lks_status put_on_stands(reading *r, dipole *dipoles)
{
    TRY(read_list(r, "ANT_STD", 0, NAN, r->antennas));
    for (int a = 0; a < r->antennas; a++) {
        double stand = isnan(r->values[a]) ? floor(a / 2.0) + 1 : r->values[a];
        if (stand < 1 || 2 * stand > r->antennas || stand != floor(stand))
            return bad_input("ANT_STD[%d] is %g, which is no stand", a + 1, stand);
        r->connector[a] = (int)stand - 1;
        dipoles[a] = (dipole){0};
    }
    TRY(read_list(r, "ANT_ORIE", 0, NAN, r->antennas));
    for (int a = 0; a < r->antennas; a++) {
        double axis = isnan(r->values[a]) ? a % 2 : r->values[a];
        if (axis != 0 && axis != 1)
            return bad_input("ANT_ORIE[%d] is %g; it must be 0 or 1", a + 1, axis);
        dipole *place = &dipoles[2 * r->connector[a] + (int)axis];
        if (place->cable.reference > 0) /* as it is in every dipole that has been read */
            return bad_input("ANT_STD and ANT_ORIE give stand %d two %c dipoles", r->connector[a] + 1,
                             "XY"[(int)axis]);
        *place = r->of_antenna[a];
    }
    return success();
}

static lks_status read_antennas(reading *r, dipole *dipoles)
{
    TRY(read_cables(r));
    TRY(read_inputs(r));
    TRY(read_flags(r));
    return put_on_stands(r, dipoles);
}

lks_status wiring_read(const ssmif *file, int stands, dipole *dipoles)
{
    int antennas = 2 * stands;
    reading r = {file, antennas, zeroed(antennas, sizeof(dipole)), zeroed(antennas, sizeof(int)), NULL, 0};
    lks_status status = read_antennas(&r, dipoles);
    free(r.of_antenna);
    free(r.connector);
    free(r.values);
    return status;
}

double complex cable_gain(const cable *c, double height, double frequency)
{
    double length = c->length * c->stretch, ratio = frequency / c->reference;
    double delay =
        length / (c->velocity / 100 * light_speed) + c->dispersion * 1e-9 * (length / 100) / sqrt(ratio);
    double power_loss = length * (2 * c->loss[0] * sqrt(ratio) + c->loss[1] * ratio); /* its logarithm */
    return cexp(power_loss / 2 + 2 * M_PI * I * frequency * (delay - height / light_speed));
}
