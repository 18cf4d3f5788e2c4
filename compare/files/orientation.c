#include "compare/files/orientation.h"

#include <string.h>

enum { ORIENTATION_TAG = 274, ENTRY_BYTES = 12 };

static size_t exif_number(const unsigned char *tiff, size_t length, size_t at, size_t bytes)
{
    size_t value = 0;
    for (size_t i = 0; i < bytes && at + bytes <= length; i++)
        value = value << 8 | tiff[at + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    return value;
}

int exif_orientation(const unsigned char *exif, size_t length)
{
    size_t prefix = length >= 6 && memcmp(exif, "Exif", 5) == 0 ? 6 : 0;
    const unsigned char *tiff = exif + prefix;
    length -= prefix;
    if (length < 8 || (memcmp(tiff, "II", 2) != 0 && memcmp(tiff, "MM", 2) != 0))
        return UPRIGHT;
    size_t directory = exif_number(tiff, length, 4, 4);
    for (size_t i = 0, count = exif_number(tiff, length, directory, 2); i < count; i++) {
        size_t entry = directory + 2 + ENTRY_BYTES * i;
        /* It should be a short, and some cameras write a long. */
        size_t value =
            exif_number(tiff, length, entry + 8, exif_number(tiff, length, entry + 2, 2) == 4 ? 4 : 2);
        if (exif_number(tiff, length, entry, 2) == ORIENTATION_TAG && value >= 1 && value <= 8)
            return (int)value;
    }
    return UPRIGHT;
}

void copy_upright(int orientation, const char *stored, int64_t height, int64_t width, int64_t pixel, char *to)
{
    bool right_to_left = orientation == 2 || orientation == 3 || orientation >= 7;
    bool bottom_up = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    for (int64_t row = 0; row < height; row++)
        for (int64_t column = 0; column < width; column++, stored += pixel) {
            int64_t y = bottom_up ? height - 1 - row : row, x = right_to_left ? width - 1 - column : column;
            memcpy(to + (swaps_sides(orientation) ? x * height + y : y * width + x) * pixel, stored, pixel);
        }
}

lks_status turn_upright(int orientation, array *image)
{
    if (orientation == UPRIGHT)
        return success();
    int64_t height = image->shape.extent[0], width = image->shape.extent[1];
    lks_shape shape = image->shape;
    shape.extent[0] = swaps_sides(orientation) ? width : height;
    shape.extent[1] = swaps_sides(orientation) ? height : width;
    array upright;
    TRY(array_create(&upright, image->type, shape));
    copy_upright(orientation, image->data, height, width, (int64_t)array_bytes(image) / height / width,
                 upright.data);
    array_free(image);
    *image = upright;
    return success();
}
