/* Turning a column-major file into a row-major one. The index space is halved until a box fits in memory;
 * halving the longest side keeps the runs long in both files. */
#include "compare/files/codec.h"

#include "common/output_file.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BOX_BYTES = 8 << 20 };

typedef struct {
    lks_shape size;
    int64_t corner[6];
} box;

typedef struct {
    const array *from;
    int to;
    char *as_read, *as_written;
} reordering;

static box reversed(const box *b)
{
    box result = {.size.rank = b->size.rank};
    for (int axis = 0; axis < b->size.rank; axis++) {
        result.size.extent[axis] = b->size.extent[b->size.rank - 1 - axis];
        result.corner[axis] = b->corner[b->size.rank - 1 - axis];
    }
    return result;
}

/* Between a dense box in memory and its place in a row-major file. */
static bool transfer(int file, int64_t offset, const lks_shape *whole, const box *b, int64_t size,
                     char *memory, bool writing)
{
    int64_t run = 1;
    for (int axis = whole->rank - 1; axis >= 0; axis--) {
        run *= b->size.extent[axis];
        if (b->size.extent[axis] != whole->extent[axis])
            break;
    }
    for (int64_t done = 0, count = shape_elements(&b->size); done < count; done += run) {
        int64_t index[6] = {0};
        shape_unravel(&b->size, done, index);
        for (int axis = 0; axis < whole->rank; axis++)
            index[axis] += b->corner[axis];
        int64_t at = offset + shape_ravel(whole, index) * size;
        char *part = memory + done * size;
        if ((writing ? pwrite(file, part, run * size, at) : pread(file, part, run * size, at)) != run * size)
            return false;
    }
    return true;
}

static bool move_box(const reordering *r, const box *b)
{
    int64_t size = dtype_of(r->from->type)->size, index[6] = {0}, stride[6] = {1};
    box stored = reversed(b), stored_whole = reversed(&(box){.size = r->from->shape});
    if (!transfer(fileno(r->from->file), r->from->offset, &stored_whole.size, &stored, size, r->as_read,
                  false))
        return false;
    for (int axis = 1; axis < b->size.rank; axis++)
        stride[axis] = stride[axis - 1] * b->size.extent[axis - 1];
    for (int64_t i = 0, source = 0, count = shape_elements(&b->size); i < count; i++) {
        memcpy(r->as_written + i * size, r->as_read + source * size, size);
        for (int axis = b->size.rank - 1; axis >= 0; axis--) {
            source += stride[axis];
            if (++index[axis] < b->size.extent[axis])
                break;
            source -= index[axis] * stride[axis];
            index[axis] = 0;
        }
    }
    return transfer(r->to, 0, &r->from->shape, b, size, r->as_written, true);
}

static bool move_all(const reordering *r, box b)
{
    if (shape_elements(&b.size) * dtype_of(r->from->type)->size <= BOX_BYTES)
        return move_box(r, &b);
    int longest = 0;
    for (int axis = 1; axis < b.size.rank; axis++)
        longest = b.size.extent[axis] > b.size.extent[longest] ? axis : longest;
    box rest = b;
    b.size.extent[longest] /= 2;
    rest.corner[longest] += b.size.extent[longest];
    rest.size.extent[longest] -= b.size.extent[longest];
    return move_all(r, b) && move_all(r, rest);
}

lks_status reorder_column_major(array *a)
{
    FILE *reordered = NULL;
    TRY(temporary_file(&reordered));
    size_t bytes = LESSER(array_bytes(a), BOX_BYTES);
    reordering r = {a, fileno(reordered), must_have(malloc(bytes)), must_have(malloc(bytes))};
    bool moved = move_all(&r, (box){.size = a->shape});
    lks_status status = moved ? success() : file_failure("reorder", "it in a temporary file");
    fclose(a->file);
    a->file = reordered;
    a->offset = 0;
    free(r.as_read);
    free(r.as_written);
    return status;
}
