#include "compare/files/radio/capture.h"

#include "common/output_file.h"
#include "common/text.h"
#include "compare/files/codec.h"
#include "compare/files/radio/survey.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CLOCK_HZ 196e6

enum { LONGEST_COUNTED_FILE = 256 << 20, LONGEST_GAP = 25000 };

/* A sample that has begun to arrive. */
typedef struct sample {
    struct sample *next_spare;
    int frames;
    uint8_t bytes[]; /* its voltages, then a flag for each block */
} sample;

typedef struct {
    FILE *file;
    frame_scanner scanner;
    capture_layout layout;
    sample *spare;
    int64_t next, end; /* the next sample to hand out, and one past the latest that has been seen */
    int64_t skipped;   /* samples of time in the gaps that were closed */
    frame held;        /* read, but beyond the window if it has a payload */
    bool finished;
    int64_t missing, misfits, late, gaps;
    sample *window[]; /* by time modulo its length */
} capture;

static int64_t sample_of(const capture *c, int64_t ticks)
{
    int64_t offset = ticks - c->layout.first_ticks + c->layout.sample_ticks / 2;
    return (offset < 0 ? -1 : offset / c->layout.sample_ticks) - c->skipped;
}

/* A leap in time is believed if the next frame bears it out. */
static bool hold_next_frame(capture *c)
{
    const capture_layout *layout = &c->layout;
    for (frame f; scanner_next(&c->scanner, &f);) {
        int64_t at = sample_of(c, f.ticks), gap = at - c->end;
        bool believed = gap < layout->window ||
                        (f.next_ticks >= 0 && labs(sample_of(c, f.next_ticks) - at) < layout->window);
        if (layout->block_of[f.first_channel] < 0 || !believed) {
            c->misfits++;
            continue;
        }
        c->gaps += gap > LONGEST_GAP;
        c->skipped += gap > LONGEST_GAP ? gap : 0;
        c->end = GREATER(c->end, sample_of(c, f.ticks) + 1);
        c->held = f;
        return true;
    }
    return false;
}

static sample *new_sample(capture *c)
{
    size_t bytes = sizeof(sample) + c->layout.sample_bytes + c->layout.blocks;
    sample *s = c->spare;
    c->spare = s ? s->next_spare : NULL;
    return s ? memset(s, 0, bytes) : zeroed(1, bytes);
}

static void place_held_frame(capture *c, int64_t at)
{
    const capture_layout *layout = &c->layout;
    const uint8_t *payload = c->held.payload;
    int64_t flag = layout->sample_bytes + layout->block_of[c->held.first_channel],
            row = layout->format.stands * 2;
    sample **slot = at < c->next ? NULL : &c->window[at % layout->window];
    c->held.payload = NULL;
    if (!slot || (*slot && (*slot)->bytes[flag])) {
        c->late++;
        return;
    }
    sample *s = *slot = *slot ? *slot : new_sample(c);
    memcpy(s->bytes + (c->held.first_channel - layout->first_channel) * row, payload,
           layout->format.channels * row);
    s->bytes[flag] = 1;
    s->frames++;
}

/* The next sample is waited for until it is whole, or a frame comes from beyond the window, or none is left.
 * `into` may be NULL. */
static bool take_sample(capture *c, uint8_t *into)
{
    const capture_layout *layout = &c->layout;
    sample **slot = &c->window[c->next % layout->window];
    while (!c->finished && !(*slot && (*slot)->frames == layout->blocks)) {
        c->finished = !c->held.payload && !hold_next_frame(c);
        int64_t at = sample_of(c, c->held.ticks);
        if (c->finished || at >= c->next + layout->window)
            break;
        place_held_frame(c, at);
    }
    if (c->next == c->end)
        return false;
    sample *s = *slot ? *slot : new_sample(c);
    if (into)
        memcpy(into, s->bytes, layout->sample_bytes);
    c->missing += layout->blocks - s->frames;
    s->next_spare = c->spare;
    c->spare = s;
    *slot = NULL;
    c->next++;
    return true;
}

