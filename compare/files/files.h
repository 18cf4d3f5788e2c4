/* Arrays in files. Reading goes by a file's first bytes (CSV by its name), and writing by its name. An image
 * is [H][W], or [H][W][C] when it has several channels; a TIFF of several pages gains leading axes. A
 * folder or a pattern is read as a stack of its files, which adds a first axis. */
#ifndef COMPARE_FILES_FILES_H
#define COMPARE_FILES_FILES_H

#include "compare/files/stream.h"

/* A .npy file stays on disk, so it may be larger than memory. Neither takes a pipe. */
lks_status array_open(const char *path, array *a);
lks_status array_load(const char *path, array *a);

/* A .npy file and the pages of a TIFF are read a part at a time; the rest are loaded whole. It may be a pipe,
 * and then waits for its writer. On failure there is nothing to close. */
lks_status source_open(const char *path, array_source *source);
/* The same, but from a table whose header names these columns it takes them alone, in this order. Each may
 * have several spellings: "east|x,north|y". */
lks_status source_open_columns(const char *path, const char *columns, array_source *source);
/* Takes the array over, whether it is in memory or on disk. */
lks_status source_of_array(array *a, array_source *source);
/* What is known of its array before it is read: all but the data. */
array source_facts(const array_source *source);
/* All of a source that is unread and not open-ended, in memory. The source is closed, on failure too. */
lks_status source_load(array_source *source, array *a);

/* Says beforehand whether array_save would take this name, type and shape. */
lks_status array_check_saveable(const char *path, lks_type type, const lks_shape *shape);
lks_status array_save(const char *path, const array *a);

/* .npy and TIFF are written a part at a time; the rest are collected, and saved when the sink is closed. In a
 * TIFF, a last axis of at most 4 after two others is taken for channels, and the axes before a page are [Z]
 * or [T][Z]. On failure there is nothing to close. */
lks_status sink_open(const char *path, lks_type type, lks_shape shape, bool open_ended, array_sink *sink);
/* The same, where the shape is [Y][X], [Z][Y][X] or [T][Z][Y][X] however small X is. */
lks_status sink_open_planes(const char *path, lks_type type, lks_shape shape, bool open_ended,
                            array_sink *sink);
/* For an open-ended .npy sink: after each part the file is whole and has its name, which a failure leaves. */
void sink_publish_each_part(array_sink *sink);

/* In micrometres, or 0 where it is not known. */
typedef struct {
    double width, depth;
} voxel_size;

/* The same again, and a TIFF that ImageJ can open as a stack records the size. */
lks_status sink_open_volume(const char *path, lks_type type, lks_shape shape, bool open_ended,
                            voxel_size voxel, array_sink *sink);

#endif
