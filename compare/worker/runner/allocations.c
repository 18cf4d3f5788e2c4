#include "compare/worker/runner/allocations.h"

#include "compare/worker/device/guards.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Nothing is reused within a call, since its guards are read afterwards. These bound what a long loop takes:
 * a number of blocks, and a multiple of the problem's own buffers with some room for small problems. */
enum { MOST_BLOCKS = 128, BUFFERS_WORTH = 8, LEAST_BYTES = 64 << 20 };

typedef struct {
    placed_buffer placed;
    const device *device;
    bool held;  /* by the variant */
    bool fresh; /* given out in the last watched call */
} block;

static block blocks[MOST_BLOCKS];
static variant_buffers *watched;
static size_t bytes_left;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int guard_byte(const variant_buffers *vb)
{
    return poison_byte(vb->poisoned.guards) ^ WRITTEN_GUARD_MASK;
}

lks_status call_watched(variant_buffers *vb)
{
    pthread_mutex_lock(&lock);
    bytes_left = LEAST_BYTES;
    EACH_BUFFER (i, &vb->problem)
        bytes_left += BUFFERS_WORTH * buffers_span(&vb->slots[i]);
    for (block *b = blocks; b < blocks + MOST_BLOCKS; b++)
        b->fresh = false;
    watched = vb;
    pthread_mutex_unlock(&lock);

    vb->problem.call_kind = LKS_CALL_WATCHED;
    lks_status status = buffers_call(vb);
    vb->problem.call_kind = LKS_CALL_PLAIN;

    pthread_mutex_lock(&lock);
    watched = NULL;
    pthread_mutex_unlock(&lock);
    return status;
}

/* Calls on one problem allocate alike, so the first free block mostly has the right size already. */
static block *take_block(const device *on, size_t bytes)
{
    assert(on);
    size_t needed = bytes + 2UL * GUARD_BYTES + PROMISED_ALIGNMENT;
    for (block *b = blocks; b < blocks + MOST_BLOCKS; b++) {
        device_region *region = &b->placed.region;
        if (b->held || b->fresh)
            continue;
        if (b->device == on && region->bytes >= needed)
            return b;
        if (region->base)
            b->device->unmap(*region);
        *b = (block){0};
        b->device = on->map(needed, region).code ? NULL : on;
        return b->device ? b : NULL;
    }
    return NULL;
}

/* It waits, since the variant may use the memory on a stream of its own. */
static void *hand_out(variant_buffers *vb, block *b, size_t bytes, lks_type type)
{
    placed_buffer *s = &b->placed;
    size_t last = (s->region.bytes - bytes) / PROMISED_ALIGNMENT * PROMISED_ALIGNMENT;
    size_t offset = vb->placed == PLACE_AT_END ? last : vb->placed == PLACE_AT_START ? 0 : GUARD_BYTES;
    *s = (placed_buffer){type,           s->region, .data = s->region.base + offset,
                         .width = bytes, .rows = 1, .pitch = bytes};
    device_region before, after;
    buffers_guards(s, &before, &after);
    vb->device->fill(before.base, guard_byte(vb), before.bytes);
    vb->device->fill(s->data, poison_byte(vb->poisoned.outputs), bytes);
    vb->device->fill(after.base, guard_byte(vb), after.bytes);
    if (buffers_wait(vb).code)
        return NULL;
    b->held = b->fresh = true;
    bytes_left -= bytes;
    return s->data;
}

void *lks_allocate(size_t bytes, lks_type type)
{
    pthread_mutex_lock(&lock);
    block *b = watched && bytes && bytes <= bytes_left ? take_block(watched->device, bytes) : NULL;
    void *memory = b ? hand_out(watched, b, bytes, type) : NULL;
    pthread_mutex_unlock(&lock);
    return memory;
}

/* Its size, or 0 if it is not one of these. */
static size_t find_held(const void *memory, bool release)
{
    size_t bytes = 0;
    pthread_mutex_lock(&lock);
    for (block *b = blocks; b < blocks + MOST_BLOCKS && !bytes; b++)
        if (b->held && b->placed.data == memory) {
            bytes = b->placed.width;
            b->held = !release;
        }
    pthread_mutex_unlock(&lock);
    return bytes;
}

void lks_release(void *memory)
{
    find_held(memory, true);
}

lks_status find_write_beside_allocations(variant_buffers *vb, finding **found)
{
    for (const block *b = blocks; b < blocks + MOST_BLOCKS && !*found; b++) {
        if (!b->fresh)
            continue;
        const dtype *t = dtype_of(b->placed.type);
        char name[MAX_NAME];
        snprintf(name, sizeof name, "an array that it allocated, seen as %s[%zu]", t->name,
                 b->placed.width / t->size);
        TRY(find_write_beside(vb, &b->placed, name, guard_byte(vb), found));
    }
    return success();
}

static void *host_allocate(void *context, size_t bytes)
{
    (void)context;
    void *memory = lks_allocate(bytes, LKS_U8);
    return memory ? memory : malloc(bytes);
}

static void *host_allocate_zeroed(void *context, size_t count, size_t size)
{
    (void)context;
    size_t bytes = 0;
    void *memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : lks_allocate(bytes, LKS_U8);
    return memory ? memset(memory, 0, bytes) : calloc(count, size);
}

static void *host_reallocate(void *context, void *memory, size_t bytes)
{
    size_t held = find_held(memory, false);
    if (!held)
        return realloc(memory, bytes);
    void *moved = host_allocate(context, bytes);
    if (moved) {
        memcpy(moved, memory, LESSER(held, bytes));
        lks_release(memory);
    }
    return moved;
}

static void host_release(void *context, void *memory, size_t bytes)
{
    (void)context, (void)bytes;
    if (!find_held(memory, true))
        free(memory);
}

const lks_host_allocator *lks_guarded_allocator(void)
{
    static const lks_host_allocator allocator = {NULL, host_allocate, host_allocate_zeroed, host_reallocate,
                                                 host_release};
    return &allocator;
}
