/* The request for a picture of a case's result, which the report shows. */
#include "compare/worker/requests/worker.h"

#include "compare/files/codec.h"
#include "compare/worker/judge/inputs.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_SIDE = 320 };

/* Where one plane lies in an output, in scalars. */
typedef struct {
    int64_t start, rows, columns, column_step;
    int colours;
} plane;

/* A short last axis is taken for channels. Of a leading axis the middle is shown, or the first if it is
 * short. */
static plane choose_plane(const array *a)
{
    const int64_t *extent = a->shape.extent;
    int last = a->shape.rank - 1, channels = last >= 2 && extent[last] <= 4 ? (int)extent[last--] : 1;
    int64_t index[6] = {0}, lanes = dtype_of(a->type)->lanes;
    for (int axis = 0; axis < last - 1; axis++)
        index[axis] = extent[axis] > 4 ? extent[axis] / 2 : 0;
    return (plane){shape_ravel(&a->shape, index) * lanes, last ? extent[last - 1] : 1, extent[last],
                   channels * lanes, channels >= 3 && lanes == 1 ? 3 : 1};
}

/* Bytes are shown as they are, and anything else from its least value to its greatest. */
static lks_status draw(const array *a, plane from, array *image)
{
    int64_t step = (GREATER(from.rows, from.columns) + LONGEST_SIDE - 1) / LONGEST_SIDE;
    int64_t rows = (from.rows + step - 1) / step, columns = (from.columns + step - 1) / step,
            count = rows * columns * from.colours;
    TRY(array_create(image, LKS_U8, image_shape(rows, columns, from.colours)));
    double *values = zeroed(count, sizeof *values), lo = a->type == LKS_U8 ? 0 : INFINITY,
           hi = a->type == LKS_U8 ? 255 : -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        int64_t pixel = i / from.colours;
        values[i] = (double)array_at(
            a, from.start + (pixel / columns * from.columns + pixel % columns) * step * from.column_step +
                   i % from.colours);
        lo = fmin(lo, values[i]);
        hi = fmax(hi, values[i]);
    }
    for (int64_t i = 0; i < count; i++)
        values[i] = 255 * (values[i] - lo) / (hi - lo);
    dtype_store(LKS_U8, values, count, image->data);
    free(values);
    return success();
}

static char *base64(const unsigned char *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = zeroed((length + 2) / 3 * 4 + 1, 1);
    for (size_t i = 0; i < length; i += 3) {
        unsigned group =
            bytes[i] << 16 | (i + 1 < length ? bytes[i + 1] << 8 : 0) | (i + 2 < length ? bytes[i + 2] : 0);
        for (size_t j = 0; j < 4; j++)
            text[i / 3 * 4 + j] = i + j <= length ? digits[group >> (18 - 6 * j) & 63] : '=';
    }
    return text;
}

static lks_status add_png(const array *output, picture *reply)
{
    plane shown = choose_plane(output);
    if (LESSER(shown.rows, shown.columns) < 16)
        return success();
    array image = {0};
    char *bytes = NULL;
    size_t length = 0;
    FILE *memory = must_have(open_memstream(&bytes, &length));
    lks_status status = draw(output, shown, &image);
    if (!status.code)
        status = png_codec.write(memory, &image);
    fclose(memory);
    if (!status.code)
        reply->png = base64((unsigned char *)bytes, length);
    array_free(&image);
    free(bytes);
    return status;
}

static lks_status answer_picture(const subject *request, picture *reply)
{
    lks_problem p;
    act_as(AS_RUNNER);
    TRY(problem_of(request, true, &p));
    int shown = 0;
    if (has_empty_buffer(&p))
        return success();
    while (!is_written(&p.buffers[shown]))
        shown++;
    if (!&png_codec || p.buffers[shown].shape.rank < 2)
        return success();
    array_set inputs = {0}, outputs = {0};
    variant_buffers *r = zeroed(1, sizeof *r);
    lks_status status = buffers_open(r, &p, p.variant);
    if (!status.code)
        status = make_inputs(&p, PATTERN_SMOOTH, request->seed, &inputs);
    if (!status.code)
        status = buffers_compute(r, &inputs, &outputs);
    if (!status.code)
        status = add_png(&outputs.at[shown], reply);
    reply->caption = text_of("%s from %s, on %s inputs", p.buffers[shown].name, p.variant->name,
                             p.given->count ? "the given" : "generated");
    buffers_close(r);
    free(r);
    array_set_free(&inputs);
    array_set_free(&outputs);
    return status;
}
REQUEST(picture, answer_picture);
