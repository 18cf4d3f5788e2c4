/* The plug-in interface: describe a computation, give its CPU reference, and add the ports to be judged.
 * docs/plugins.md is the guide. Strings are copied. A mistake in these calls (an unknown name, an empty
 * range) is reported by Lockstep with exit status 2, so none of them needs checking. */
#ifndef LOCKSTEP_H
#define LOCKSTEP_H

#include "lockstep/types.h"

/* The version of this interface, which LKS_PLUGIN records in the plug-in. */
#define LKS_PLUGIN_VERSION 1

/* Handles that Lockstep owns. A registry holds cases. A case is a computation, and a variant is one
 * implementation of it. A problem is a case with a value for each parameter, and a buffer is one of its
 * arrays. */
typedef struct lks_registry lks_registry;
typedef struct lks_case lks_case;
typedef struct lks_variant lks_variant;
typedef struct lks_problem lks_problem;
typedef struct lks_buffer lks_buffer;

/* A callback returns 0, LKS_UNSUPPORTED to skip the problem, or anything else to fail. */
#define LKS_UNSUPPORTED (-7001)

/* Reads the parameters and declares the buffers. It is called often, and should do nothing else. */
typedef void lks_describe_fn(lks_problem *p);
/* Computes the outputs, through the pointers that lks_data gives. Set-up, tear-down, conditions and
 * inspectors have this type too. */
typedef int lks_run_fn(lks_problem *p);

/* ---- Cases ------------------------------------------------------------------------------------------ */

/* Adds a computation. `reference` is the CPU code that you trust. A case may have 24 parameters and 24
 * buffers, and it hides a built-in case of the same name. */
LKS_API lks_case *lks_add_case(lks_registry *registry, const char *name, lks_describe_fn *describe,
                               lks_run_fn *reference);
/* A built-in case, or one from a plug-in named earlier, to add variants to. */
LKS_API lks_case *lks_find_case(lks_registry *registry, const char *name);

/* A size. lo..hi is the range that is tried by default, not a limit. It may be 0 only if lo is. */
LKS_API void lks_add_size(lks_case *c, const char *name, int64_t lo, int64_t hi);
/* An integer option, limited to lo..hi. Its default is lo. */
LKS_API void lks_add_int(lks_case *c, const char *name, int64_t lo, int64_t hi);
/* Any finite real. `values`, such as "1,-0.5", are those that check tries; the first is the default. */
LKS_API void lks_add_real(lks_case *c, const char *name, const char *values);
/* One of `values`, such as "no,yes" or "f32,f64"; the first is the default. */
LKS_API void lks_add_choice(lks_case *c, const char *name, const char *values);
/* Sets the default of a size or an integer option. Without it, a lone size defaults to the top of its
 * range, and several sizes share a problem of about 2^22 elements. */
LKS_API void lks_set_default(lks_case *c, const char *name, int64_t value);
/* Makes the default of the size or real `name` equal to scale times `size`, plus offset. A size does so
 * only when `size` is named or read from a file. A real always does, and its `values` are then what check
 * adds to that default. */
LKS_API void lks_follow(lks_case *c, const char *name, const char *size, double scale, double offset);

/* Adds problems for a check or a sweep that names no size. They are written as on the command line, such
 * as "m=n=k=64..2048 type=f64". A check tries them as well as its own, and a sweep times only these. */
LKS_API void lks_add_check(lks_case *c, const char *problems);
LKS_API void lks_add_sweep(lks_case *c, const char *problems);

/* Looks over the user's files before `lockstep run` computes with them, with host pointers. It may lks_note a
 * warning, or refuse them with lks_fail. A problem that is split is seen a part at a time. */
LKS_API void lks_set_inspector(lks_case *c, lks_run_fn *inspector);

/* Buffers are aligned to 256 bytes unless the case promises less, and then pointers with only that
 * alignment are tried too. Buffers always keep their element's alignment. */