static lks_status read_capture(array_source *source, int64_t steps, void *into, int64_t *got)
{
    capture *c = source->state;
    for (*got = 0; *got < steps && take_sample(c, (uint8_t *)into + *got * c->layout.sample_bytes);)
        ++*got;
    if (!source->open_ended && c->next == source->shape.extent[0])
        take_sample(c, NULL); /* so that what trails the last sample is counted too */
    errno = c->scanner.error;
    return errno ? file_failure("read", "the capture") : success();
}

static void add_count(char **text, int64_t count, const char *noun, const char *what)
{
    if (count)
        text_join(text, "; ", "%" PRId64 " %s%s %s", count, noun, plural(count), what);
}

static char *remark(const array_source *source)
{
    const capture *c = source->state;
    char *text = NULL;
    add_count(&text, c->missing, "missing frame", "read as zeros");
    add_count(&text, c->scanner.damaged + c->misfits, "damaged frame", "skipped");
    add_count(&text, c->late, "repeated or very late frame", "dropped");
    add_count(&text, c->gaps, "gap", "of over a second closed");
    add_count(&text, c->scanner.cut_short, "part frame", "at the end ignored");
    return text;
}

static void free_capture(capture *c)
{
    for (int64_t i = 0; i < c->layout.window; i++)
        free(c->window[i]);
    for (sample *s = c->spare, *next; s; s = next) {
        next = s->next_spare;
        free(s);
    }
    scanner_close(&c->scanner);
    free(c);
}

static void close_capture(array_source *source)
{
    fclose(((capture *)source->state)->file);
    free_capture(source->state);
}

static lks_status start_capture(FILE *file, const signature *start, capture **result)
{
    frame_scanner scanner;
    capture_layout layout = {0};
    scanner_open(&scanner, fileno(file), start->bytes, start->length);
    lks_status status = survey_capture(&scanner, &layout);
    if (status.code) {
        scanner_close(&scanner);
        return scanner.error ? bad_input("can't read it: %s", strerror(scanner.error)) : status;
    }
    *result = zeroed(1, sizeof(capture) + layout.window * sizeof(sample *));
    **result = (capture){.file = file, .scanner = scanner, .layout = layout};
    return success();
}

/* Takes the file over if it succeeds. */
static lks_status open_capture(FILE *file, const signature *start, bool count, array_source *source,
                               capture_facts *facts)
{
    capture *c = NULL;
    int64_t samples = 0;
    TRY(start_capture(file, start, &c));
    if (count) {
        while (take_sample(c, NULL))
            samples++;
        free_capture(c);
        if (lseek(fileno(file), (off_t)start->length, SEEK_SET) < 0)
            return file_failure("reread", "it");
        TRY(start_capture(file, start, &c));
    }
    const capture_layout *layout = &c->layout;
    double width = CLOCK_HZ / (double)layout->sample_ticks;
    *facts = (capture_facts){layout->first_channel * width, width, (double)layout->first_ticks / CLOCK_HZ};
    *source =
        (array_source){LKS_U8, LKS_SHAPE(count ? samples : 1, layout->channels, layout->format.stands, 2),
                       !count, read_capture,
                       remark, close_capture,
                       c};
    return success();
}

lks_status voltages_open(const char *path, array_source *source, capture_facts *facts)
{
    *facts = (capture_facts){0};
    *source = (array_source){0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return file_failure("read", path);
    struct stat about = {0};
    signature start = {0};
    fstat(fileno(file), &about);
    setvbuf(file, NULL, _IONBF, 0);
    start.length = fread(start.bytes, 1, sizeof start.bytes, file);
    bool regular = S_ISREG(about.st_mode);
    if (memcmp(start.bytes, "\x93NUMPY", 6) == 0) {
        lks_status status =
            regular ? source_open(path, source) : about_file(path, open_npy_pipe(file, &start, source));
        fclose(file);
        return status;
    }
    lks_status status =
        open_capture(file, &start, regular && about.st_size <= LONGEST_COUNTED_FILE, source, facts);
    if (status.code)
        fclose(file);
    return about_file(path, status);
}
