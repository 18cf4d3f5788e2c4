#include "common/device.h"
#include "common/random.h"
#include "reference/resize/oracle.h"
#include "tests/reference/resize_images.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { UNTOUCHED = 0xA5, MARGIN = 64 };

static const device *open_gpu(void)
{
    need_gpu();
    ASSERT_OK(cuda_device()->open());
    return cuda_device();
}

static void run_on_gpu(const lks_resize_options *o, const char *src, int64_t src_pitch, char *dst,
                       int64_t pitch)
{
    lks_resize_cuda *plan = NULL;
    ASSERT_OK(lks_resize_cuda_create(o, &plan));
    ASSERT_OK(lks_resize_cuda_run(plan, src, src_pitch, dst, pitch, cuda_device()->stream()));
    lks_status status = cuda_device()->wait();
    cr_assert(!status.code, "%s: %s", resize_as_text(o), status.message);
    lks_resize_cuda_destroy(plan);
}

/* Where floats are summed, the GPU contracts to FMA; everything else is the same to the bit. */
static bool rows_agree(const lks_resize_options *o, const void *expected, const void *actual)
{
    int64_t count = o->width * o->channels;
    if (o->type == LKS_U8 || o->method == LKS_RESIZE_NEAREST ||
        (o->type == LKS_U16 && o->method == LKS_RESIZE_AREA))
        return memcmp(expected, actual, count * dtype_of(o->type)->size) == 0;
    float bound = o->type == LKS_U16 ? 1 : (float)resize_error_bound(o, 1);
    for (int64_t i = 0; i < count; i++) {
        float error = o->type == LKS_U16
                          ? (float)(((const uint16_t *)expected)[i] - ((const uint16_t *)actual)[i])
                          : ((const float *)expected)[i] - ((const float *)actual)[i];
        if (!(fabsf(error) <= bound))
            return false;
    }
    return true;
}

/* The source lies against the unmapped addresses before or after its region, in turn. */
static void compare_with_cpu(lks_resize_options o, uint64_t seed, device_region from, device_region to)
{
    const device *gpu = cuda_device();
    array src = resize_noise(&o, seed), expected = resized_on_cpu(&o, &src);
    int64_t size = dtype_of(o.type)->size, src_row = o.src_width * o.channels * size,
            row = o.width * o.channels * size;
    int64_t src_rows = src.shape.extent[0], rows = expected.shape.extent[0];
    bool dense = random_bits(seed, 0) % 3 == 0;
    int64_t src_pitch = src_row + (dense ? 0 : (int64_t)(random_bits(seed, 1) % 19) * size);
    int64_t pitch = row + (dense ? 0 : (int64_t)(random_bits(seed, 2) % 19) * size);
    int64_t offset = MARGIN + (dense ? 0 : (int64_t)(random_bits(seed, 3) % 16) * size),
            bytes = offset + rows * pitch + MARGIN;
    char *source =
        from.base + (random_bits(seed, 4) % 2 ? 0 : from.bytes - (src_rows - 1) * src_pitch - src_row);
    unsigned char *back = zeroed(bytes, 1);
    gpu->copy((device_copy){source, src.data, src_row, src_rows, src_pitch, src_row});
    for (o.kernel = LKS_RESIZE_KERNEL_BEST; o.kernel <= LKS_RESIZE_KERNEL_NAIVE; o.kernel++) {
        gpu->fill(to.base, UNTOUCHED, bytes);
        run_on_gpu(&o, source, src_pitch, to.base + offset, pitch);
        gpu->copy(flat_copy(back, to.base, bytes));
        ASSERT_OK(gpu->wait());
        for (int64_t y = 0; y < rows; y++) {
            if (o.alpha)
                memcpy((char *)expected.data + y * row, back + offset + y * pitch, row);
            else if (!rows_agree(&o, (char *)expected.data + y * row, back + offset + y * pitch))
                cr_assert_fail("%s: row %ld differs", resize_as_text(&o), (long)y);
            memset(back + offset + y * pitch, UNTOUCHED, row);
        }
        if (o.alpha) /* a quotient of floats may differ from the CPU's by more than any fixed amount */
            resize_assert_near_oracle(&o, &src, &expected);
        cr_assert(back[0] == UNTOUCHED && memcmp(back, back + 1, bytes - 1) == 0, "%s wrote outside its rows",
                  resize_as_text(&o));
    }
    free(back);
    array_free(&src);
    array_free(&expected);
}

