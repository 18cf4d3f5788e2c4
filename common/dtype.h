/* What each element type is, and conversions through double. A complex element is two scalars. */
#ifndef COMMON_DTYPE_H
#define COMMON_DTYPE_H

#include <lockstep/types.h>
#include <stdbool.h>

typedef struct {
    const char *name;
    int size;  /* of an element */
    int lanes; /* scalars in an element */
    bool real; /* floating point */
    int digits;
    double lowest, highest;
    double tiny; /* the least normal magnitude */
} dtype;

/* NULL for a value that is no type. */
const dtype *dtype_find(lks_type type);
const dtype *dtype_of(lks_type type) __attribute__((returns_nonnull));
/* 0 for a name that is no type. */
lks_type dtype_named(const char *name);

/* Floating point, with fewer digits than a float. */
bool dtype_is_narrow(lks_type type);
double dtype_roundoff(lks_type type);
/* The gap between neighbouring values of the type near `value`: 1 for an integer. */
double dtype_spacing(lks_type type, double value);
/* Does `wide` hold every value of `narrow`? */
bool dtype_holds(lks_type wide, lks_type narrow);

void dtype_load(lks_type type, const void *from, int64_t scalars, double *to);
/* Rounds to nearest. Integers saturate, and NaN becomes 0. */
void dtype_store(lks_type type, const double *from, int64_t scalars, void *to);

#endif
