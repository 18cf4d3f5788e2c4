/* What a station file does to an observation: the stands' order and positions, and their gains. */
#ifndef COMPARE_FILES_RADIO_CALIBRATION_H
#define COMPARE_FILES_RADIO_CALIBRATION_H

#include "compare/files/radio/observation.h"
#include "compare/files/radio/station.h"
#include "compare/files/radio/wiring.h"

typedef struct {
    station station; /* no stands if there is no station file */
    dipole *dipoles; /* [stands][2], or NULL if the wiring is not to be applied */
} calibration;

/* Reads the station file that `positions` names, and fills the array in the stands' order. */
lks_status calibration_open(binding *b, calibration *c, array *positions);
/* Puts the inputs and the positions in one order, and gives the binding its `gains` where the user's own, or
 * none, would not do. The observation has its frequencies if there are dipoles. */
lks_status calibration_apply(binding *b, const calibration *c, observation *o, array *positions);
void calibration_close(calibration *c);

#endif
