/* An LWA capture, TBF or TBX, as voltages [samples][channels][stands][2]. Frames are put back in order. What
 * is missing or damaged reads as zeros, and the source's remark counts it. */
#ifndef COMPARE_FILES_RADIO_CAPTURE_H
#define COMPARE_FILES_RADIO_CAPTURE_H

#include "compare/files/stream.h"

typedef struct {
    double f0, df; /* Hz */
    double start;  /* seconds since 1970 */
} capture_facts;

/* Opens a capture, or else a .npy file, and then leaves `facts` zeroed. Either may be a pipe. A capture is
 * open-ended if it is a pipe or is too long to be read twice. */
lks_status voltages_open(const char *path, array_source *source, capture_facts *facts);

#endif