LKS_API void lks_promise_alignment(lks_case *c, int bytes);

/* An oracle computes the definition, so that the reference is judged too. It sets value[i] to the true
 * result at position index[i] of the dense output, where a complex element takes two positions. It may be
 * asked for a sample only. */
typedef int lks_oracle_fn(lks_problem *p, const char *output, int64_t count, const int64_t *index,
                          double *value);
LKS_API void lks_set_oracle(lks_case *c, lks_oracle_fn *oracle);

/* An error model replaces the measured allowance. It fills bound[] with how far each position of the dense
 * output may be from the truth. */
typedef int lks_error_model_fn(lks_problem *p, const char *output, double *bound);
LKS_API void lks_set_error_model(lks_case *c, lks_error_model_fn *model);

/* ---- Variants --------------------------------------------------------------------------------------- */

typedef enum lks_backend { LKS_HOST = 0, LKS_CUDA = 1 } lks_backend;

/* Adds a port to be judged. A CUDA variant need not check its launches or synchronise. It may use
 * lks_stream, either default stream, or streams of its own that wait for lks_stream and join it again. */
LKS_API lks_variant *lks_add_variant(lks_case *c, const char *name, lks_backend where, lks_run_fn *run);
/* The reference, as a variant. What it requires of the sizes holds for the whole case. */
LKS_API lks_variant *lks_reference(lks_case *c);

/* The flags that a variant may have. */
enum {
    LKS_PEER = 1,      /* someone else's library, there to be measured against */
    LKS_PREFERRED = 2, /* the first choice of `lockstep run` */
    /* A variant added to another's case honours lks_pitch. Without this, its rows are dense. */
    LKS_TAKES_PITCH = 4,
    LKS_UNIT_SCALE = 8, /* never given very large or very small inputs */
    LKS_ONE_SETUP = 16, /* its state is large, so `lockstep run` keeps one set-up and overlaps no parts */
    LKS_TRUSTED = 32    /* once it has passed at small sizes, it is the reference on costly problems */
};
/* Gives the variant any of the flags above, joined by `|`. */
LKS_API void lks_add_flags(lks_variant *v, unsigned flags);

/* The values of a parameter that the variant takes: "a,b", "lo..hi" or "*". Other problems are skipped.
 * A variant added to another's case takes only the default of each option that it does not name. */
LKS_API void lks_accept(lks_variant *v, const char *name, const char *values);
/* The variant takes only a size that is a multiple of this, or only a power of two. Other values go
 * unchecked. */
LKS_API void lks_require_multiple(lks_variant *v, const char *size, int64_t multiple);
LKS_API void lks_require_power_of_two(lks_variant *v, const char *size);
/* Any other condition on the parameters: `condition` returns 0 for those that the variant takes, and
 * lks_skip for the rest. A check looks for sizes that meet it. */
LKS_API void lks_set_condition(lks_variant *v, lks_run_fn *condition);
/* The variant needs buffers with this alignment, a power of two up to 256, where the case promises less. */
LKS_API void lks_require_alignment(lks_variant *v, int bytes);

/* Adds an integer of the variant's own, such as a block size, which is read with lks_int. `values` is as
 * on the command line: "32..1024". A check judges every value, and a sweep names the fastest that passes. */
LKS_API void lks_add_tuning(lks_variant *v, const char *name, const char *values);

/* Set-up and tear-down run untimed, before and after the calls on one set of pointers. During set-up, only
 * constant inputs hold data. Either may be NULL. */
LKS_API void lks_set_setup(lks_variant *v, lks_run_fn *setup, lks_run_fn *teardown);
/* Keeps a pointer of your own, which the variant's callbacks get from lks_user. */
LKS_API void lks_set_user(lks_variant *v, void *user);

