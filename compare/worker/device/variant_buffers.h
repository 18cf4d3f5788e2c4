/* One variant's buffers on its device, for one problem: placing them, filling them and calling the variant.
 */
#ifndef COMPARE_WORKER_DEVICE_VARIANT_BUFFERS_H
#define COMPARE_WORKER_DEVICE_VARIANT_BUFFERS_H

#include "common/device.h"
#include "compare/worker/model/model.h"

enum { GUARD_BYTES = 16384, WRITTEN_GUARD_MASK = 0x5A };

typedef enum {
    PLACE_GUARDED = 1, /* aligned and dense, with a guard zone on each side */
    PLACE_PADDED,      /* rows are padded, where the case allows it */
    PLACE_OFFSET,      /* aligned to no more than was promised */
    PLACE_AT_END,      /* as near to the unmapped page after it as the promise allows */
    PLACE_AT_START,    /* right after an unmapped page */
    PLACE_ALIASED,     /* outputs lie in the inputs that they may alias */
    PLACE_FLUSH        /* right before an unmapped page, whatever was promised */
} placement;

/* Each picks one of two bytes. The first makes a NaN of any real, and the second a small number. */
typedef struct {
    int outputs; /* what outputs and scratch hold before the call */
    int guards;  /* what lies around the buffers */
    int zeroed;  /* one more than the index of a buffer that holds zeros in place of its poison, or 0 */
} poison;

/* An array for each buffer of a problem, at that buffer's index; those that don't apply are empty. */
typedef struct {
    array at[MAX_BUFFERS];
} array_set;

typedef struct {
    lks_type type; /* as the variant stores it */
    device_region region, spare;
    bool borrowed; /* its data lies in another's memory, so it has no guards of its own */
    bool lent;     /* an output lies in this input */
    char *data;
    size_t width, rows, pitch; /* the data is `rows` runs of `width` bytes */
    array converted;           /* the input, when the variant stores another type */
    const void *source;        /* the dense bytes that were last loaded */
} placed_buffer;

typedef struct {
    lks_problem problem;
    const device *device;
    placed_buffer slots[MAX_BUFFERS];
    placement placed;
    poison poisoned;
    bool set_up;
    uint64_t constants; /* a hash of those that set-up saw */
    bool faulted;       /* the device reported an error, and this process can't be trusted with more */
    double setup_seconds, first_call_seconds;
} variant_buffers;

/* On failure too, the caller closes it. */
lks_status buffers_open(variant_buffers *vb, const lks_problem *p, const lks_variant *v);
lks_status buffers_close(variant_buffers *vb);

bool buffers_can_place(const variant_buffers *vb, placement where);
/* Moving the buffers runs the variant's tear-down and set-up. With constant inputs, set-up waits for them. */
lks_status buffers_place(variant_buffers *vb, placement where);
/* `inputs` must outlive the calls that follow. */
lks_status buffers_load(variant_buffers *vb, const array_set *inputs, poison poisoned);
/* Only queues the work. */
lks_status buffers_launch(variant_buffers *vb);
lks_status buffers_wait(variant_buffers *vb);
lks_status buffers_call(variant_buffers *vb);
/* New arrays, in the stored types. */
lks_status buffers_fetch(variant_buffers *vb, array_set *outputs);
/* Places, loads, calls and fetches. */
lks_status buffers_compute(variant_buffers *vb, const array_set *inputs, array_set *outputs);

/* Like buffers_call and buffers_fetch, but the inputs arrive late on the queue, and the outputs are taken as
 * soon as the queue reaches them. *changed says whether they changed after that. */
lks_status buffers_call_late(variant_buffers *vb, array_set *outputs, bool *changed);

/* Keeps a copy of each loaded buffer that a call writes; buffers_restore queues its return. */
lks_status buffers_keep(variant_buffers *vb);
void buffers_restore(variant_buffers *vb);

/* The copies between a buffer and dense host memory. */
device_copy buffers_upload(const placed_buffer *s, const void *from);
device_copy buffers_download(const placed_buffer *s, void *to);
size_t buffers_span(const placed_buffer *s);
/* The guard zones before and after a buffer; either may be empty. */
void buffers_guards(const placed_buffer *s, device_region *before, device_region *after);
int buffers_guard_byte(const variant_buffers *vb, int buffer);
int poison_byte(int which);
double poison_value(lks_type type, int which);

void array_set_free(array_set *set);
/* Into an empty set, which the caller frees even on failure. */
lks_status array_set_copy(const array_set *from, array_set *to);
size_t array_set_bytes(const array_set *set);
bool array_sets_identical(const array_set *a, const array_set *b);

/* The host buffers whose variant is running, for the handler that names a bad address. */
extern const variant_buffers *volatile running_buffers;

#endif
