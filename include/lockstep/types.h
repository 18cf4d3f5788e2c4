/* Element types, and the status that every library call returns. Enum values are permanent.
 *
 * Every algorithm is used in the same way. Fill in its options, whose first field is the size of the
 * struct, so that a later release can add fields. Create a plan, which allocates and picks the method. Run
 * it as often as you like, one call at a time, and then destroy it. A CUDA plan takes device pointers, and
 * the work that it has queued must finish before it is destroyed. Destroying NULL does nothing.
 *
 * The libraries never print or exit. A forked child can use liblockstep-cpu, because a fork first stops
 * OpenMP's idle threads, which loses their `threadprivate` values. */
#ifndef LOCKSTEP_TYPES_H
#define LOCKSTEP_TYPES_H

#include <stddef.h>
#include <stdint.h>

/* The release that these headers belong to. */
#define LKS_VERSION "0.2.0"

#ifdef __cplusplus
#define LKS_API extern "C" __attribute__((visibility("default")))
#else
#define LKS_API __attribute__((visibility("default")))
#endif

/* The types of elements: unsigned and signed integers, reals and complex numbers, named by their bits. */
typedef enum lks_type {
    LKS_U8 = 1,
    LKS_I8 = 2,
    LKS_U16 = 3,
    LKS_I16 = 4,
    LKS_U32 = 5,
    LKS_I32 = 6,
    LKS_U64 = 7,
    LKS_I64 = 8,
    LKS_F16 = 9,
    LKS_BF16 = 10,
    LKS_F32 = 11,
    LKS_F64 = 12,
    LKS_C64 = 13, /* two floats: real, imaginary */
    LKS_C128 = 14
} lks_type;

typedef enum lks_code {
    LKS_OK = 0,
    LKS_ERROR_ARGUMENT = 1,    /* the caller's mistake */
    LKS_ERROR_MEMORY = 2,      /* host or device memory ran out */
    LKS_ERROR_UNAVAILABLE = 3, /* this build or machine can't do it */
    LKS_ERROR_FAILED = 4       /* the work began and went wrong */
} lks_code;

/* What a library call returns. */
typedef struct lks_status {
    lks_code code;
    char message[508]; /* one line; empty for LKS_OK */
} lks_status;

/* The LKS_VERSION of the library that is running, which may be later than that of these headers. */
LKS_API const char *lks_version(void);

#endif
