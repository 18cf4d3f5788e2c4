#include "compare/files/radio/survey.h"

#include "common/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW_BYTES = 256 << 20, LONGEST_WINDOW = 4096 };

/* Boyer and Moore's majority vote; then the other frames are dropped. */
static int keep_usual_format(frame *frames, int count)
{
    frame_format usual = frames[0].format;
    int lead = 0, kept = 0;
    for (int i = 0; i < count; i++) {
        usual = lead ? usual : frames[i].format;
        lead += formats_equal(usual, frames[i].format) ? 1 : -1;
    }
    for (int i = 0; i < count; i++)
        if (formats_equal(usual, frames[i].format))
            frames[kept++] = frames[i];
    return kept;
}

/* Where others come many times, a block of channels that comes only once is a damaged header. */
static void find_channels(const frame *frames, int count, capture_layout *layout)
{
    int seen[LWA_CHANNELS] = {0}, most = 0;
    for (int i = 0; i < count; i++) {
        seen[frames[i].first_channel]++;
        most = GREATER(most, seen[frames[i].first_channel]);
    }
    for (int channel = 0; channel < LWA_CHANNELS; channel++) {
        bool present = seen[channel] > (most >= 4);
        if (present)
            layout->first_channel_of[layout->blocks] = (int16_t)channel;
        layout->block_of[channel] = (int16_t)(present ? layout->blocks++ : -1);
    }
}

static int by_time(const void *a, const void *b)
{
    int64_t first = ((const frame *)a)->ticks, second = ((const frame *)b)->ticks;
    return (first > second) - (first < second);
}

/* The start is the earliest time within a window of the median of the first few. Time tags step as the format
 * says, unless they plainly step as the other back end's do. */
static void find_times(frame *frames, int count, capture_layout *layout)
{
    int few = LESSER(count, 5), votes = 0;
    int own = layout->format.sample_ticks, other = own == ADP_TICKS ? NDP_TICKS : ADP_TICKS;
    qsort(frames, few, sizeof *frames, by_time);
    int64_t anchor = frames[(few - 1) / 2].ticks;
    layout->first_ticks = anchor;
    for (int i = 0; i < count; i++) {
        int64_t offset = frames[i].ticks - anchor;
        votes += (offset % other == 0) - (offset % own == 0);
        if (offset > -layout->window * own)
            layout->first_ticks = LESSER(layout->first_ticks, frames[i].ticks);
    }
    layout->sample_ticks = votes > count / 4 ? other : own;
}

void survey_frames(const frame *frames, int count, capture_layout *layout)
{
    assert(count > 0);
    frame *usual = memcpy(zeroed(count, sizeof *usual), frames, count * sizeof *usual);
    count = keep_usual_format(usual, count);
    *layout = (capture_layout){.format = usual[0].format};
    find_channels(usual, count, layout);
    layout->sample_bytes = (int64_t)payload_bytes(layout->format) * layout->format.boards * layout->blocks;
    layout->window = LESSER(LONGEST_WINDOW, 1 + WINDOW_BYTES / GREATER(layout->sample_bytes, 1));
    find_times(usual, count, layout);
    free(usual);
}
