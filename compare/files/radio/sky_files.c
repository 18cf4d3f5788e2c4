/* Which file an image goes to, and in which format. */
#include "compare/files/radio/sky_files.h"

#include "common/output_file.h"
#include "common/text.h"
#include "compare/files/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_fits(const char *path)
{
    return text_ends_with(path, ".fits") || text_ends_with(path, ".fit");
}

lks_status sky_file_open(const char *path, lks_shape shape, bool open_ended, const sky_header *header,
                         array_sink *sink)
{
    if (text_ends_with(path, ".png"))
        return sky_picture_open(path, shape, sink);
    if (is_fits(path))
        return sky_fits_open
                   ? sky_fits_open(path, shape, header, sink)
                   : failure(LKS_ERROR_UNAVAILABLE, "FITS is off: this Lockstep was built without CFITSIO");
    TRY(sink_open(path, LKS_F32, shape, open_ended, sink));
    if (header->live && open_ended && text_ends_with(path, ".npy"))
        sink_publish_each_part(sink);
    return success();
}

typedef struct {
    char *before, *after; /* the number */
    int digits;
    int64_t written;
    sky_header header;
    double frequencies[];
} series;

static char *next_name(const series *s)
{
    return text_of("%s%0*" PRId64 "%s", s->before, s->digits, s->written, s->after);
}

static lks_status write_series(array_sink *sink, const array *steps)
{
    series *s = sink->state;
    const int64_t *extent = steps->shape.extent;
    array image = {LKS_F32, LKS_SHAPE(extent[1], extent[2], extent[3], extent[4]), .data = steps->data};
    for (int64_t i = 0; i < extent[0]; i++, s->written++) {
        sky_header header = s->header;
        header.start += (double)s->written * header.interval;
        array_sink file = {0};
        char *path = next_name(s);
        lks_status status = sky_file_open(path, image.shape, false, &header, &file);
        free(path);
        TRY(file.close ? file.close(&file, file.write(&file, &image)) : status);
        image.data = (char *)image.data + array_bytes(&image);
    }
    return success();
}

static lks_status close_series(array_sink *sink, lks_status written)
{
    series *s = sink->state;
    free(s->before);
    free(s->after);
    free(s);
    *sink = (array_sink){0};
    return written;
}

/* The first %d or %0Nd, with N a digit; NULL if there is none. */
static const char *find_number(const char *path, int *digits)
{
    for (const char *at = path; (at = strchr(at, '%')); at++) {
        *digits = at[1] == '0' && at[2] >= '1' && at[2] <= '9' ? at[2] - '0' : 0;
        if (at[*digits ? 3 : 1] == 'd')
            return at;
    }
    return NULL;
}

lks_status live_images_open(binding *b, const output_request *output, const sky_header *header,
                            array_sink *sink)
{
    int digits = 0;
    const char *path = output->path, *number = find_number(path, &digits);
    if (!output->open_ended && number)
        return bad_input("%.300s numbers its images, so it needs accumulate=SAMPLES", path);
    if (!output->open_ended)
        binding_note(b, "there is one image, at the end; accumulate=SAMPLES writes them as they complete");
    else if (!number && !is_fits(path) && !text_ends_with(path, ".npy"))
        binding_note(b, "this format is written at the end; a name with %%d gives a file for each image");
    if (!number)
        return sky_file_open(path, output->shape, output->open_ended, header, sink);
    size_t bytes = output->shape.extent[2] * sizeof(double);
    series *s = zeroed(1, sizeof *s + bytes);
    *s = (series){text_of("%.*s", (int)(number - path), path), text_of("%s", strchr(number, 'd') + 1), digits,
                  .header = *header};
    s->header.frequencies = memcpy(s->frequencies, header->frequencies, bytes);
    s->header.live = false;
    *sink = (array_sink){write_series, close_series, s};
    return success();
}
