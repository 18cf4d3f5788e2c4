#include "compare/files/radio/scanner.h"

#include "common/text.h"
#include "compare/files/radio/copying.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The buffer holds some hundreds of a whole station's samples, and the first batch is all of it. */
enum { BUFFER_BYTES = 32 << 20, MOST_FRAMES = 1 << 18, SLICES = 16 };

typedef struct {
    frame_feed feed;
    int descriptor;
    off_t offset; /* of the next byte of a regular file; -1 for a pipe */
    uint8_t *buffer;
    size_t at, end;
    bool ended, skipping;
    frame_format format; /* the only one that is taken; zeros during the survey */
} scanner;

static void read_pipe(scanner *s)
{
    ssize_t got = read(s->descriptor, s->buffer + s->end, BUFFER_BYTES - s->end);
    s->end += GREATER(got, 0);
    s->feed.error = got < 0 && errno != EINTR ? errno : 0;
    s->ended = got == 0 || s->feed.error;
}

/* In slices, side by side. What follows a short one is not counted, and is read again. */
static void read_file(scanner *s)
{
    size_t slice = (BUFFER_BYTES - s->end) / SLICES;
    ssize_t got[SLICES];
    int cancellable = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable); /* a thread must not leave its team */
#pragma omp parallel for num_threads(copy_threads(BUFFER_BYTES, false))
    for (int i = 0; i < SLICES; i++) {
        got[i] = pread(s->descriptor, s->buffer + s->end + i * slice, slice, s->offset + (off_t)(i * slice));
        got[i] = got[i] < 0 ? -errno : got[i];
    }
    pthread_setcancelstate(cancellable, NULL);
    for (int i = 0; i < SLICES && (!i || got[i - 1] == (ssize_t)slice); i++) {
        s->end += GREATER(got[i], 0);
        s->offset += GREATER(got[i], 0);
    }
    s->feed.error = got[0] < 0 && got[0] != -EINTR ? (int)-got[0] : 0;
    s->ended = got[0] == 0 || s->feed.error;
}

static void read_more(scanner *s)
{
    (s->offset < 0 ? read_pipe : read_file)(s);
}

/* From the scanner's place to the next sync word that starts within `limit` bytes; 0 if there is none. */
static size_t next_sync(const scanner *s, size_t limit)
{
    const uint8_t *here = s->buffer + s->at;
    size_t searched = LESSER(limit + SYNC_BYTES - 1, s->end - s->at);
    const uint8_t *found = memmem(here + 1, searched - 1, sync_word, SYNC_BYTES);
    return found ? (size_t)(found - here) : 0;
}

/* A frame is whole if another follows it, or at least if none starts inside it. False when the buffer has no
 * more that can be judged. */
static bool find_frame(scanner *s, frame *f)
{
    for (; s->at < s->end; s->skipping = true) {
        const uint8_t *here = s->buffer + s->at;
        size_t available = s->end - s->at, length = parse_frame(here, available, f);
        length = length && (!s->format.boards || formats_equal(f->format, s->format)) ? length : 0;
        if (available < length + LONGEST_HEADER && !s->ended)
            return false;
        frame next;
        bool followed = length && length < available && parse_frame(here + length, available - length, &next);
        size_t sync = followed ? 0 : next_sync(s, length ? length : available);
        if (length && length <= available && !sync) {
            s->at += length;
            s->skipping = false;
            return true;
        }
        bool starts = memcmp(here, sync_word, LESSER(SYNC_BYTES, available)) == 0;
        if (starts && !sync && s->ended && (length || available < LONGEST_HEADER)) {
            s->feed.cut_short = true;
            s->at = s->end;
            return false;
        }
        s->feed.damaged += starts || !s->skipping;
        /* A sync word may straddle the end of what has been read. */
        s->at += sync ? sync : available >= LONGEST_HEADER ? available - (SYNC_BYTES - 1) : available;
    }
    return false;
}

static bool scan_buffer(scanner *s)
{
    frame_feed *feed = &s->feed;
    for (feed->count = 0; feed->count < MOST_FRAMES && find_frame(s, &feed->frames[feed->count]);)
        feed->count++;
    return feed->count;
}

static bool next_batch(frame_feed *feed)
{
    scanner *s = (scanner *)feed;
    while (!scan_buffer(s) && !s->ended) {
        memmove(s->buffer, s->buffer + s->at, s->end - s->at);
        s->end -= s->at;
        s->at = 0;
        read_more(s);
    }
    return feed->count;
}

static void expect(frame_feed *feed, frame_format format)
{
    scanner *s = (scanner *)feed;
    s->format = format;
    s->at = feed->damaged = 0;
    s->skipping = feed->cut_short = false;
    scan_buffer(s);
}

static void close_scanner(frame_feed *feed)
{
    free(((scanner *)feed)->buffer);
    free(feed->frames);
    free(feed);
}

frame_feed *scanner_open(int descriptor, const void *start, size_t length)
{
    struct stat about;
    bool regular = fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode);
    scanner *s = zeroed(1, sizeof *s);
    *s = (scanner){{zeroed(MOST_FRAMES, sizeof(frame)), 0, next_batch, expect, close_scanner, .live = false},
                   descriptor,
                   regular ? lseek(descriptor, 0, SEEK_CUR) : -1,
                   memcpy(copy_buffer(BUFFER_BYTES), start, length),
                   .end = length};
    while (!s->ended && BUFFER_BYTES - s->end >= SLICES)
        read_more(s);
    scan_buffer(s);
    return &s->feed;
}
