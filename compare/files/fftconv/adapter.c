/* A colour image is convolved channel by channel. */
#include "compare/files/adapter.h"

#include "common/text.h"
#include "compare/files/files.h"

enum { MOST_CHANNELS = 4 };

static lks_status open_source(const char *path, array_source *source)
{
    return source_open(text_is(path, "-") ? "/dev/stdin" : path, source);
}

static bool has_channels(const lks_shape *shape)
{
    return shape->rank == 3 && shape->extent[2] <= MOST_CHANNELS;
}

/* A file of these formats holds one picture, so its third axis can be nothing but channels. */
static bool is_picture(const char *path)
{
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".ppm", ".pnm", ".pam"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        found = found || text_ends_with(path, endings[i]);
    return found;
}

static lks_status open_inputs(binding *b)
{
    const char *x_path = binding_word(b, "x"), *h_path = binding_word(b, "h");
    array_source x, h;
    if (!x_path)
        return success();
    TRY(open_source(x_path, &x));
    binding_add_source(b, "x", x);
    if (!h_path)
        return success();
    TRY(open_source(h_path, &h));
    if (!has_channels(&x.shape) || x.stacked || h.shape.rank > 2) {
        binding_add_source(b, "h", h);
        return has_channels(&h.shape) && is_picture(h_path)
                   ? bad_input("%.300s has %d channels, and h must be grey", h_path, (int)h.shape.extent[2])
                   : success();
    }
    array taps;
    TRY(source_load(&h, &taps));
    const int64_t *extent = taps.shape.extent;
    taps.shape = taps.shape.rank == 2 ? LKS_SHAPE(extent[0], extent[1], 1)
                 : taps.column        ? LKS_SHAPE(extent[0], 1, 1)
                                      : LKS_SHAPE(1, shape_elements(&taps.shape), 1);
    taps.column = false;
    binding_add_array(b, "h", taps);
    binding_note(b,
                 "x is %s, which is taken for an image, and convolved channel by channel; for a volume, give "
                 "h three axes",
                 shape_as_text(&x.shape).text);
    return success();
}

static const file_adapter adapter = {"fftconv", open_inputs, NULL};
FILE_ADAPTER(adapter);