typedef enum lks_precision {
    LKS_PRECISION_F32 = 1,
    LKS_PRECISION_TF32 = 2,
    LKS_PRECISION_F16 = 3,
    LKS_PRECISION_BF16 = 4
} lks_precision;
/* The variant computes in less precision than its buffers have. */
LKS_API void lks_set_precision(lks_variant *v, lks_precision precision);
/* The variant holds a real buffer (NULL: all of them) in a narrower real type than the reference does. */
LKS_API void lks_store_as(lks_variant *v, const char *buffer, lks_type type);
/* The variant approximates the same thing by other mathematics. It is judged on smooth inputs, where each
 * element may differ from the reference's by `limit` times the largest. */
LKS_API void lks_set_model(lks_variant *v, const char *name, double limit);

/* ---- Describing a problem --------------------------------------------------------------------------- */

/* The extents of a buffer, slowest first. LKS_SHAPE makes one. */
typedef struct lks_shape {
    int rank;
    int64_t extent[6];
} lks_shape;

static inline lks_shape lks_make_shape(int rank, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e,
                                       int64_t f)
{
    lks_shape shape = {rank, {a, b, c, d, e, f}};
    return shape;
}

#define LKS_COUNT_(a, b, c, d, e, f, count, ...) count
#define LKS_SHAPE_(rank, a, b, c, d, e, f, ...) lks_make_shape(rank, a, b, c, d, e, f)
/* Makes an lks_shape from one to six extents, slowest first. */
#define LKS_SHAPE(...) LKS_SHAPE_(LKS_COUNT_(__VA_ARGS__, 6, 5, 4, 3, 2, 1, 0), __VA_ARGS__, 1, 1, 1, 1, 1, 1)

/* Declare an array that a call only reads, and one that it writes. Buffers are dense and row-major. */
LKS_API lks_buffer *lks_input(lks_problem *p, const char *name, lks_type type, lks_shape shape);
LKS_API lks_buffer *lks_output(lks_problem *p, const char *name, lks_type type, lks_shape shape);
/* Declares an array that is updated in place. It is restored, untimed, before each call. */
LKS_API lks_buffer *lks_inout(lks_problem *p, const char *name, lks_type type, lks_shape shape);
/* Declares working space. It holds rubbish at each call and is not compared. */
LKS_API lks_buffer *lks_scratch(lks_problem *p, const char *name, lks_type type, lks_shape shape);

/* An array of `count` structs of `bytes` each, which is what lks_data gives the callbacks under this name.
 * Each field is described as a buffer of its own, with `count` as its first extent, and then placed. */
LKS_API lks_buffer *lks_structs(lks_problem *p, const char *name, int64_t count, size_t bytes);
LKS_API void lks_set_field(lks_buffer *b, const lks_buffer *structs, size_t offset);

/* Generated values lie in [lo, hi) for reals and in [lo, hi] for integers. */
LKS_API void lks_set_range(lks_buffer *b, double lo, double hi);
/* Fills the dense input. `data` arrives holding random values, which the generator may reshape. Generators
 * run in the order of their buffers, and through lks_data each may read or rewrite the other inputs. */
typedef void lks_generator_fn(lks_problem *p, void *data, uint64_t seed);
LKS_API void lks_set_generator(lks_buffer *b, lks_generator_fn *generator);
/* NaN, infinities and subnormals are tried too. */
LKS_API void lks_allow_special(lks_buffer *b);
/* `lockstep run` needs no file for this input, and takes it from its generator. */
LKS_API void lks_set_optional(lks_buffer *b);
/* The input stays the same from call to call, as weights do. Set-up may read it, and runs again whenever it
 * changes. Every other input is new in each timed call. */
