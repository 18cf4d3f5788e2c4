/* What a capture holds, judged from its first frames, of which a few may be damaged. */
#ifndef COMPARE_FILES_RADIO_SURVEY_H
#define COMPARE_FILES_RADIO_SURVEY_H

#include "compare/files/radio/frames.h"

typedef struct {
    frame_format format;
    int first_channel, channels;
    int blocks;                     /* the frames of one sample */
    int16_t block_of[LWA_CHANNELS]; /* by a frame's first channel; -1 for none */
    int64_t first_ticks, sample_ticks;
    int64_t sample_bytes;
    int64_t window; /* how many samples a frame may be late by */
} capture_layout;

/* For a scanner that has just been opened. */
lks_status survey_capture(frame_scanner *scanner, capture_layout *layout);

#endif
