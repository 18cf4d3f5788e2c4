#include "common/random.h"
#include "reference/resize/oracle.h"
#include "tests/reference/resize_images.h"

#include <math.h>
#include <omp.h>
#include <string.h>

/* The sums are of cv2.resize(..., INTER_LINEAR_EXACT) in OpenCV 5.1, on the same noise. */
Test(resize_cpu, bilinear_u8_is_opencv_bit_for_bit)
{
    static const struct {
        resize_sizes sizes;
        int channels;
        uint64_t sum;
    } known[] = {{{500, 500, 480, 480}, 1, 894718817318},
                 {{480, 480, 500, 500}, 1, 1003566024209},
                 {{1280, 960, 300, 225}, 3, 824263127025},
                 {{800, 534, 224, 224}, 3, 570601385585},
                 {{10, 10, 1920, 10}, 4, 284653030138},
                 {{64, 48, 32, 24}, 2, 150377141},
                 {{1, 1, 5, 3}, 1, 23160},
                 {{333, 77, 1001, 301}, 3, 3729853226528}};
    for (size_t k = 0; k < COUNT_OF(known); k++) {
        lks_resize_options o = resize_kind(0, known[k].sizes);
        o.channels = known[k].channels;
        array src = resize_noise(&o, 1), dst = resized_on_cpu(&o, &src);
        uint64_t sum = 0;
        for (int64_t i = 0, count = array_scalars(&dst); i < count; i++)
            sum += ((const uint8_t *)dst.data)[i] * (uint64_t)(i % 65521 + 1);
        cr_assert(sum == known[k].sum, "%s", resize_as_text(&o));
        array_free(&src);
        array_free(&dst);
    }
}

Test(resize_cpu, the_oracle_and_the_reference_give_opencvs_floats)
{
    float pixels[] = {10, 200, 30, 250, 0, 90};
    static const double known[4][12] = {
        [LKS_RESIZE_BILINEAR] = {10, 128.75, 136.25, 30, 130, 111.25, 85, 60, 250, 93.75, 33.75, 90},
        [LKS_RESIZE_NEAREST] = {10, 200, 200, 30, 250, 0, 0, 90, 250, 0, 0, 90},
        [LKS_RESIZE_CUBIC] = {-27.2125, 156.2872, 173.0386, 10.9695, 132.1533, 115.2051, 82.29, 57.1289,
                              291.5192, 74.123, -8.4585, 103.2883},
        [LKS_RESIZE_AREA] = {120, 73.3333}};
    for (int method = 0; method < 4; method++) {
        lks_resize_options o = resize_kind(method, method == LKS_RESIZE_AREA ? (resize_sizes){3, 2, 2, 1}
                                                                             : (resize_sizes){3, 2, 4, 3});
        o.type = LKS_F32;
        array dst = resized_on_cpu(&o, &(array){.data = pixels});
        for (int i = 0; i < o.width * o.height; i++) {
            cr_assert_float_eq(array_at(&dst, i), known[method][i], 2e-4, "%s", resize_as_text(&o));
            cr_assert_float_eq(resize_oracle(&o, pixels, i / o.width, i % o.width, 0), known[method][i],
                               2e-4);
        }
        array_free(&dst);
    }
}

static resize_sizes random_sizes(uint64_t seed)
{
    int64_t side[4];
    for (int i = 0; i < 4; i++)
        side[i] = (int64_t)pow(150, random_unit(seed, i));
    return (resize_sizes){side[0], side[1], side[2], side[3]};
}

Test(resize_cpu, every_kind_agrees_with_the_oracle)
{
    for (int trial = 0; trial < 12 * RESIZE_KINDS; trial++) {
        lks_resize_options o = resize_kind(trial % RESIZE_KINDS, random_sizes(trial));
        o.batch = trial / RESIZE_KINDS % 3;
        o.alpha = (lks_resize_alpha)(trial / RESIZE_KINDS % 4 == 1);
        array src = resize_noise(&o, trial), dst = resized_on_cpu(&o, &src);
        resize_assert_near_oracle(&o, &src, &dst);
        array_free(&src);
        array_free(&dst);
    }
}

