/* The simulator as a source of voltages, of any length. */
#ifndef COMPARE_FILES_RADIO_SIMULATED_CAPTURE_H
#define COMPARE_FILES_RADIO_SIMULATED_CAPTURE_H

#include "compare/files/radio/capture.h"
#include "fixtures/radio/simulator.h"

/* `positions` is f64 [antennas][3], and `sources` f64 [count][3]: l, m and power. Both are copied. */
lks_status simulated_capture_open(lks_shape shape, const capture_facts *facts, const array *positions,
                                  const array *sources, array_source *source);

#endif
