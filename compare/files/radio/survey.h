/* What a capture holds, judged from its first frames, of which a few may be damaged. */
#ifndef COMPARE_FILES_RADIO_SURVEY_H
#define COMPARE_FILES_RADIO_SURVEY_H

#include "compare/files/radio/frames.h"

/* A block is the channels of one frame. Those that were recorded need not be adjacent. */
typedef struct {
    frame_format format;
    int blocks;
    int16_t first_channel_of[LWA_CHANNELS]; /* by block, rising */
    int16_t block_of[LWA_CHANNELS];         /* by a frame's first channel; -1 for none */
    int64_t first_ticks, sample_ticks;
    int64_t sample_bytes;
    int64_t window; /* how many samples a frame may be late by */
} capture_layout;

/* From at least one frame. */
void survey_frames(const frame *frames, int count, capture_layout *layout);

static inline int recorded_channels(const capture_layout *layout)
{
    return layout->blocks * layout->format.channels;
}

/* The station's number for a recorded channel. */
static inline int station_channel(const capture_layout *layout, int recorded)
{
    return layout->first_channel_of[recorded / layout->format.channels] + recorded % layout->format.channels;
}

#endif