Test(resize_cpu, a_batch_is_its_images_one_by_one_on_any_number_of_threads)
{
    for (int kind = 0; kind < RESIZE_KINDS; kind += 5) {
        lks_resize_options o = resize_kind(kind, (resize_sizes){40, 31, 150, 53}), one = o;
        o.batch = 7;
        omp_set_num_threads(2 + kind % 3);
        array src = resize_noise(&o, kind), dst = resized_on_cpu(&o, &src);
        for (int i = 0; i < o.batch; i++) {
            array image =
                resized_on_cpu(&one, &(array){.data = (char *)src.data + i * array_bytes(&src) / o.batch});
            cr_assert(!memcmp(image.data, (char *)dst.data + i * array_bytes(&image), array_bytes(&image)),
                      "%s", resize_as_text(&o));
            array_free(&image);
        }
        array_free(&src);
        array_free(&dst);
    }
}

Test(resize_cpu, premultiplied_alpha_keeps_the_one_visible_colour_however_faint)
{
    const uint8_t colour[] = {201, 7, 99};
    for (int method = 0; method < 4; method++) {
        lks_resize_options o = resize_kind(method, (resize_sizes){23, 17, 40, 9});
        o.channels = 4;
        o.alpha = LKS_RESIZE_ALPHA_PREMULTIPLY;
        array src = resize_noise(&o, method);
        for (uint8_t *pixel = src.data; pixel < (uint8_t *)src.data + array_bytes(&src); pixel += 4)
            if ((pixel[3] %= 4))
                memcpy(pixel, colour, sizeof colour);
        array dst = resized_on_cpu(&o, &src);
        int visible = 0;
        for (const uint8_t *pixel = dst.data; pixel < (uint8_t *)dst.data + array_bytes(&dst); pixel += 4)
            if (pixel[3]) {
                cr_assert(!memcmp(pixel, colour, sizeof colour), "%s", resize_as_text(&o));
                visible++;
            }
        cr_assert(visible > 200);
        array_free(&src);
        array_free(&dst);
    }
}

Test(resize_cpu, the_same_size_changes_nothing_and_white_stays_white)
{
    for (int kind = 0; kind < RESIZE_KINDS; kind++) {
        lks_resize_options o = resize_kind(kind, (resize_sizes){37, 21, 37, 21});
        array src = resize_noise(&o, kind), same = resized_on_cpu(&o, &src);
        cr_assert(arrays_identical(&src, &same), "%s", resize_as_text(&o));
        o.width = 90;
        o.height = 8;
        memset(src.data, 255, array_bytes(&src));
        array white = resized_on_cpu(&o, &src);
        for (int64_t i = 0; o.type != LKS_F32 && i < array_scalars(&white); i++)
            cr_assert(array_at(&white, i) == dtype_of(o.type)->highest, "%s", resize_as_text(&o));
        array_free(&src);
        array_free(&same);
        array_free(&white);
    }
}

Test(resize_cpu, area_keeps_the_mean)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        lks_resize_options o = resize_kind(LKS_RESIZE_AREA, random_sizes(seed));
        o.type = LKS_F32;
        array images[2] = {resize_noise(&o, seed)};
        images[1] = resized_on_cpu(&o, &images[0]);
        long double means[2] = {0};
        for (int k = 0; k < 2; k++) {
            for (int64_t i = 0, count = array_scalars(&images[k]); i < count; i++)
                means[k] += array_at(&images[k], i) / count;
            array_free(&images[k]);
        }
        cr_assert_float_eq(means[0], means[1], 1e-7, "%s", resize_as_text(&o));
    }
}

