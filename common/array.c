#include "common/array.h"

#include "common/system.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int64_t shape_elements(const lks_shape *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extent[axis] < 1 || __builtin_mul_overflow(count, shape->extent[axis], &count))
            return -1;
    return count > INT64_MAX / 256 ? -1 : count;
}

bool shapes_equal(const lks_shape *a, const lks_shape *b)
{
    return a->rank == b->rank && memcmp(a->extent, b->extent, a->rank * sizeof a->extent[0]) == 0;
}

void shape_unravel(const lks_shape *shape, int64_t element, int64_t *index)
{
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        index[axis] = element % shape->extent[axis];
        element /= shape->extent[axis];
    }
}

int64_t shape_ravel(const lks_shape *shape, const int64_t *index)
{
    int64_t element = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        element = element * shape->extent[axis] + index[axis];
    return element;
}

shape_text shape_as_text(const lks_shape *shape)
{
    shape_text result = {""};
    for (int axis = 0, at = 0; axis < shape->rank; axis++)
        at += snprintf(result.text + at, sizeof result.text - at, "%s%" PRId64, axis ? "x" : "",
                       shape->extent[axis]);
    return result;
}

shape_text index_as_text(const lks_shape *shape, int64_t element)
{
    shape_text result = {""};
    int64_t index[6] = {0};
    shape_unravel(shape, element, index);
    for (int axis = 0, at = 0; axis < shape->rank; axis++)
        at += snprintf(result.text + at, sizeof result.text - at, "[%" PRId64 "]", index[axis]);
    return result;
}

int64_t array_scalars(const array *a)
{
    return shape_elements(&a->shape) * dtype_of(a->type)->lanes;
}

size_t array_bytes(const array *a)
{
    return shape_elements(&a->shape) * dtype_of(a->type)->size;
}

lks_status array_create(array *a, lks_type type, lks_shape shape)
{
    const size_t huge_page = 2 << 20;
    *a = (array){.type = type, .shape = shape};
    if (shape_elements(&shape) < 0)
        return bad_input("an array of %s is empty or too large to address", shape_as_text(&shape).text);
    size_t bytes = array_bytes(a), alignment = bytes >= 2 * huge_page ? huge_page : 256;
    /* Linux would grant the allocation and kill the process later. */
    if ((bytes >= 32 * huge_page && bytes > host_memory_free()) ||
        posix_memalign(&a->data, alignment, bytes) != 0)
        return failure(LKS_ERROR_MEMORY, "out of memory for an array of %s (%s)", shape_as_text(&shape).text,
                       scaled_figure((double)bytes, "B").text);
    if (alignment == huge_page)
        madvise(a->data, bytes, MADV_HUGEPAGE);
    return success();
}

void array_free(array *a)
{
    if (a->mapped)
        munmap(a->data, array_bytes(a));
    else
        free(a->data);
    if (a->file)
        fclose(a->file);
    *a = (array){0};
}

void swap_bytes(void *data, int scalar_size, int64_t scalars)
{
    for (char *scalar = data; scalars-- > 0; scalar += scalar_size)
        for (int i = 0; i < scalar_size / 2; i++) {
            char byte = scalar[i];
            scalar[i] = scalar[scalar_size - 1 - i];
            scalar[scalar_size - 1 - i] = byte;
        }
}

static int scalar_size(const array *a)
{
    return dtype_of(a->type)->size / dtype_of(a->type)->lanes;
}

/* The file's length was checked when it was opened, so a short read means that it was cut meanwhile. */
static const void *raw_scalars(const array *a, int64_t first, int64_t count, void *spare)
{
    int size = scalar_size(a);
    if (a->data)
        return (const char *)a->data + first * size;
    if (pread(fileno(a->file), spare, count * size, a->offset + first * size) != count * size) {
        fputs("lockstep: a file changed or failed while it was being read\n", stderr);
        _exit(2);
    }
    if (a->swapped)
        swap_bytes(spare, size, count);
    return spare;
}

void array_read(const array *a, int64_t first, int64_t count, double *values)
{
    double spare[ARRAY_CHUNK];
    dtype_load(a->type, raw_scalars(a, first, count, spare), count, values);
}

void array_write(array *a, int64_t first, int64_t count, const double *values)
{
    dtype_store(a->type, values, count, (char *)a->data + first * scalar_size(a));
}

long double array_at(const array *a, int64_t position)
{
    uint64_t spare = 0;
    double value = 0;
    const void *raw = raw_scalars(a, position, 1, &spare);
    if (a->type == LKS_I64 || a->type == LKS_U64)
        return a->type == LKS_I64 ? (long double)*(const int64_t *)raw : (long double)*(const uint64_t *)raw;
    dtype_load(a->type, raw, 1, &value);
    return value;
}

bool arrays_identical(const array *a, const array *b)
{
    return a->data && b->data && a->type == b->type && shapes_equal(&a->shape, &b->shape) &&
           memcmp(a->data, b->data, array_bytes(a)) == 0;
}

static void convert_chunk(const array *from, int64_t first, int64_t count, array *to)
{
    double values[ARRAY_CHUNK] = {0};
    if (from->type == to->type) {
        memcpy((char *)to->data + first * scalar_size(to), raw_scalars(from, first, count, values),
               count * scalar_size(to));
        return;
    }
    int64_t spread = dtype_of(to->type)->lanes / dtype_of(from->type)->lanes;
    array_read(from, first, count, values);
    for (int64_t i = count - 1; spread == 2 && i >= 0; i--) {
        values[2 * i] = values[i];
        values[2 * i + 1] = 0;
    }
    array_write(to, first * spread, count * spread, values);
}

lks_status array_convert(const array *from, lks_type type, array *to)
{
    *to = (array){0};
    if (dtype_of(from->type)->lanes > dtype_of(type)->lanes)
        return bad_input("complex values can't be converted to %s", dtype_of(type)->name);
    TRY(array_create(to, type, from->shape));
    for (int64_t first = 0, scalars = array_scalars(from); first < scalars; first += ARRAY_CHUNK / 2)
        convert_chunk(from, first, LESSER(ARRAY_CHUNK / 2, scalars - first), to);
    return success();
}
