/* What an interpreter needs, beside lockstep.h, to be a worker whose plug-ins are its own scripts. These
 * calls are in lockstep-worker.so. They serve the Python package of the same release, and may change with it.
 */
#ifndef LOCKSTEP_EMBEDDING_H
#define LOCKSTEP_EMBEDDING_H

#include "../lockstep.h"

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
    int pitch_axis;
} lks_buffer_facts;

/* These return 0 past the last. */
LKS_API int lks_parameter_at(const lks_case *c, int index, lks_parameter_facts *facts);
LKS_API int lks_buffer_at(const lks_problem *p, int index, lks_buffer_facts *facts);

typedef enum lks_call_kind {
    LKS_CALL_PLAIN = 0,
    LKS_CALL_WATCHED = 1,  /* the variant should allocate through lks_allocate */
    LKS_CALL_DISCARDED = 2 /* it is timed or counted, and nothing reads its outputs */
} lks_call_kind;
LKS_API lks_call_kind lks_kind_of_call(const lks_problem *p);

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
LKS_API const lks_host_allocator *lks_guarded_allocator(void);

/* Is told of what was read, which lasts only until it returns. */
typedef struct lks_input_listener {
    void (*array)(const char *name, lks_type type, const lks_shape *shape, const void *data);
    void (*word)(const char *name, const char *value); /* as given, or as the files set it */
    void (*note)(const char *text);
} lks_input_listener;
/* Reads the files that NAME=VALUE words give to a built-in case, as `lockstep run` does. The words end with
 * NULL. One thread at a time may call it. */
LKS_API lks_status lks_read_inputs(const char *case_name, const char *const *words,
                                   const lks_input_listener *listener);

#endif
