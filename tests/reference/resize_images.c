#include "tests/reference/resize_images.h"

#include "common/random.h"
#include "reference/resize/oracle.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

lks_resize_options resize_kind(int kind, resize_sizes sizes)
{
    static const lks_type types[] = {LKS_U8, LKS_U16, LKS_F32};
    return (lks_resize_options){sizeof(lks_resize_options),
                                sizes.src_width,
                                sizes.src_height,
                                sizes.width,
                                sizes.height,
                                .channels = 1 + kind / 12,
                                .type = types[kind / 4 % 3],
                                .method = (lks_resize_method)(kind % 4)};
}

array resize_noise(const lks_resize_options *o, uint64_t seed)
{
    array a;
    ASSERT_OK(
        array_create(&a, o->type, LKS_SHAPE(resize_batch(o) * o->src_height, o->src_width, o->channels)));
    for (int64_t i = 0, count = array_scalars(&a); i < count; i++)
        if (o->type == LKS_F32)
            ((float *)a.data)[i] = (float)(2 * random_unit(seed, i) - 1);
        else if (o->type == LKS_U16)
            ((uint16_t *)a.data)[i] = (uint16_t)random_bits(seed, i);
        else
            ((uint8_t *)a.data)[i] = (uint8_t)random_bits(seed, i);
    return a;
}

array resized_on_cpu(const lks_resize_options *o, const array *src)
{
    array dst;
    lks_resize_cpu *plan = NULL;
    ASSERT_OK(array_create(&dst, o->type, LKS_SHAPE(resize_batch(o) * o->height, o->width, o->channels)));
    ASSERT_OK(lks_resize_cpu_create(o, &plan));
    ASSERT_OK(lks_resize_cpu_run(plan, src->data, 0, dst.data, 0));
    lks_resize_cpu_destroy(plan);
    return dst;
}

void resize_assert_near_oracle(const lks_resize_options *o, const array *src, const array *dst)
{
    double *bound = zeroed(array_scalars(dst), sizeof *bound);
    resize_error_bounds(o, src->data, bound);
    for (int64_t i = 0, count = array_scalars(dst); i < count; i++) {
        int64_t pixel = i / o->channels;
        double exact =
            resize_oracle(o, src->data, pixel / o->width, pixel % o->width, (int)(i % o->channels));
        if (!(fabs((double)array_at(dst, i) - exact) <= bound[i]))
            cr_assert_fail("%s: element %ld is %Lg, not %g", resize_as_text(o), (long)i, array_at(dst, i),
                           exact);
    }
    free(bound);
}

const char *resize_as_text(const lks_resize_options *o)
{
    return until_the_end(text_of("%" PRId64 "x%" PRId64 " to %" PRId64 "x%" PRId64
                                 ", %d of %s, method %d, kernel %d, batch %" PRId64 ", alpha %d",
                                 o->src_width, o->src_height, o->width, o->height, o->channels,
                                 dtype_of(o->type)->name, o->method, o->kernel, o->batch, o->alpha));
}
