/* A frame of a sample that is being read goes straight to its place. One that is ahead of the reading, as all
 * are while a lost frame is waited for, is kept in a ring and copied twice. Copies are saved up, and shared
 * among threads. */
#include "compare/files/radio/assembler.h"

#include "common/output_file.h"
#include "common/text.h"
#include "compare/files/radio/copying.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_GAP = 25000 /* samples: a second */, MOST_COPIES = 1 << 14 };
enum { ABSENT, IN_PLACE, IN_RING };

typedef struct {
    uint8_t *to;
    const uint8_t *payload;
} copy;

typedef struct {
    copy at[MOST_COPIES];
    int count;
} copy_list;

struct assembler {
    frame_feed *feed;
    capture_layout layout;
    int pieces;        /* the frames of one sample */
    int taken;         /* of the feed's batch */
    bool ended, quiet; /* the feed has no more frames, or none for now */
    frame held;        /* taken and not yet placed, if it has a payload */
    uint8_t *leaper;   /* the payload of a frame that must outlast its batch */

    int64_t next, end; /* the next sample to hand out, and one past the latest that has been seen */
    int64_t skipped;   /* samples of time in the gaps that were closed */
    /* A ring of samples. It is longer than the window, so that a slot's copies can wait a while. */
    int64_t slots;
    int *arrived;
    uint8_t *states;   /* [pieces] */
    uint8_t *payloads; /* [pieces][a payload] */

    uint8_t *into; /* the samples from `first` up to `limit` */
    int64_t first, limit;
    copy_list to_ring, to_place;
    int64_t copied; /* the samples before it have no copies waiting */

    int64_t placed, missing, strangers, leaps, late, gaps;
};

/* One board's stands are a part of each channel's row. With no payload, it writes zeros. */
static void write_piece(frame_format format, uint8_t *to, const uint8_t *payload)
{
    int rows = format.boards > 1 ? format.channels : 1;
    size_t bytes = payload_bytes(format) / rows;
    for (int row = 0; row < rows; row++, to += bytes * format.boards)
        if (payload)
            memcpy(to, payload + row * bytes, bytes);
        else
            memset(to, 0, bytes);
}

static uint8_t *place_of(const assembler *a, int64_t sample, int piece)
{
    assert(sample >= a->first && sample < a->limit);
    frame_format format = a->layout.format;
    int board = piece % format.boards;
    return a->into + (sample - a->first) * a->layout.sample_bytes + (piece - board) * payload_bytes(format) +
           (size_t)board * format.stands * 2;
}

static void copy_all(const assembler *a, copy_list *list)
{
    frame_format format = a->layout.format;
    format.boards = list == &a->to_ring ? 1 : format.boards; /* in the ring, a payload stays in one piece */
#pragma omp parallel for num_threads(copy_threads(list->count *payload_bytes(format), a->feed->live))
    for (int i = 0; i < list->count; i++)
        write_piece(format, list->at[i].to, list->at[i].payload);
    list->count = 0;
}

static void make_copies(assembler *a)
{
    copy_all(a, &a->to_ring);
    copy_all(a, &a->to_place);
    a->copied = a->next;
}

static void add_copy(assembler *a, copy_list *list, copy c)
{
    list->at[list->count++] = c;
    if (list->count == MOST_COPIES)
        make_copies(a);
}

/* NULL at the end, and when a live sender has fallen silent. */
static const frame *peek(assembler *a)
{
    if (a->taken == a->feed->count && !a->ended) {
        make_copies(a);
        a->ended = !a->feed->next_batch(a->feed);
        a->taken = 0;
    }
    a->quiet = a->taken == a->feed->count;
    return a->quiet ? NULL : &a->feed->frames[a->taken];
}

static int64_t sample_of(const assembler *a, int64_t ticks)
{
    int64_t offset = ticks - a->layout.first_ticks + a->layout.sample_ticks / 2;
    return (offset < 0 ? -1 : offset / a->layout.sample_ticks) - a->skipped;
}

/* A leap in time is believed if the next frame bears it out. */
static bool is_borne_out(assembler *a, frame *f)
{
    make_copies(a);
    f->payload = memcpy(a->leaper, f->payload, payload_bytes(f->format));
    const frame *next = peek(a);
    return next && labs(sample_of(a, next->ticks) - sample_of(a, f->ticks)) < a->layout.window;
}

static bool hold_next_frame(assembler *a)
{
    for (const frame *next; (next = peek(a));) {
        frame f = *next;
        a->taken++;
        int64_t gap = sample_of(a, f.ticks) - a->end;
        if (!formats_equal(f.format, a->layout.format) || a->layout.block_of[f.first_channel] < 0) {
            a->strangers++;
            continue;
        }
        if (gap >= a->layout.window && !is_borne_out(a, &f)) {
            a->leaps++;
            continue;
        }
        a->gaps += gap > LONGEST_GAP;
        a->skipped += gap > LONGEST_GAP ? gap : 0;
        a->end = GREATER(a->end, sample_of(a, f.ticks) + 1);
        a->held = f;
        return true;
    }
    return false;
}

