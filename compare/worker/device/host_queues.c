/* The host back end of common/queues.h: everything happens at once, on the calling thread. */
#include "common/queues.h"
#include "compare/worker/model/model.h"

#include <stdlib.h>
#include <string.h>

static lks_status select_device(int ordinal)
{
    (void)ordinal;
    return success();
}

static lks_status create(queue **q)
{
    *q = NULL;
    return success();
}

static void *stream(const queue *q)
{
    (void)q;
    return NULL;
}

static lks_status allocate(size_t bytes, void **memory)
{
    return posix_memalign(memory, PROMISED_ALIGNMENT, bytes) == 0 ? success() : out_of_memory("a buffer");
}

static lks_status copy(queue *q, void *to, const void *from, size_t bytes)
{
    (void)q;
    memcpy(to, from, bytes);
    return success();
}

static lks_status follow(queue *later, queue *earlier)
{
    (void)later, (void)earlier;
    return success();
}

static lks_status wait(queue *q)
{
    (void)q;
    return success();
}

const queues *host_queues(void)
{
    static const queues host = {.select = select_device,
                                .create = create,
                                .stream = stream,
                                .allocate = allocate,
                                .release = free,
                                .copy = copy,
                                .follow = follow,
                                .wait = wait};
    return &host;
}
