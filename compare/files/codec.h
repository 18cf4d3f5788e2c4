/* One file format. Messages leave the file's name to the caller. */
#ifndef COMPARE_FILES_CODEC_H
#define COMPARE_FILES_CODEC_H

#include "compare/files/files.h"

/* No deflate stream expands by more. */
enum { DEFLATE_BEST_RATIO = 1032 };

typedef struct {
    lks_type type;
    lks_shape shape;
    bool open_ended;
    bool planes; /* the last axis is X, and never channels */
    voxel_size voxel;
} contents;

typedef struct {
    /* One of these three. The file stays the caller's, who also frees the array on failure. */
    lks_status (*read)(FILE *file, int64_t length, array *a);
    lks_status (*read_columns)(FILE *file, int64_t length, const char *names, array *a);
    lks_status (*open)(FILE *file, int64_t length, array_source *source);
    /* NULL if it takes anything. */
    lks_status (*accepts)(const contents *c);
    /* Either write, or begin and finish, between which the elements go as they lie in memory. */
    lks_status (*write)(FILE *file, const array *a);
    lks_status (*begin)(FILE *file, const contents *c);
    lks_status (*finish)(FILE *file, const contents *c);
} codec;

/* Those whose library is missing are left out of the build. */
extern const codec npy_codec, pnm_codec, csv_codec;
extern const codec png_codec __attribute__((weak)), jpeg_codec __attribute__((weak)),
    tiff_codec __attribute__((weak));

/* Enough of a file's start to tell its format. */
typedef struct {
    unsigned char bytes[8];
    size_t length;
} signature;

lks_status choose_reader(const char *path, const signature *start, const codec **chosen);
lks_status choose_writer(const char *path, const contents *c, const codec **chosen);
/* Is it named as an image or a .npy file is? Tables are not, since notes and logs are named as they are. */
bool named_as_array(const char *path);
/* One file, and never a folder or a pattern. */
lks_status open_file(const char *path, bool pipes, const char *columns, array_source *source);
/* Puts the file's name before a failure's message. */
lks_status about_file(const char *path, lks_status status);

/* Has the source's failures name the file. */
void source_name(array_source *source, const char *path);
/* As source_load, but an array that can stay on disk does. */
lks_status source_take(array_source *source, array *a);

/* A stream of its own on the same file, at the same position. */
lks_status duplicate_file(FILE *file, FILE **copy);
/* An unnamed file in TMPDIR. */
lks_status temporary_file(FILE **file);
/* A temporary file, rewound, that holds `start` and then the rest of the pipe. */
lks_status spool(FILE *pipe, const signature *start, FILE **copy, int64_t *length);
/* For an unbuffered pipe whose signature has been read. */
lks_status open_npy_pipe(FILE *pipe, const signature *start, array_source *source);
/* Rewrites a column-major array that is on disk as a row-major one in a temporary file, in bounded memory. */
lks_status reorder_column_major(array *a);

static inline lks_shape image_shape(int64_t height, int64_t width, int64_t channels)
{
    return channels == 1 ? LKS_SHAPE(height, width) : LKS_SHAPE(height, width, channels);
}

/* 0 for a shape that is no image. */
static inline int image_channels(const lks_shape *shape)
{
    return shape->rank == 2 ? 1 : shape->rank == 3 && shape->extent[2] <= 4 ? (int)shape->extent[2] : 0;
}

static inline int picture_channels(const contents *c)
{
    return c->planes && c->shape.rank > 2 ? 0 : image_channels(&c->shape);
}

static inline int64_t step_bytes(lks_type type, lks_shape shape)
{
    shape.extent[0] = 1;
    return shape_elements(&shape) * dtype_of(type)->size;
}

static inline bool little_endian(void)
{
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
}

#endif
