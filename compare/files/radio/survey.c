#include "compare/files/radio/survey.h"

#include "common/text.h"

#include <stdlib.h>

enum { MOST_FRAMES = 1 << 18, WINDOW_BYTES = 256 << 20, LONGEST_WINDOW = 4096 };
/* A sample of a 25 kHz channel, and of one from an 8192-point transform. */
enum { USUAL_TICKS = 7840, BINARY_TICKS = 8192 };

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
        layout->first_channel = present && !layout->blocks ? channel : layout->first_channel;
        layout->channels =
            present ? channel + layout->format.channels - layout->first_channel : layout->channels;
        layout->block_of[channel] = (int16_t)(present ? layout->blocks++ : -1);
    }
}

static int by_time(const void *a, const void *b)
{
    int64_t first = ((const frame *)a)->ticks, second = ((const frame *)b)->ticks;
    return (first > second) - (first < second);
}

/* The start is the earliest time within a window of the median of the first few. */
static void find_times(frame *frames, int count, capture_layout *layout)
{
    int few = LESSER(count, 5), votes = 0;
    qsort(frames, few, sizeof *frames, by_time);
    int64_t anchor = frames[(few - 1) / 2].ticks;
    layout->first_ticks = anchor;
    for (int i = 0; i < count; i++) {
        int64_t offset = frames[i].ticks - anchor;
        votes += (offset % BINARY_TICKS == 0) - (offset % USUAL_TICKS == 0);
        if (offset > -layout->window * USUAL_TICKS)
            layout->first_ticks = LESSER(layout->first_ticks, frames[i].ticks);
    }
    layout->sample_ticks = votes > count / 4 ? BINARY_TICKS : USUAL_TICKS;
}

lks_status survey_capture(frame_scanner *scanner, capture_layout *layout)
{
    frame *frames = zeroed(MOST_FRAMES, sizeof *frames);
    int count = 0;
    while (count < MOST_FRAMES && scanner_next(scanner, &frames[count]))
        count++;
    if (count) {
        count = keep_usual_format(frames, count);
        *layout = (capture_layout){.format = frames[0].format};
        find_channels(frames, count, layout);
        layout->sample_bytes = (int64_t)layout->channels * layout->format.stands * 2;
        layout->window = LESSER(LONGEST_WINDOW, 1 + WINDOW_BYTES / GREATER(layout->sample_bytes, 1));
        find_times(frames, count, layout);
        scanner_restart(scanner, layout->format);
    }
    free(frames);
    return count ? success()
                 : bad_input("it has no valid frame: %s",
                             scanner->cut_short ? "it ends within its first"
                                                : "it is not a TBF or TBX capture, nor a .npy file");
}
