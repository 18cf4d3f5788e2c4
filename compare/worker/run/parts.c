/* How a problem is cut into parts. */
#include "compare/worker/run/pipeline.h"

#include <math.h>

/* Large enough to keep a GPU and a disk busy, and small enough that a few fit anywhere. */
static const double least_part_bytes = 16 << 20, most_part_bytes = 256 << 20, wanted_parts = 8;

lks_status part_of_size(const pipeline *f, int64_t size, lks_problem *part)
{
    *part = f->whole;
    part->values[f->whole.split_size] = (double)size;
    TRY(problem_describe(part));
    return variant_check_problem(part->variant, part);
}

/* Returns the bytes that one more step adds. */
static double find_growth(pipeline *f, const lks_problem *one, const lks_problem *two)
{
    double bytes = 0;
    EACH_BUFFER (i, one) {
        const lks_buffer *b = &one->buffers[i];
        const lks_shape *longer = &two->buffers[i].shape;
        f->grows[i] = !shapes_equal(&b->shape, longer);
        if (f->grows[i] && b->role != ROLE_SCRATCH && longer->rank == b->shape.rank &&
            (longer->extent[0] != 2 * b->shape.extent[0] ||
             shape_elements(longer) != 2 * shape_elements(&b->shape)))
            misuse("lks_allow_split: '%s' must grow in proportion, along its first axis alone", b->name);
        if (f->grows[i] && b->constant)
            misuse("lks_allow_split: '%s' is constant, so it can't be cut into parts", b->name);
        bytes += f->grows[i] ? (double)stored_bytes(one, i) : 0;
    }
    return bytes;
}

/* An input with no file of its own, or one that an adapter has read whole, can't be read in parts. */
static bool can_be_read_in_parts(const pipeline *f)
{
    EACH_BUFFER (i, &f->whole) {
        const lks_buffer *b = &f->whole.buffers[i];
        int file = binding_find(f->binding, b->name);
        if (f->grows[i] && is_read(b) && !b->unread &&
            (file < 0 || f->binding->given.arrays[file].shape.rank != b->shape.rank))
            return false;
    }
    return true;
}

/* With live input, a part is as short as it can be if each one adds to a file. */
static bool is_wanted_at_once(const pipeline *f)
{
    bool live = false, grows = false;
    for (int file = 0; file < f->binding->given.count; file++)
        live = live || f->binding->sources[file].live;
    EACH_BUFFER (i, &f->whole)
        grows = grows || (f->grows[i] && is_written(&f->whole.buffers[i]));
    return live && grows;
}

lks_status divide_problem(pipeline *f)
{
    const lks_problem *whole = &f->whole;
    const binding *b = f->binding;
    f->part = *whole;
    for (int file = 0; file < b->given.count; file++)
        f->open_ended = f->open_ended || b->sources[file].open_ended;
    int64_t step = whole->split_step, size = step ? (int64_t)whole->values[whole->split_size] : 0;
    while (step && step % required_multiple(whole->variant, whole->split_size))
        step += whole->split_step;
    lks_problem one, two;
    bool possible = step && !part_of_size(f, step, &one).code && !part_of_size(f, 2 * step, &two).code;
    double step_bytes = possible ? find_growth(f, &one, &two) : 0;
    if (step && step_bytes > 0 && can_be_read_in_parts(f)) {
        double bytes =
            is_wanted_at_once(f) ? step_bytes
            : f->open_ended
                ? least_part_bytes
                : fmin(fmax(step_bytes * (double)size / (double)step / wanted_parts, least_part_bytes),
                       most_part_bytes);
        int64_t part =
            step * GREATER(f->options.part ? f->options.part / step : (int64_t)(bytes / step_bytes), 1);
        f->split = f->open_ended || part < size;
        if (f->split)
            return part_of_size(f, part, &f->part);
    }
    EACH_BUFFER (i, whole)
        f->grows[i] = false;
    return f->open_ended
               ? bad_input("%s can't take this problem from a stream of unknown length; save it to a file",
                           whole->of->name)
               : success();
}
