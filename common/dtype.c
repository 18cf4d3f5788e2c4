#include "common/dtype.h"

#include "common/status.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* The 64-bit integers' highest values are the highest doubles that they hold. */
static const dtype types[] = {
    [LKS_U8] = {"u8", 1, 1, false, 8, 0, UINT8_MAX, 0},
    [LKS_I8] = {"i8", 1, 1, false, 7, INT8_MIN, INT8_MAX, 0},
    [LKS_U16] = {"u16", 2, 1, false, 16, 0, UINT16_MAX, 0},
    [LKS_I16] = {"i16", 2, 1, false, 15, INT16_MIN, INT16_MAX, 0},
    [LKS_U32] = {"u32", 4, 1, false, 32, 0, UINT32_MAX, 0},
    [LKS_I32] = {"i32", 4, 1, false, 31, INT32_MIN, INT32_MAX, 0},
    [LKS_U64] = {"u64", 8, 1, false, 64, 0, 0x1.fffffffffffffp63, 0},
    [LKS_I64] = {"i64", 8, 1, false, 63, -0x1p63, 0x1.fffffffffffffp62, 0},
    [LKS_F16] = {"f16", 2, 1, true, 11, -65504, 65504, 0x1p-14},
    [LKS_BF16] = {"bf16", 2, 1, true, 8, -0x1.fep127, 0x1.fep127, FLT_MIN},
    [LKS_F32] = {"f32", 4, 1, true, 24, -FLT_MAX, FLT_MAX, FLT_MIN},
    [LKS_F64] = {"f64", 8, 1, true, 53, -DBL_MAX, DBL_MAX, DBL_MIN},
    [LKS_C64] = {"c64", 8, 2, true, 24, -FLT_MAX, FLT_MAX, FLT_MIN},
    [LKS_C128] = {"c128", 16, 2, true, 53, -DBL_MAX, DBL_MAX, DBL_MIN},
};

const dtype *dtype_find(lks_type type)
{
    return type >= LKS_U8 && (size_t)type < COUNT_OF(types) ? &types[type] : NULL;
}

const dtype *dtype_of(lks_type type)
{
    assert(dtype_find(type));
    return &types[type];
}

lks_type dtype_named(const char *name)
{
    for (size_t type = LKS_U8; type < COUNT_OF(types); type++)
        if (strcmp(types[type].name, name) == 0)
            return (lks_type)type;
    return 0;
}

bool dtype_is_narrow(lks_type type)
{
    return types[type].real && types[type].digits < FLT_MANT_DIG;
}

double dtype_roundoff(lks_type type)
{
    return ldexp(1, -types[type].digits);
}

double dtype_spacing(lks_type type, double value)
{
    if (!types[type].real)
        return 1;
    double magnitude = fabs(value) > types[type].tiny ? fabs(value) : types[type].tiny;
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    bits &= 0x7FF0000000000000U;
    memcpy(&magnitude, &bits, sizeof bits);
    return magnitude / (double)((uint64_t)1 << (types[type].digits - 1));
}

bool dtype_holds(lks_type wide, lks_type narrow)
{
    const dtype *w = &types[wide], *n = &types[narrow];
    return w->lanes >= n->lanes && (w->real || !n->real) && w->digits >= n->digits &&
           w->lowest <= n->lowest && w->highest >= n->highest;
}

/* f16 and bf16 differ only in how their 15 bits are shared between exponent and fraction. */
static double from_half(const dtype *t, uint16_t bits)
{
    unsigned one = 1U << (t->digits - 1), exponent = (bits & 0x7FFFU) / one, fraction = bits % one;
    double magnitude = exponent == 0x7FFFU / one ? (fraction ? NAN : INFINITY)
                       : exponent                ? ldexp(t->tiny * (one + fraction) / one, (int)exponent - 1)
                                                 : t->tiny * fraction / one;
    return bits & 0x8000U ? -magnitude : magnitude;
}

static uint16_t to_half(lks_type type, double value)
{
    const dtype *t = &types[type];
    unsigned one = 1U << (t->digits - 1), infinity = 0x7FFFU / one * one, bits = infinity;
    if (isnan(value))
        return 0x7FFF;
    if (isfinite(value)) { /* a fraction that rounds up carries into the exponent, as it should */
        unsigned binade = (unsigned)ilogb(fmax(fabs(value), t->tiny)) - (unsigned)ilogb(t->tiny);
        bits = binade * one + (unsigned)nearbyint(fabs(value) / dtype_spacing(type, value));
    }
    return (uint16_t)(LESSER(bits, infinity) | (signbit(value) ? 0x8000U : 0));
}

#define INTEGER_TYPES(X)                                                                                     \
    X(LKS_U8, uint8_t)                                                                                       \
    X(LKS_I8, int8_t)                                                                                        \
    X(LKS_U16, uint16_t)                                                                                     \
    X(LKS_I16, int16_t) X(LKS_U32, uint32_t) X(LKS_I32, int32_t) X(LKS_U64, uint64_t) X(LKS_I64, int64_t)
#define NATIVE_REAL_TYPES(X) X(LKS_F32, float) X(LKS_C64, float) X(LKS_F64, double) X(LKS_C128, double)

#define LOAD(tag, T)                                                                                         \
    case tag:                                                                                                \
        for (int64_t i = 0; i < scalars; i++)                                                                \
            to[i] = (double)((const T *)from)[i];                                                            \
        break;

void dtype_load(lks_type type, const void *from, int64_t scalars, double *to)
{
    switch (type) {
        INTEGER_TYPES(LOAD)
        NATIVE_REAL_TYPES(LOAD) /* NOLINT(bugprone-branch-clone) */
    default:
        for (int64_t i = 0; i < scalars; i++)
            to[i] = from_half(&types[type], ((const uint16_t *)from)[i]);
    }
}

static double saturated(const dtype *t, double value)
{
    return value >= t->highest ? t->highest : value > t->lowest ? rint(value) : isnan(value) ? 0 : t->lowest;
}

#define STORE(tag, T, value)                                                                                 \
    case tag:                                                                                                \
        for (int64_t i = 0; i < scalars; i++)                                                                \
            ((T *)to)[i] = (T)(value);                                                                       \
        break;
#define STORE_INTEGER(tag, T) STORE(tag, T, saturated(&types[tag], from[i]))
#define STORE_REAL(tag, T) STORE(tag, T, from[i])

void dtype_store(lks_type type, const double *from, int64_t scalars, void *to)
{
    switch (type) {
        INTEGER_TYPES(STORE_INTEGER)
        NATIVE_REAL_TYPES(STORE_REAL) /* NOLINT(bugprone-branch-clone) */
    default:
        for (int64_t i = 0; i < scalars; i++)
            ((uint16_t *)to)[i] = to_half(type, from[i]);
    }
}
