#include "compare/files/radio/capture.h"

#include "common/output_file.h"
#include "common/paths.h"
#include "common/text.h"
#include "compare/files/codec.h"
#include "compare/files/radio/assembler.h"
#include "compare/files/radio/scanner.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Reading this much twice, to count its samples first, takes no time that anyone would notice. */
enum { LONGEST_COUNTED_FILE = 256 << 20 };
/* 2001. A time tag before it counts from the back end's start, and not from 1970. */
static const double earliest_date = 1e9;

typedef struct {
    assembler *assembler;
    FILE *file; /* NULL for a socket */
    int64_t done;
} capture;

static lks_status read_capture(array_source *source, int64_t steps, void *into, int64_t *got)
{
    capture *c = source->state;
    int64_t beyond = 0;
    TRY(assembler_read(c->assembler, steps, into, got));
    c->done += *got;
    bool last = !source->open_ended && c->done == source->shape.extent[0];
    return last ? assembler_read(c->assembler, 1, NULL, &beyond) : success(); /* to count what trails it */
}

static char *remark(const array_source *source)
{
    return assembler_losses(((const capture *)source->state)->assembler);
}

static void close_capture(array_source *source)
{
    capture *c = source->state;
    assembler_close(c->assembler);
    if (c->file)
        fclose(c->file);
    free(c);
}

static lks_status why_empty(const frame_feed *feed)
{
    if (feed->error)
        return bad_input("can't read it: %s", strerror(feed->error));
    if (feed->live)
        return bad_input("%s", feed->damaged ? "packets came, but none was a TBF or TBX frame or an "
                                               "F-engine's packet"
                                             : "no packet came");
    return bad_input("it has no valid frame: %s", feed->cut_short
                                                      ? "it ends within its first"
                                                      : "it is not a TBF or TBX capture, nor a .npy file");
}

lks_status capture_open(frame_feed *feed, array_source *source, capture_facts *facts)
{
    if (!feed->count) {
        lks_status status = why_empty(feed);
        feed->close(feed);
        return status;
    }
    capture *c = zeroed(1, sizeof *c);
    const capture_layout *layout = &facts->layout;
    c->assembler = assembler_open(feed, &facts->layout);
    facts->df = LWA_CLOCK_HZ / layout->format.sample_ticks;
    facts->f0 = station_channel(layout, 0) * facts->df;
    facts->start = (double)layout->first_ticks / LWA_CLOCK_HZ;
    facts->start = facts->start < earliest_date ? 0 : facts->start;
    int stands = layout->format.stands * layout->format.boards;
    *source = (array_source){LKS_U8,
                             LKS_SHAPE(1, recorded_channels(layout), stands, 2),
                             .open_ended = true,
                             .read = read_capture,
                             .remark = remark,
                             .close = close_capture,
                             .state = c,
                             .live = feed->live};
    return success();
}

/* Takes the file over if it succeeds. */
static lks_status open_recording(FILE *file, const signature *start, bool count, array_source *source,
                                 capture_facts *facts)
{
    int64_t samples = 1;
    if (count) {
        TRY(capture_open(scanner_open(fileno(file), start->bytes, start->length), source, facts));
        lks_status status = source->read(source, INT64_MAX, NULL, &samples);
        source->close(source);
        *source = (array_source){0};
        TRY(status);
    }
    TRY(capture_open(scanner_open(fileno(file), start->bytes, start->length), source, facts));
    ((capture *)source->state)->file = file;
    source->open_ended = !count;
    source->shape.extent[0] = samples;
    return success();
}

lks_status voltages_open(const char *path, array_source *source, capture_facts *facts)
{
    *facts = (capture_facts){0};
    *source = (array_source){0};
    int descriptor = open_input(path, 0);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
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
        open_recording(file, &start, regular && about.st_size <= LONGEST_COUNTED_FILE, source, facts);
    if (status.code)
        fclose(file);
    return about_file(path, status);
}