Test(resize_cpu, neither_pitch_nor_threads_change_a_pixel_and_padding_is_left_alone)
{
    for (int kind = 0; kind < RESIZE_KINDS; kind++) {
        lks_resize_options o = resize_kind(kind, (resize_sizes){131, 97, 301, 211});
        omp_set_num_threads(1);
        array src = resize_noise(&o, kind), dense = resized_on_cpu(&o, &src);
        int64_t size = dtype_of(o.type)->size, src_row = o.src_width * o.channels * size,
                row = o.width * o.channels * size;
        int64_t src_pitch = src_row + 3 * size, pitch = row + size;
        char *from = until_the_end(zeroed(o.src_height, src_pitch)),
             *to = until_the_end(zeroed(o.height, pitch));
        for (int64_t y = 0; y < o.src_height; y++)
            memcpy(from + y * src_pitch + size, (char *)src.data + y * src_row, src_row);
        lks_resize_cpu *plan = NULL;
        omp_set_num_threads(3);
        ASSERT_OK(lks_resize_cpu_create(&o, &plan));
        ASSERT_OK(lks_resize_cpu_run(plan, from + size, src_pitch, to + size, pitch));
        bool right = true;
        for (int64_t y = 0; y < o.height; y++)
            right = right && memcmp(to + y * pitch + size, (char *)dense.data + y * row, row) == 0 &&
                    memcmp(to + y * pitch, &(float){0}, size) == 0;
        cr_assert(right, "%s", resize_as_text(&o));
        lks_resize_cpu_destroy(plan);
        array_free(&src);
        array_free(&dense);
    }
}

#define ASSERT_OPTION_REFUSED(field, value, words)                                                           \
    do {                                                                                                     \
        lks_resize_options o = resize_kind(0, (resize_sizes){4, 4, 8, 8});                                   \
        lks_resize_cpu *cpu = NULL;                                                                          \
        lks_resize_cuda *cuda = NULL;                                                                        \
        o.field = value;                                                                                     \
        ASSERT_FAILS(lks_resize_cpu_create(&o, &cpu), LKS_ERROR_ARGUMENT, words);                            \
        cr_assert(lks_resize_cuda_create(&o, &cuda).code && !cpu && !cuda);                                  \
    } while (0)

Test(resize_cpu, bad_options_are_named)
{
    ASSERT_OPTION_REFUSED(size, 0, "options.size");
    ASSERT_OPTION_REFUSED(width, 0, "width is 0");
    ASSERT_OPTION_REFUSED(src_height, -3, "src_height is -3");
    ASSERT_OPTION_REFUSED(height, INT64_MAX, "height is 9223372036854775807");
    ASSERT_OPTION_REFUSED(channels, 5, "channels is 5");
    ASSERT_OPTION_REFUSED(type, LKS_F64, "type must be");
    ASSERT_OPTION_REFUSED(method, 4, "method 4");
    ASSERT_OPTION_REFUSED(kernel, 2, "kernel 2");
    ASSERT_OPTION_REFUSED(batch, -1, "batch is -1");
    ASSERT_OPTION_REFUSED(alpha, 2, "alpha 2");
}

Test(resize_cpu, bad_images_are_named)
{
    lks_resize_options o = resize_kind(0, (resize_sizes){4, 4, 8, 8});
    uint16_t src[17] = {0}, dst[64];
    lks_resize_cpu *plan = NULL;
    o.type = LKS_U16;
    ASSERT_FAILS(lks_resize_cpu_create(NULL, &plan), LKS_ERROR_ARGUMENT, "options is NULL");
    ASSERT_FAILS(lks_resize_cpu_create(&o, NULL), LKS_ERROR_ARGUMENT, "plan is NULL");
    ASSERT_FAILS(lks_resize_cpu_run(NULL, src, 0, dst, 0), LKS_ERROR_ARGUMENT, "plan is NULL");
    ASSERT_OK(lks_resize_cpu_create(&o, &plan));
    ASSERT_FAILS(lks_resize_cpu_run(plan, NULL, 0, dst, 0), LKS_ERROR_ARGUMENT, "src is NULL");
    ASSERT_FAILS(lks_resize_cpu_run(plan, (char *)src + 1, 0, dst, 0), LKS_ERROR_ARGUMENT, "not aligned");
    ASSERT_FAILS(lks_resize_cpu_run(plan, src, 6, dst, 0), LKS_ERROR_ARGUMENT, "src_pitch is 6");
    ASSERT_FAILS(lks_resize_cpu_run(plan, src, 0, dst, 17), LKS_ERROR_ARGUMENT, "dst_pitch is 17");
    ASSERT_FAILS(lks_resize_cpu_run(plan, dst, 0, dst, 0), LKS_ERROR_ARGUMENT, "the same image");
    lks_resize_cpu_destroy(plan);
    lks_resize_cpu_destroy(NULL);
}
