/* Turning a picture as its orientation tag says, which Exif and TIFF both number from 1 to 8. */
#ifndef COMPARE_FILES_ORIENTATION_H
#define COMPARE_FILES_ORIENTATION_H

#include "common/array.h"

enum { UPRIGHT = 1 };

static inline bool swaps_sides(int orientation)
{
    return orientation >= 5;
}

/* From an Exif block that starts with its TIFF header, or with the "Exif" before that. */
int exif_orientation(const unsigned char *exif, size_t length);
/* `stored` is [height][width] pixels of `pixel` bytes. */
void copy_upright(int orientation, const char *stored, int64_t height, int64_t width, int64_t pixel,
                  char *to);
/* Of an [H][W] or [H][W][C] array in memory. */
lks_status turn_upright(int orientation, array *image);

#endif