Test(gpu_resize, agrees_with_the_cpu_at_any_size_pitch_and_offset)
{
    static const resize_sizes chosen[] = {{1, 1, 1, 1},       {500, 48, 480, 50}, {10, 10, 1920, 10},
                                          {48, 27, 512, 300}, {640, 97, 150, 22}, {300, 300, 3, 2},
                                          {64, 64, 32, 32},   {903, 99, 301, 33}, {410, 50, 300, 37}};
    const device *gpu = open_gpu();
    device_region from, to;
    ASSERT_OK(gpu->map(64 << 20, &from));
    ASSERT_OK(gpu->map(64 << 20, &to));
    for (size_t trial = 0; trial < (COUNT_OF(chosen) + 7) * RESIZE_KINDS; trial++) {
        int64_t side[4];
        for (int i = 0; i < 4; i++)
            side[i] = (int64_t)pow(400, random_unit(trial, 10 + i));
        size_t n = trial / RESIZE_KINDS;
        resize_sizes sizes =
            n < COUNT_OF(chosen) ? chosen[n] : (resize_sizes){side[0], side[1], side[2], side[3]};
        lks_resize_options o = resize_kind((int)(trial % RESIZE_KINDS), sizes);
        o.batch = (int64_t)(random_bits(trial, 20) % 4);
        o.alpha = (lks_resize_alpha)(n >= COUNT_OF(chosen) + 5);
        compare_with_cpu(o, trial, from, to);
    }
    /* Only a large image gets the highest tiles; and these have more rows of blocks than a grid holds. */
    for (int kind = 0; kind < 12; kind++)
        compare_with_cpu(resize_kind(kind, (resize_sizes){300, 200, 4096 / (1 << kind / 4), 4300}), kind,
                         from, to);
    compare_with_cpu(resize_kind(0, (resize_sizes){2, 9, 1, 4200000}), 2, from, to);
    compare_with_cpu(resize_kind(0, (resize_sizes){1, 3300000, 1, 1100000}), 2, from, to);
    for (int kind = 0; kind < 4; kind++) {
        lks_resize_options o = resize_kind(kind, (resize_sizes){5, 7, 2, 1 + kind});
        o.batch = 70001;
        compare_with_cpu(o, kind, from, to);
    }
    gpu->unmap(from);
    gpu->unmap(to);
}

/* Nearest enlarges by a whole factor, so the oracle needs only the small image; and any method shrinks that
 * back to where it began. */
Test(gpu_resize, more_than_2_to_the_32_elements)
{
    const device *gpu = open_gpu();
    const int64_t side = 66000, small = 132;
    device_region little, large;
    if (gpu->memory_free() < (size_t)5 << 30)
        cr_skip_test("it needs 5 GB of GPU memory");
    ASSERT_OK(gpu->map(2 * small * small, &little));
    ASSERT_OK(gpu->map(side * side, &large));
    lks_resize_options o = resize_kind(0, (resize_sizes){small, small, side, side});
    array src = resize_noise(&o, 1);
    uint8_t *back = until_the_end(zeroed(side, 1));
    gpu->copy(flat_copy(little.base, src.data, small * small));
    for (int trial = 0; trial < 8; trial++) {
        o.method = (lks_resize_method)((trial + 2) % 4); /* ending on nearest */
        o.kernel = (lks_resize_kernel)(trial / 4);
        gpu->fill(large.base, UNTOUCHED, side * side);
        run_on_gpu(&o, little.base, 0, large.base, 0);
        for (int64_t y = side - 1; y > 0; y -= y > 64000 ? 923 : 40000) {
            gpu->copy(flat_copy(back, large.base + y * side, side));
            ASSERT_OK(gpu->wait());
            double worst = 0;
            for (int64_t x = 0; x < side; x += 13)
                worst = fmax(worst, fabs(back[x] - resize_oracle(&o, src.data, y, x, 0)));
            cr_assert(worst <= resize_error_bound(&o, 255), "%s: row %ld is off by %g", resize_as_text(&o),
                      (long)y, worst);
        }
    }
    for (int trial = 0; trial < 8; trial++) {
        o = resize_kind(trial % 4, (resize_sizes){side, side, small, small});
        o.kernel = (lks_resize_kernel)(trial / 4);
        gpu->fill(little.base, UNTOUCHED, small * small);
        run_on_gpu(&o, large.base, 0, little.base, 0);
        gpu->copy(flat_copy(back, little.base, small * small));
        ASSERT_OK(gpu->wait());
        cr_assert(memcmp(back, src.data, small * small) == 0, "%s", resize_as_text(&o));
    }
    array_free(&src);
    gpu->unmap(little);
    gpu->unmap(large);
}
