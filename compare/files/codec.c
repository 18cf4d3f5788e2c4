/* The list of formats, and which of them a file is in. */
#include "compare/files/codec.h"

#include "common/text.h"

#include <string.h>

#define STARTS(text)                                                                                         \
    {                                                                                                        \
        text, sizeof(text) - 1                                                                               \
    }

typedef struct {
    const char *name, *library;
    const codec *codec;
    const char *extensions[3];
    signature signatures[4];
} format;

/* Text can start with anything, so its name is looked at first. */
static const format formats[] = {
    {"CSV", "", &csv_codec, {".csv", ".tsv", ".txt"}, {STARTS("")}},
    {"NumPy", "", &npy_codec, {".npy"}, {STARTS("\x93NUMPY")}},
    {"PNG", "libpng", &png_codec, {".png"}, {STARTS("\x89PNG")}},
    {"PGM or PPM",
     "",
     &pnm_codec,
     {".pgm", ".ppm", ".pnm"},
     {STARTS("P2"), STARTS("P3"), STARTS("P5"), STARTS("P6")}},
    {"TIFF",
     "libtiff",
     &tiff_codec,
     {".tif", ".tiff"},
     {STARTS("II*\0"), STARTS("II+\0"), STARTS("MM\0*"), STARTS("MM\0+")}},
    {"JPEG", "libjpeg", &jpeg_codec, {".jpg", ".jpeg"}, {STARTS("\xFF\xD8\xFF")}},
};

lks_status about_file(const char *path, lks_status status)
{
    return status.code ? failure(status.code, "%.250s: %.250s", path, status.message) : status;
}

static lks_status choose(const format *f, const codec **chosen)
{
    *chosen = f->codec;
    if (!f->codec)
        return failure(LKS_ERROR_UNAVAILABLE, "%s is off: this Lockstep was built without %s", f->name,
                       f->library);
    return success();
}

static bool named_as(const format *f, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(f->extensions) && f->extensions[i]; i++)
        if (text_ends_with(path, f->extensions[i]))
            return true;
    return false;
}

bool named_as_array(const char *path)
{
    for (const format *f = formats; f < formats + COUNT_OF(formats); f++)
        if (f->codec != &csv_codec && named_as(f, path))
            return true;
    return false;
}

static bool starts_as(const format *f, const signature *start)
{
    for (const signature *s = f->signatures; s < f->signatures + COUNT_OF(f->signatures); s++)
        if (s->length && s->length <= start->length && memcmp(start->bytes, s->bytes, s->length) == 0)
            return true;
    return false;
}

lks_status choose_reader(const char *path, const signature *start, const codec **chosen)
{
    if (!start->length)
        return bad_input("the file is empty");
    for (const format *f = formats; f < formats + COUNT_OF(formats); f++)
        if (f->signatures[0].length ? starts_as(f, start) : named_as(f, path))
            return choose(f, chosen);
    if (start->length >= 4 && memcmp(start->bytes, "PK\3\4", 4) == 0)
        return bad_input("it is an archive, such as .npz or .xlsx; save the one array as .npy or .csv");
    return bad_input("it is not a .npy, PNG, PGM, PPM, TIFF or JPEG file, nor named .csv, .tsv or .txt");
}

lks_status choose_writer(const char *path, const contents *c, const codec **chosen)
{
    if (shape_elements(&c->shape) < 0)
        return bad_input("an array of %s is empty or too large", shape_as_text(&c->shape).text);
    for (const format *f = formats; f < formats + COUNT_OF(formats); f++)
        if (named_as(f, path) && !(f->codec == &csv_codec && !text_ends_with(path, ".csv"))) {
            TRY(choose(f, chosen));
            if (!f->codec->write && !f->codec->begin)
                break;
            return f->codec->accepts ? f->codec->accepts(c) : success();
        }
    return bad_input("an output's name must end in .npy, .png, .pgm, .ppm, .tif or .csv");
}
