#include "reference/fft/plan.h"
#include "tests/support/support.h"

#include <complex.h>
#include <math.h>

static bool is_smooth(int64_t n)
{
    for (int factor = 2; factor <= 7; factor++)
        while (n % factor == 0)
            n /= factor;
    return n == 1;
}

Test(fft, smooth_sizes_are_the_least)
{
    for (int64_t least = 1; least < 3000; least++) {
        int64_t any = least, even = least;
        while (!is_smooth(any))
            any++;
        while (!is_smooth(even) || even % 2)
            even++;
        cr_assert_eq(fft_smooth_size(least), any);
        cr_assert_eq(fft_even_size(least), even);
    }
}

Test(fft, interleaved_impulses_become_ramps)
{
    enum { N = 12, BATCH = 3 };
    for (fft_kind kind = FFT_FORWARD; kind <= FFT_INVERSE; kind++) {
        fft_plan *plan;
        fft_shape shape = {kind, LKS_F64, 1, {N}, BATCH, .in = {BATCH, 1}};
        ASSERT_OK(fft_plan_create(shape, 1, &plan));
        double complex in[N][BATCH] = {{0}}, out[BATCH][N];
        for (int b = 0; b < BATCH; b++)
            in[b + 1][b] = 1;
        fft_plan_run(plan, in, out);
        double turn = (kind == FFT_FORWARD ? -2 : 2) * M_PI / N;
        for (int b = 0; b < BATCH; b++)
            for (int k = 0; k < N; k++)
                cr_assert_lt(cabs(out[b][k] - cexp(I * turn * k * (b + 1))), 1e-13);
        fft_plan_destroy(plan);
    }
}

enum { ROWS = 16, COLUMNS = 32, PADDED = COLUMNS + 2 };

static float round_trip_error(int misalignment)
{
    fft_plan *forward, *inverse;
    fft_shape shape = {FFT_REAL_FORWARD, LKS_F32, 2, {ROWS, COLUMNS}, .in_place = true};
    if (fft_plan_create(shape, 1, &forward).code)
        return INFINITY;
    shape.kind = FFT_REAL_INVERSE;
    float worst = INFINITY, room[ROWS * PADDED + 4], *data = room + misalignment;
    if (!fft_plan_create(shape, 1, &inverse).code) {
        for (int i = 0; i < ROWS * PADDED; i++)
            data[i] = sinf(i);
        fft_plan_run(forward, data, data);
        fft_plan_run(inverse, data, data);
        worst = 0;
        for (int i = 0; i < ROWS * PADDED; i++)
            if (i % PADDED < COLUMNS)
                worst = fmaxf(worst, fabsf(data[i] / (ROWS * COLUMNS) - sinf(i)));
    }
    fft_plan_destroy(forward);
    fft_plan_destroy(inverse);
    return worst;
}

Test(fft, threads_plan_at_once_and_run_at_any_alignment)
{
    float worst = 0;
#pragma omp parallel for num_threads(4) reduction(max : worst)
    for (int i = 0; i < 64; i++)
        worst = fmaxf(worst, round_trip_error(i % 4));
    cr_assert_lt(worst, 1e-5);
}
