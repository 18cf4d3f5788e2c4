/* An LWA capture, from a file, a pipe or a socket, as voltages [samples][channels][stands][2]. The source's
 * remark counts what was missing or damaged. */
#ifndef COMPARE_FILES_RADIO_CAPTURE_H
#define COMPARE_FILES_RADIO_CAPTURE_H

#include "compare/files/radio/survey.h"
#include "compare/files/stream.h"

typedef struct {
    double f0, df; /* the first recorded channel and a channel's width, in Hz */
    double start;  /* seconds since 1970; 0 if it is not known */
    capture_layout layout;
} capture_facts;

/* Opens a capture, or else a .npy file, and then leaves `facts` zeroed. Either may be a pipe. A capture is
 * open-ended if it is a pipe or is too long to be read twice. */
lks_status voltages_open(const char *path, array_source *source, capture_facts *facts);
/* An open-ended source of a feed that has read its first batch. It takes the feed over, on failure too. */
lks_status capture_open(frame_feed *feed, array_source *source, capture_facts *facts);

#endif
