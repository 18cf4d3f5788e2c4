/* A dense row-major array, held in memory or read from a file as needed. Positions count scalars. */
#ifndef COMMON_ARRAY_H
#define COMMON_ARRAY_H

#include "common/dtype.h"
#include "common/status.h"

#include <lockstep.h>

/* The most scalars that array_read and array_write take at once. */
enum { ARRAY_CHUNK = 2048 };

typedef struct {
    lks_type type;
    lks_shape shape;
    void *data;  /* NULL for an array that stays in its file */
    bool mapped; /* `data` is a read-only mapping */
    FILE *file;
    int64_t offset;
    bool swapped; /* the file has the other byte order */
    bool column;  /* it has one axis, and stood upright in a table */
} array;

typedef struct {
    char text[160];
} shape_text;

/* -1 if an extent is below 1 or the bytes would overflow. */
int64_t shape_elements(const lks_shape *shape);
bool shapes_equal(const lks_shape *a, const lks_shape *b);
void shape_unravel(const lks_shape *shape, int64_t element, int64_t *index);
int64_t shape_ravel(const lks_shape *shape, const int64_t *index);
shape_text shape_as_text(const lks_shape *shape);                  /* "480x640x3" */
shape_text index_as_text(const lks_shape *shape, int64_t element); /* "[17][3][0]" */

int64_t array_scalars(const array *a);
size_t array_bytes(const array *a);

/* Its contents are unspecified. */
lks_status array_create(array *a, lks_type type, lks_shape shape);
/* A copy in memory. Real to complex adds zero imaginary parts; complex to real is refused. */
lks_status array_convert(const array *from, lks_type type, array *to);
void array_free(array *a);

void array_read(const array *a, int64_t first, int64_t count, double *values);
void array_write(array *a, int64_t first, int64_t count, const double *values);
/* Exact for 64-bit integers too. */
long double array_at(const array *a, int64_t position);
/* Bit for bit; both are in memory. */
bool arrays_identical(const array *a, const array *b);

void swap_bytes(void *data, int scalar_size, int64_t scalars);

#endif
