#include "compare/worker/peer/shared_arrays.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEALS = F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW };

/* Each array starts on a page, so that it can be mapped and unmapped alone. */
static off_t offset_after(off_t offset, const array *a)
{
    off_t page = sysconf(_SC_PAGESIZE);
    return (offset + (off_t)array_bytes(a) + page - 1) / page * page;
}

static lks_status sharing_failure(void)
{
    return failure(LKS_ERROR_MEMORY, "can't pass arrays between the workers: %s", strerror(errno));
}

static bool write_at(int descriptor, const char *bytes, size_t count, off_t offset)
{
    for (ssize_t done = 0; count; bytes += done, count -= done, offset += done)
        if ((done = pwrite(descriptor, bytes, count, offset)) <= 0)
            return false;
    return true;
}

lks_status share_arrays(const array_set *arrays, int *descriptor)
{
    *descriptor = memfd_create("lockstep-arrays", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    bool written = *descriptor >= 0;
    off_t offset = 0;
    for (const array *a = arrays->at; written && a < arrays->at + MAX_BUFFERS; a++)
        if (a->data) {
            written = write_at(*descriptor, a->data, array_bytes(a), offset);
            offset = offset_after(offset, a);
        }
    if (written && fcntl(*descriptor, F_ADD_SEALS, SEALS) == 0)
        return success();
    lks_status status = sharing_failure();
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    return status;
}

static lks_status map_arrays(int descriptor, const lks_problem *p, bool outputs, array_set *arrays)
{
    struct stat facts;
    int seals = fcntl(descriptor, F_GET_SEALS);
    bool sound = seals >= 0 && (seals & SEALS) == SEALS && fstat(descriptor, &facts) == 0;
    off_t offset = 0;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        array a = {.type = outputs ? stored_type(p->variant, b) : b->type, .shape = b->shape, .mapped = true};
        if (!(outputs ? is_written(b) : is_loaded(b)))
            continue;
        if (!sound || offset + (off_t)array_bytes(&a) > facts.st_size)
            return failure(LKS_ERROR_FAILED, "the array passed for %s is not the one that describe gives",
                           b->name);
        a.data = mmap(NULL, array_bytes(&a), PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, offset);
        if (a.data == MAP_FAILED)
            return sharing_failure();
        arrays->at[i] = a;
        offset = offset_after(offset, &a);
    }
    return success();
}

lks_status map_inputs(int descriptor, const lks_problem *p, array_set *inputs)
{
    return map_arrays(descriptor, p, false, inputs);
}

lks_status map_outputs(int descriptor, const lks_problem *p, array_set *outputs)
{
    return map_arrays(descriptor, p, true, outputs);
}
