/* How each dipole of a station reaches the digitiser: through which cable, to which input, and if it works.
 */
#ifndef COMPARE_FILES_RADIO_WIRING_H
#define COMPARE_FILES_RADIO_WIRING_H

#include "compare/files/radio/ssmif.h"

#include <complex.h>

typedef struct {
    double length, stretch; /* metres, and a factor on them */
    double velocity;        /* per cent of light's */
    double dispersion;      /* ns for each 100 m, at `reference` */
    double loss[2];         /* for each metre, of the terms in the root of frequency and in frequency */
    double reference;       /* Hz */
} cable;

typedef struct {
    int input;    /* its place in a channel of a capture, or -1 if it reaches none */
    bool flagged; /* it or its amplifier is not marked as good, or it has no cable or no input */
    cable cable;
} dipole;

/* Fills dipoles[stands][2], X and then Y. */
lks_status wiring_read(const ssmif *file, int stands, dipole *dipoles);
/* What undoes the cable's delay and loss at that frequency, and the earliness that height gives a wave from
 * the zenith. */
double complex cable_gain(const cable *c, double height, double frequency);

#endif