LKS_API void lks_set_constant(lks_buffer *b);
/* In this problem, what this input or in-out buffer holds must not matter. It is filled with NaN. */
LKS_API void lks_set_unread(lks_buffer *b);
/* This scratch or output holds zeros when each call starts. */
LKS_API void lks_set_zeroed(lks_buffer *b);
/* A caller may pass the input's memory for the output, so that is tried too. */
LKS_API void lks_allow_alias(lks_buffer *output, const lks_buffer *input);
/* Steps along `axis` may be padded, so padded buffers are tried too. lks_pitch gives the step. */
LKS_API void lks_allow_pitch(lks_buffer *b, int axis);
/* The elements of this output that the reference leaves unwritten must stay so. */
LKS_API void lks_allow_unwritten(lks_buffer *b);
/* A fixed allowance of absolute + relative |expected|, in place of a modelled or measured one. */
LKS_API void lks_set_tolerance(lks_buffer *b, double absolute, double relative);

/* Every element may be off by this much, even where the modelled or measured allowance is less. */
LKS_API void lks_allow_error(lks_buffer *b, double absolute);

/* ---- Outputs with more than one right answer -------------------------------------------------------- */

/* The steps along `axis` may come in any order. */
LKS_API void lks_allow_any_order(lks_buffer *b, int axis);
/* This output's steps come in whatever order those of `leader` do, as values go with their keys. */
LKS_API void lks_order_with(lks_buffer *b, const lks_buffer *leader);
/* These are indices along the last axis of the input `values`. Any of equal values will do, but each only
 * once. */
LKS_API void lks_allow_any_tie(lks_buffer *indices, const lks_buffer *values);
/* Only the first steps mean anything, as many as the integer output `count` says. It has one element, or one
 * for each row. */
LKS_API void lks_set_valid_count(lks_buffer *b, const lks_buffer *count);
/* Each vector that lies along `axis` may have either sign. */
LKS_API void lks_allow_any_sign(lks_buffer *b, int axis);
/* The output is drawn at random from the integer input `seed`, by any generator. Over many seeds, it must
 * have the reference's mean and spread. */
LKS_API void lks_allow_random(lks_buffer *b, const lks_buffer *seed);

/* These two replace the comparison. `answer` is the dense output. lks_data gives the inputs as they were
 * before the call, and the other outputs that came with this answer. */

/* An answer is right if its residual is within the limit, or at most a few times the reference's own. */
typedef double lks_residual_fn(lks_problem *p, const void *answer);
LKS_API void lks_set_residual(lks_buffer *b, lks_residual_fn *residual, double limit);
/* Returns 0 for a right answer, and otherwise lks_fail with the reason. `expected` is the reference's. */
typedef int lks_checker_fn(lks_problem *p, const void *answer, const void *expected);
LKS_API void lks_set_checker(lks_buffer *b, lks_checker_fn *checker);

/* ---- The problem as a whole ------------------------------------------------------------------------- */

/* States the work of one call, from which throughput is computed. The default is no FLOPs, and each
 * buffer's bytes once. */
LKS_API void lks_set_work(lks_problem *p, double flops, double bytes);
/* The operations that the oracle spends on one position, where that is far more than the work suggests. It is
 * then asked for fewer. With INFINITY it is not asked, and the reference stands in for it. */
LKS_API void lks_set_oracle_cost(lks_problem *p, double operations);
/* `lockstep run` may do this problem in parts along a size, each a multiple of `step`, and so needs no room
 * for the whole. Buffers that grow with the size are cut along their first axis. An output that does not grow
 * is the sum of the parts' outputs. */
LKS_API void lks_allow_split(lks_problem *p, const char *size, int64_t step);
/* The rank of the file that the user gave for an input, or 0 if it is generated. */
LKS_API int lks_given(const lks_problem *p, const char *input);

/* ---- Inside any callback ---------------------------------------------------------------------------- */

/* A size, an integer option, a tuning parameter, or a choice's place in its list. */
LKS_API int64_t lks_int(const lks_problem *p, const char *name);
/* The value of a real parameter. */
LKS_API double lks_real(const lks_problem *p, const char *name);
/* The value of a choice, as its text. */
LKS_API const char *lks_choice(const lks_problem *p, const char *name);
/* A choice among type names, as a type. */
LKS_API lks_type lks_type_of(const lks_problem *p, const char *name);