static void place_held_frame(assembler *a, int64_t sample)
{
    frame f = a->held;
    a->held.payload = NULL;
    int piece = a->layout.block_of[f.first_channel] * f.format.boards + f.board;
    int64_t slot = sample % a->slots, index = slot * a->pieces + piece;
    if (sample < a->next || a->states[index] != ABSENT) {
        a->late++;
        return;
    }
    a->placed++;
    a->arrived[slot]++;
    a->states[index] = sample < a->limit ? IN_PLACE : IN_RING;
    if (a->states[index] == IN_RING)
        add_copy(a, &a->to_ring, (copy){a->payloads + index * payload_bytes(f.format), f.payload});
    else if (a->into)
        add_copy(a, &a->to_place, (copy){place_of(a, sample, piece), f.payload});
}

/* Until the next sample is whole, or a frame comes from beyond the window, or the feed has no more. False if
 * there is no such sample. */
static bool await_sample(assembler *a)
{
    while (a->arrived[a->next % a->slots] < a->pieces) {
        if (!a->held.payload && a->quiet && (a->ended || a->next < a->end))
            break;
        if (!a->held.payload && !hold_next_frame(a))
            continue;
        int64_t sample = sample_of(a, a->held.ticks);
        if (sample >= a->next + a->layout.window)
            break;
        place_held_frame(a, sample);
    }
    return a->next < a->end;
}

static void finish_sample(assembler *a)
{
    frame_format format = a->layout.format;
    int64_t slot = a->next % a->slots;
    for (int piece = 0; piece < a->pieces; piece++) {
        int64_t index = slot * a->pieces + piece;
        const uint8_t *kept =
            a->states[index] == IN_RING ? a->payloads + index * payload_bytes(format) : NULL;
        if (a->into && a->states[index] != IN_PLACE)
            add_copy(a, &a->to_place, (copy){place_of(a, a->next, piece), kept});
        a->states[index] = ABSENT;
    }
    a->missing += a->pieces - a->arrived[slot];
    a->arrived[slot] = 0;
    if (++a->next - a->copied >= a->slots - a->layout.window)
        make_copies(a);
}

lks_status assembler_read(assembler *a, int64_t wanted, uint8_t *into, int64_t *got)
{
    a->into = into;
    a->first = a->next;
    a->limit = a->next + wanted;
    while (a->next < a->limit && await_sample(a))
        finish_sample(a);
    make_copies(a);
    *got = a->next - a->first;
    errno = a->feed->error;
    return errno ? file_failure("read", "the capture") : success();
}

static void add_count(char **text, int64_t count, const char *noun, const char *what)
{
    if (count)
        text_join(text, "; ", "%" PRId64 " %s%s %s", count, noun, plural(count), what);
}

char *assembler_losses(const assembler *a)
{
    char *text = NULL;
    if (a->feed->live)
        add_count(&text, a->placed, "frame", a->missing ? "received" : "received, and none lost");
    add_count(&text, a->missing, "missing frame", "read as zeros");
    add_count(&text, a->feed->overrun, "packet", "dropped because computing fell behind");
    add_count(&text, a->feed->damaged + a->leaps, "damaged frame", "skipped");
    add_count(&text, a->strangers, "frame", "skipped for having other channels or stands than at the start");
    add_count(&text, a->late, "repeated or very late frame", "dropped");
    add_count(&text, a->gaps, "gap", "of over a second closed");
    add_count(&text, a->feed->cut_short, "part frame", "at the end ignored");
    return text;
}

assembler *assembler_open(frame_feed *feed, capture_layout *layout)
{
    survey_frames(feed->frames, feed->count, layout);
    if (feed->expect)
        feed->expect(feed, layout->format);
    assembler *a = zeroed(1, sizeof *a);
    a->feed = feed;
    a->layout = *layout;
    a->pieces = layout->blocks * layout->format.boards;
    a->slots = layout->window + layout->window / 8;
    a->leaper = zeroed(payload_bytes(layout->format), 1);
    a->arrived = zeroed(a->slots, sizeof *a->arrived);
    a->states = zeroed(a->slots, a->pieces);
    a->payloads = copy_buffer(a->slots * layout->sample_bytes);
    return a;
}

void assembler_close(assembler *a)
{
    a->feed->close(a->feed);
    free(a->leaper);
    free(a->arrived);
    free(a->states);
    free(a->payloads);
    free(a);
}
