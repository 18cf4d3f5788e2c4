/* Finds the TBF and TBX frames in a stream of bytes, and skips whatever else is there. */
#ifndef COMPARE_FILES_RADIO_FRAMES_H
#define COMPARE_FILES_RADIO_FRAMES_H

#include "common/status.h"

#include <stdbool.h>

enum { LWA_CHANNELS = 4096 };

typedef struct {
    int header_bytes, stands, channels;
} frame_format;

typedef struct {
    frame_format format;
    int first_channel;
    int64_t ticks;          /* of 196 MHz, since 1970 */
    int64_t next_ticks;     /* of the frame that follows at once, or -1 */
    const uint8_t *payload; /* [channels][stands][2], until the scanner is next used */
} frame;

typedef struct {
    int descriptor;
    frame_format format; /* after the survey, the only one that is taken */
    uint8_t *buffer;
    size_t at, end;
    bool ended, surveying;
    int error;       /* from reading */
    int64_t damaged; /* frames, or stretches of bytes that are no frame */
    bool cut_short;  /* the stream ends within a frame */
} frame_scanner;

/* Reads ahead, and at first offers only those frames: a survey. `start` is what has already been read. The
 * descriptor stays the caller's. */
void scanner_open(frame_scanner *s, int descriptor, const void *start, size_t length);
/* Ends the survey, and starts again from the first byte. */
void scanner_restart(frame_scanner *s, frame_format format);
/* False at the end. */
bool scanner_next(frame_scanner *s, frame *f);
void scanner_close(frame_scanner *s);

static inline bool formats_equal(frame_format a, frame_format b)
{
    return a.header_bytes == b.header_bytes && a.stands == b.stands && a.channels == b.channels;
}

#endif
