#include "compare/worker/device/room.h"

/* Less than this is not worth asking about. */
static const double trifle_bytes = 64 << 20;

static double bytes_needed(const lks_problem *p, double input_copies, double output_copies, double own_copies)
{
    double needed = 0;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        needed += (double)shape_elements(&b->shape) * dtype_of(b->type)->size *
                  (is_read(b) * input_copies + is_written(b) * output_copies + own_copies);
    }
    return needed;
}

static lks_status check_free(const device *d, double needed)
{
    if (needed <= trifle_bytes)
        return success();
    TRY(d->open());
    double available = (double)d->memory_free();
    return needed > available
               ? failure(LKS_ERROR_MEMORY, "out of %smemory: this problem needs about %s, and %s is free",
                         d->queued ? "GPU " : "", scaled_figure(needed, "B").text,
                         scaled_figure(available, "B").text)
               : success();
}

lks_status check_host_room(const lks_problem *p, double input_copies, double output_copies)
{
    return check_free(host_device(),
                      bytes_needed(p, input_copies, output_copies, !p->variant->backend->is_gpu));
}

lks_status check_device_room(const lks_problem *p)
{
    return check_free(p->variant->backend->device(), bytes_needed(p, 0, 0, p->variant->backend->is_gpu));
}

lks_status check_room(const lks_problem *p, double input_copies, double output_copies)
{
    TRY(check_host_room(p, input_copies, output_copies));
    return check_device_room(p);
}
