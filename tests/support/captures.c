#include "tests/support/captures.h"

#include "common/random.h"

#include <string.h>

void put_big_endian(uint8_t *to, int count, uint64_t value)
{
    for (; count--; value >>= 8)
        to[count] = (uint8_t)value;
}

static int station_channel(const test_capture *c, int channel)
{
    return CAPTURE_FIRST_CHANNEL + channel + (channel / 12 == c->blocks - 1 ? c->gap : 0);
}

double channel_width(const test_capture *c)
{
    return c->kind == TBF_OF_ADP ? 25000 : 23925.78125;
}

double channel_frequency(const test_capture *c, int channel)
{
    return station_channel(c, channel) * channel_width(c);
}

void write_frame(test_capture *c, int place, int frame, int64_t ticks)
{
    static const uint8_t ids[] = {[TBF_OF_ADP] = 1, [TBX] = 8, [TBF_OF_NDP] = 5};
    bool tbx = c->kind == TBX;
    size_t header = tbx ? 28 : 24, payload = c->frame_bytes - header;
    uint8_t *to = memset(c->bytes + place * c->frame_bytes, 0, header);
    put_big_endian(to, 5, 0xDEC0DE5C00 | ids[c->kind]);
    put_big_endian(to + 12, tbx ? 4 : 2, station_channel(c, frame % c->blocks * 12));
    if (tbx)
        put_big_endian(to + 16, 4, c->stands << 16 | 12);
    else
        put_big_endian(to + 14, 2, c->stands % 256);
    ticks += (int64_t)(frame / c->blocks) * (c->kind == TBF_OF_ADP ? 7840 : 8192);
    put_big_endian(to + header - 8, 8, (int64_t)CAPTURE_START * 196000000 + ticks);
    memcpy(to + header, c->voltages + frame * payload, payload);
}

test_capture random_capture(test_capture c)
{
    size_t payload = (size_t)12 * c.stands * 2, frames = (size_t)c.samples * c.blocks;
    if (!c.voltages) {
        uint64_t *words = until_the_end(zeroed(frames, payload));
        for (size_t i = 0; i < frames * payload / sizeof *words; i++)
            words[i] = random_bits(7, i);
        c.voltages = (uint8_t *)words;
    }
    c.frame_bytes = (c.kind == TBX ? 28 : 24) + payload;
    c.length = frames * c.frame_bytes;
    c.bytes = until_the_end(zeroed(c.length, 1));
    for (int i = 0; i < (int)frames; i++)
        write_frame(&c, i, i, 0);
    return c;
}

const char *save_capture(const test_capture *c, const char *name)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(c->bytes, 1, c->length, file) == c->length && fclose(file) == 0);
    return path;
}