/* The address of a buffer: a device pointer in a CUDA variant, and a host pointer elsewhere. */
LKS_API void *lks_data(const lks_problem *p, const char *buffer);
/* Elements from one step to the next along the axis given to lks_allow_pitch, or else along axis 0. */
LKS_API int64_t lks_pitch(const lks_problem *p, const char *buffer);
/* A blocking cudaStream_t in a CUDA variant, and NULL elsewhere. */
LKS_API void *lks_stream(const lks_problem *p);
/* The pointer that was given to lks_set_user. */
LKS_API void *lks_user(const lks_problem *p);
/* What set-up hands to the calls and to tear-down. */
LKS_API void lks_set_state(lks_problem *p, void *state);
LKS_API void *lks_state(const lks_problem *p);
/* For an error model: the unit roundoff of the precision that the judged variant declares, or else 0. */
LKS_API double lks_declared_roundoff(const lks_problem *p);

/* Names the work up to the next call, or the callback's end, for `lockstep trace`. NULL ends a stage. */
LKS_API void lks_stage(lks_problem *p, const char *name);
/* A line for the user, such as a warning about their data. It is shown by `lockstep run`, and kept in
 * results. */
LKS_API void lks_note(lks_problem *p, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A figure of the case's own for a timed result: `name` is recorded as `value` divided by the time of a call.
 */
LKS_API void lks_set_rate(lks_problem *p, const char *name, double value);

/* Give the reason and return the code: `return lks_skip(p, "n is odd");`. In describe, lks_skip says that
 * these parameters make no problem. */
LKS_API int lks_skip(lks_problem *p, const char *format, ...) __attribute__((format(printf, 2, 3)));
LKS_API int lks_fail(lks_problem *p, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A library call's status as a callback's return value. */
LKS_API int lks_forward(lks_problem *p, lks_status status);

/* ---- The entry point -------------------------------------------------------------------------------- */

/* nvcc links cudart statically, so only the plug-in itself can read its launch errors. An empty kernel
 * shows whether the plug-in has code for this GPU, before a variant can exit or throw for want of it. */
#ifdef __CUDACC__
#define LKS_LAUNCH_ERROR_                                                                                    \
    LKS_API const char *lks_plugin_launch_error(void)                                                        \
    {                                                                                                        \
        cudaError_t error = cudaGetLastError();                                                              \
        return error == cudaSuccess ? NULL : cudaGetErrorString(error);                                      \
    }                                                                                                        \
    static __global__ void lks_empty_kernel_(void)                                                           \
    {                                                                                                        \
    }                                                                                                        \
    LKS_API const char *lks_plugin_load_error(void)                                                          \
    {                                                                                                        \
        cudaFuncAttributes attributes;                                                                       \
        return cudaFuncGetAttributes(&attributes, (const void *)lks_empty_kernel_)                           \
                   ? lks_plugin_launch_error()                                                               \
                   : NULL;                                                                                   \
    }
#else
#define LKS_LAUNCH_ERROR_
#endif

/* Opens the function in which a plug-in adds its cases and variants: `LKS_PLUGIN(registry) { ... }`. Each
 * plug-in has one. */
#define LKS_PLUGIN(registry)                                                                                 \
    LKS_API int lks_plugin_version(void);                                                                    \
    LKS_API void lks_plugin_register(lks_registry *);                                                        \
    int lks_plugin_version(void)                                                                             \
    {                                                                                                        \
        return LKS_PLUGIN_VERSION;                                                                           \
    }                                                                                                        \
    LKS_LAUNCH_ERROR_                                                                                        \
    void lks_plugin_register(lks_registry *registry) /* NOLINT(bugprone-macro-parentheses) */

#endif
