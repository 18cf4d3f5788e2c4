/* Some of a capture's inputs, or all of them in another order. */
#ifndef COMPARE_FILES_RADIO_SELECTION_H
#define COMPARE_FILES_RADIO_SELECTION_H

#include "compare/files/stream.h"

/* Makes u8 [samples][channels][antennas][any] into [samples][channels][antennas][polarisations], in which
 * input i is the earlier input inputs[i]. The list is copied. */
void select_inputs(array_source *voltages, const int *inputs, int polarisations);

#endif
