/* Reading a stack's shape from its description. */
#include "compare/files/stack.h"

#include <stdlib.h>
#include <string.h>

bool described_by_imagej(const char *description)
{
    return strncmp(description, "ImageJ=", 7) == 0;
}

static int64_t imagej_count(const char *description, const char *key)
{
    const char *at = described_by_imagej(description) ? strstr(description, key) : NULL;
    int64_t count = at ? strtoll(at + strlen(key), NULL, 10) : 0;
    return GREATER(count, 0);
}

/* From `"shape": [5, 48, 64]` or `shape=[5, 48, 64]`. Rank 0 if there is none. */
static lks_shape listed_shape(const char *description)
{
    lks_shape shape = {0};
    const char *at = strstr(description, described_by_imagej(description) ? "\nshape=" : "\"shape\":");
    at = at ? strchr(at, '[') : NULL;
    for (char *end = NULL; at && shape.rank < 6 && (*at == '[' || *at == ','); at = end)
        shape.extent[shape.rank++] = strtoll(at + 1, &end, 10);
    return at && *at == ']' ? shape : (lks_shape){0};
}

int64_t described_pages(const char *description, const stack *s)
{
    lks_shape listed = listed_shape(description);
    if (strstr(description, "\"truncated\": true") && shape_elements(&listed) > 0)
        return shape_elements(&listed) / s->height / s->width / s->channels;
    return imagej_count(description, "\nimages=");
}

static lks_shape with_page(lks_shape shape, const stack *s)
{
    lks_shape page = image_shape(s->height, s->width, s->channels);
    for (int axis = 0; axis < page.rank; axis++)
        shape.extent[shape.rank++] = page.extent[axis];
    return shape;
}

/* ImageJ's order is [T][Z][C][Y][X]. It leaves out an axis of 1. */
static lks_shape imagej_shape(const char *description, const stack *s)
{
    static const char *const keys[] = {"\nframes=", "\nslices=", "\nchannels="};
    lks_shape shape = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (imagej_count(description, keys[i]) > 1)
            shape.extent[shape.rank++] = imagej_count(description, keys[i]);
    return with_page(shape, s);
}

/* A last axis of 1 may stand for the one channel. */
static bool fits(const lks_shape *shape, const stack *s)
{
    lks_shape page = with_page((lks_shape){0}, s);
    if (shape_elements(shape) != s->pages * shape_elements(&page))
        return false;
    for (int spare = 0; spare <= (s->channels == 1); spare++) {
        int first = shape->rank - spare - page.rank;
        if (first >= 0 && (!spare || shape->extent[shape->rank - 1] == 1) &&
            memcmp(shape->extent + first, page.extent, page.rank * sizeof page.extent[0]) == 0)
            return true;
    }
    return false;
}

lks_shape described_shape(const char *description, const stack *s)
{
    lks_shape listed = listed_shape(description), imagej = imagej_shape(description, s);
    if (fits(&listed, s))
        return listed;
    return fits(&imagej, s) ? imagej : with_page(LKS_SHAPE(s->pages), s);
}
