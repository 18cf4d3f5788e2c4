#include "compare/files/radio/frames.h"

#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SURVEY_BYTES = 32 << 20, READ_BYTES = 256 << 10, LARGEST_PAYLOAD = 1 << 20 };
enum { TBF = 1, TBX = 8, TBF_HEADER = 24, TBX_HEADER = 28 };

static const uint8_t sync_word[] = {0xDE, 0xC0, 0xDE, 0x5C};

/* Makes at least `wanted` bytes ready, if there are that many, and returns how many are. */
static size_t ready(frame_scanner *s, size_t wanted)
{
    if (s->end - s->at >= wanted || s->ended || s->surveying)
        return s->end - s->at;
    memmove(s->buffer, s->buffer + s->at, s->end - s->at);
    s->end -= s->at;
    s->at = 0;
    while (s->end < wanted && !s->ended) {
        ssize_t got = read(s->descriptor, s->buffer + s->end, GREATER(wanted, READ_BYTES) - s->end);
        s->end += GREATER(got, 0);
        s->error = got < 0 && errno != EINTR ? errno : 0;
        s->ended = got == 0 || s->error;
    }
    return s->end;
}

void scanner_open(frame_scanner *s, int descriptor, const void *start, size_t length)
{
    *s = (frame_scanner){.descriptor = descriptor, .buffer = zeroed(SURVEY_BYTES, 1), .end = length};
    memcpy(s->buffer, start, length);
    ready(s, SURVEY_BYTES);
    s->surveying = true;
}

void scanner_restart(frame_scanner *s, frame_format format)
{
    s->format = format;
    s->at = s->damaged = 0;
    s->surveying = s->cut_short = false;
}

void scanner_close(frame_scanner *s)
{
    free(s->buffer);
    s->buffer = NULL;
}

static uint64_t big_endian(const uint8_t *bytes, int count)
{
    uint64_t value = 0;
    while (count--)
        value = value << 8 | *bytes++;
    return value;
}

/* The length of the frame that starts here, or 0 if none does. */
static size_t parse_header(const uint8_t *bytes, size_t available, frame *f)
{
    if (available < TBF_HEADER || memcmp(bytes, sync_word, sizeof sync_word) != 0)
        return 0;
    bool tbx = bytes[4] == TBX;
    if (tbx ? available < TBX_HEADER : bytes[4] != TBF)
        return 0;
    uint64_t first = big_endian(bytes + 12, tbx ? 4 : 2), ticks = big_endian(bytes + (tbx ? 20 : 16), 8);
    int stands = (int)big_endian(bytes + (tbx ? 16 : 14), 2);
    frame_format format = tbx ? (frame_format){TBX_HEADER, stands, (int)big_endian(bytes + 18, 2)}
                              : (frame_format){TBF_HEADER, stands ? stands : 256, 12};
    size_t payload = (size_t)format.channels * format.stands * 2;
    if (!payload || payload > LARGEST_PAYLOAD || first + format.channels > LWA_CHANNELS || ticks >> 62)
        return 0;
    *f = (frame){format, (int)first, (int64_t)ticks, -1, NULL};
    return format.header_bytes + payload;
}

/* From the scanner's place to the next sync word that starts within `limit` bytes; 0 if there is none. */
static size_t next_sync(const frame_scanner *s, size_t limit)
{
    const uint8_t *here = s->buffer + s->at;
    size_t searched = LESSER(limit + sizeof sync_word - 1, s->end - s->at);
    const uint8_t *found = memmem(here + 1, searched - 1, sync_word, sizeof sync_word);
    return found ? (size_t)(found - here) : 0;
}

/* A frame is whole if another follows it, or at least if none starts inside it. */
bool scanner_next(frame_scanner *s, frame *f)
{
    for (bool skipping = false; ready(s, TBX_HEADER) > 0; skipping = true) {
        size_t length = parse_header(s->buffer + s->at, s->end - s->at, f);
        length = length && (s->surveying || formats_equal(f->format, s->format)) ? length : 0;
        size_t available = ready(s, length + TBX_HEADER);
        const uint8_t *here = s->buffer + s->at;
        frame next;
        bool followed =
            length && length < available && parse_header(here + length, available - length, &next);
        size_t sync = followed ? 0 : next_sync(s, length ? length : available);
        if (length && length <= available && !sync) {
            f->payload = here + f->format.header_bytes;
            f->next_ticks = followed ? next.ticks : -1;
            s->at += length;
            return true;
        }
        bool starts = memcmp(here, sync_word, LESSER(sizeof sync_word, available)) == 0;
        if (starts && !sync && (length || available < TBX_HEADER)) {
            s->cut_short = true;
            s->at = s->end;
            return false;
        }
        s->damaged += starts || !skipping;
        /* A sync word may straddle the end of what has been read. */
        s->at += sync ? sync : available >= TBX_HEADER ? available - (sizeof sync_word - 1) : available;
    }
    return false;
}
