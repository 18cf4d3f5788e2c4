/* What an interpreter needs, beside lockstep.h, to be a worker whose plug-ins are its own scripts. These
 * calls are in lockstep-worker.so. They serve the Python package of the same release, and may change with it.
 */
#ifndef LOCKSTEP_EMBEDDING_H
#define LOCKSTEP_EMBEDDING_H

#include <lockstep.h>

/* Adds a script's cases and variants. Returns NULL, or why it can't. */
typedef const char *lks_script_fn(lks_registry *registry, const char *path);
/* Answers the program's requests until it hangs up, and returns an exit status. */
LKS_API int lks_serve(int socket, lks_script_fn *load_script);
/* The last `seconds` went on compiling, and don't count towards a timeout. Any thread may say so. */
LKS_API void lks_excuse_time(double seconds);

/* The reference takes device pointers. */
LKS_API void lks_move_reference(lks_case *c, lks_backend where);

typedef struct lks_parameter_facts {
    const char *name;
    int is_size, is_real, is_choice;
} lks_parameter_facts;

typedef struct lks_buffer_facts {
    const char *name;
    int is_read, is_written;
    lks_type type, stored; /* as described, and as the problem's variant holds it */
    lks_shape shape;
    int is_pitched, pitch_axis;
    int is_optional, is_empty, is_constant;
} lks_buffer_facts;

/* Describe the parameter or buffer at `index`. They return 0 when it is past the last. */
LKS_API int lks_parameter_at(const lks_case *c, int index, lks_parameter_facts *facts);
LKS_API int lks_buffer_at(const lks_problem *p, int index, lks_buffer_facts *facts);

typedef enum lks_call_kind {
    LKS_CALL_PLAIN = 0,
    LKS_CALL_WATCHED = 1, /* the variant should allocate through lks_allocate */
    LKS_CALL_TIMED = 2    /* the variant may hold on to its results, and leave the outputs to its delivery */
} lks_call_kind;
/* Says which kind of call is under way. */
LKS_API lks_call_kind lks_kind_of_call(const lks_problem *p);
/* Untimed, before the outputs of a timed call are read: puts the results of the last call there. */
LKS_API void lks_set_delivery(lks_variant *v, lks_run_fn *deliver);

/* Memory on the variant's device, poisoned and guarded as scratch is. It is NULL outside a watched call, and
 * once a call has had its share. It may be kept after the call, and released by any thread. */
LKS_API void *lks_allocate(size_t bytes, lks_type type);
LKS_API void lks_release(void *memory);

/* The same for a host variant, with malloc to fall back on. It has the layout of NumPy's PyDataMemAllocator.
 */
typedef struct lks_host_allocator {
    void *context;
    void *(*allocate)(void *context, size_t bytes);
    void *(*allocate_zeroed)(void *context, size_t count, size_t size);
    void *(*reallocate)(void *context, void *memory, size_t bytes);
    void (*release)(void *context, void *memory, size_t bytes);
} lks_host_allocator;
/* The allocator that a host variant should use. */
LKS_API const lks_host_allocator *lks_guarded_allocator(void);

/* ---- The built-in cases as functions ---------------------------------------------------------------- */

/* Words are NAME=VALUE, and end with NULL. One thread at a time may read inputs or open a plan. */

/* Is told of each lks_note, unless this process is a worker. */
LKS_API void lks_hear_notes(void (*hear)(const char *text));

typedef struct lks_input_form {
    const char *name;
    lks_type type;
    lks_shape shape;
} lks_input_form;

/* What these are told lasts only until they return. */
typedef void lks_array_fn(const lks_input_form *form, const void *data);
typedef void lks_word_fn(const char *name, const char *value);
/* Reads the files that the words give to a case, as `lockstep run` does, with the parameters that they set.
 */
LKS_API lks_status lks_read_inputs(const char *case_name, const char *const *words, lks_array_fn *on_array,
                                   lks_word_fn *on_word);

/* Sets up the case's best variant on a back end, for the problem that the words and the inputs make. */
LKS_API lks_status lks_open_plan(const char *case_name, lks_backend where, const char *const *words,
                                 int count, const lks_input_form *inputs, lks_problem **plan);
/* Fills host memory with what stands in for an optional input. */
LKS_API lks_status lks_default_input(const lks_problem *plan, int buffer, void *data);
/* There is an address and a pitch, or 0, for each buffer. `inspect` says that the inputs may all be new: on
 * the host they are inspected, and set-up reads the constants again. */
LKS_API lks_status lks_run_plan(lks_problem *plan, const uintptr_t *data, const int64_t *pitches,
                                uintptr_t stream, int inspect);
/* Tears the plan down and frees it. */
LKS_API void lks_close_plan(lks_problem *plan);

#endif
