/* The frames in which an LWA station sends its voltages, and a feed of them from a file or a socket. */
#ifndef COMPARE_FILES_RADIO_FRAMES_H
#define COMPARE_FILES_RADIO_FRAMES_H

#include "common/status.h"

#include <stdbool.h>

#define LWA_CLOCK_HZ 196e6

enum { LWA_CHANNELS = 4096, LONGEST_HEADER = 28, SYNC_BYTES = 4 };
/* The clock ticks in one sample of a channel: 25 kHz in the ADP back end, and 23.9 kHz in NDP. */
enum { ADP_TICKS = 7840, NDP_TICKS = 8192 };

extern const uint8_t sync_word[SYNC_BYTES];

typedef struct {
    int header_bytes, sample_ticks;
    int stands, channels; /* in one frame */
    int boards;           /* the frames among which the station's stands are shared */
} frame_format;

typedef struct {
    frame_format format;
    int first_channel, board;
    int64_t ticks;          /* since 1970 */
    const uint8_t *payload; /* [channels][stands][2] */
} frame;

/* The length of the TBF or TBX frame that starts here, which may be more than is available; 0 if none does.
 */
size_t parse_frame(const uint8_t *bytes, size_t available, frame *f);
/* Are these bytes one whole packet from an F-engine? */
bool parse_packet(const uint8_t *bytes, size_t length, frame *f);

static inline bool formats_equal(frame_format a, frame_format b)
{
    return a.header_bytes == b.header_bytes && a.sample_ticks == b.sample_ticks && a.stands == b.stands &&
           a.channels == b.channels && a.boards == b.boards;
}

static inline size_t payload_bytes(frame_format format)
{
    return (size_t)format.channels * format.stands * 2;
}

/* Frames come in batches. The first is long enough for a survey. */
typedef struct frame_feed {
    frame *frames; /* they and their payloads last until the next batch */
    int count;
    /* False at the end. An empty batch means that a live sender has fallen silent. */
    bool (*next_batch)(struct frame_feed *feed);
    /* May be NULL. Tells the feed the format that the survey found, and may replace the first batch. */
    void (*expect)(struct frame_feed *feed, frame_format format);
    void (*close)(struct frame_feed *feed);
    bool live;
    int error;       /* from reading */
    int64_t damaged; /* frames, or stretches of bytes that are no frame */
    int64_t overrun; /* packets that came while there was no room for them */
    bool cut_short;  /* the stream ends within a frame */
} frame_feed;

#endif
