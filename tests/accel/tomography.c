#include "tests/support/tomography.h"

#include "common/device.h"

#include <math.h>
#include <pthread.h>

static device_region upload(const void *host, size_t bytes)
{
    device_region region;
    ASSERT_OK(cuda_device()->open());
    ASSERT_OK(cuda_device()->map(bytes, &region));
    if (host)
        cuda_device()->copy(flat_copy(region.base, host, bytes));
    else
        cuda_device()->fill(region.base, 0xFF, bytes);
    return region;
}

static float *download(device_region region, size_t bytes)
{
    float *host = until_the_end(zeroed(bytes, 1));
    cuda_device()->copy(flat_copy(host, region.base, bytes));
    ASSERT_OK(cuda_device()->wait());
    cuda_device()->unmap(region);
    return host;
}

static float *on_gpu(const lks_ct_options *o, const float *in, const double *theta)
{
    size_t bytes = o->batch * ct_output_elements(o) * sizeof(float);
    device_region input = upload(in, o->batch * ct_input_elements(o) * sizeof *in),
                  angles = upload(theta, o->angles * sizeof *theta), output = upload(NULL, bytes);
    lks_ct_cuda *plan = NULL;
    ASSERT_OK(lks_ct_cuda_create(o, &plan));
    ASSERT_OK(lks_ct_cuda_run(plan, (float *)input.base, theta ? (double *)angles.base : NULL,
                              (float *)output.base, cuda_device()->stream()));
    float *out = download(output, bytes);
    lks_ct_cuda_destroy(plan);
    cuda_device()->unmap(input);
    cuda_device()->unmap(angles);
    return out;
}

static void assert_near(const float *a, const float *b, int64_t count, double share)
{
    double peak = 0;
    for (int64_t i = 0; i < count; i++)
        peak = fmax(peak, fabsf(b[i]));
    int64_t at = 0;
    while (at < count && fabsf(a[at] - b[at]) <= share * peak)
        at++;
    cr_assert(peak > 0 && at == count, "they part at %lld of %lld", (long long)at, (long long)count);
}

Test(gpu_tomography, every_kernel_matches_the_oracle)
{
    need_gpu();
    for (lks_ct_operation operation = LKS_CT_PROJECT; operation <= LKS_CT_SART; operation++)
        assert_ct_shapes_match_oracle(on_gpu, operation, LKS_CT_KERNEL_BEST);
    assert_ct_shapes_match_oracle(on_gpu, LKS_CT_SART, LKS_CT_KERNEL_LAUNCHES);
}

Test(gpu_tomography, every_option_matches_the_oracle)
{
    need_gpu();
    for (lks_ct_operation operation = LKS_CT_BACKPROJECT; operation <= LKS_CT_SART; operation++)
        assert_ct_options_match_oracle(on_gpu, operation, LKS_CT_KERNEL_BEST);
    assert_ct_options_match_oracle(on_gpu, LKS_CT_SART, LKS_CT_KERNEL_LAUNCHES);
}

/* Columns that just fit shared memory and that don't, and a stack of several groups. */
Test(gpu_tomography, large_problems_are_conditioned)
{
    need_gpu();
    lks_ct_options problems[] = {ct_options(LKS_CT_FBP, 2, 9, 6144, 40),
                                 ct_options(LKS_CT_FBP, 2, 9, 7001, 40),
                                 ct_options(LKS_CT_SART, 140, 9, 5, 300)};
    for (lks_ct_options *o = problems; o < problems + COUNT_OF(problems); o++) {
        o->rings = 3;
        o->mend_columns = o->shuffle = 1;
        o->weights = LKS_CT_WEIGHTS_GAPS;
        assert_ct_matches_oracle(on_gpu, *o, ct_angles(o->angles, 200, 2));
    }
}

Test(gpu_tomography, has_the_properties_of_the_operator)
{
    need_gpu();
    assert_ct_is_adjoint(on_gpu);
    assert_ct_recovers_phantom(on_gpu);
    assert_ct_options_do_their_work(on_gpu);
    assert_ct_slices_are_independent(on_gpu);
}

/* More than one group, the last of them part full; SART's largest tiles, and a slice too large for them. */
Test(gpu_tomography, large_problems_match_the_cpu)
{
    need_gpu();
    const lks_ct_options problems[] = {
        ct_options(LKS_CT_PROJECT, 33001, 3, 2, 4), ct_options(LKS_CT_BACKPROJECT, 33001, 3, 2, 4),
        ct_options(LKS_CT_DFI, 5, 2048, 50, 2048),  ct_options(LKS_CT_FBP, 1, 9, 70000, 9),
        ct_options(LKS_CT_SART, 1, 2500, 5, 2400),  ct_options(LKS_CT_SART, 1, 2800, 3, 2800)};
    for (const lks_ct_options *o = problems; o < problems + COUNT_OF(problems); o++) {
        const float *in = ct_random(o->batch * ct_input_elements(o), 4);
        assert_near(on_gpu(o, in, NULL), ct_on_cpu(o, in, NULL), o->batch * ct_output_elements(o), 2e-5);
    }
}

/* A batch of DFI's transforms has the rows of different slices side by side. The sides give grids of 4, 5, 6
 * and 7 times a power of two. */
Test(gpu_tomography, dfi_keeps_a_nan_to_its_own_slice)
{
    need_gpu();
    static const int64_t sides[] = {7, 20, 47, 56, 256};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        lks_ct_options o = ct_options(LKS_CT_DFI, 3, sides[i], 30, sides[i]);
        int64_t rays = ct_input_elements(&o), pixels = ct_output_elements(&o);
        float *in = ct_random(o.batch * rays, i);
        const float *clean = on_gpu(&o, in, NULL);
        in[0] = in[2 * rays] = NAN;
        assert_near(on_gpu(&o, in, NULL) + pixels, clean + pixels, pixels, 0);
    }
}

/* At multiples of 90 degrees the two models are one, but for the texture's 8-bit weights. */
Test(gpu_tomography, the_texture_peer_has_the_same_geometry)
{
    need_gpu();
    lks_ct_options o = ct_options(LKS_CT_BACKPROJECT, 2, 37, 4, 45);
    o.center = 20.3;
    const float *in = ct_random(o.batch * o.angles * o.bins, 6);
    const double *theta = ct_angles(o.angles, 360, 0);
    const float *expected = ct_on_cpu(&o, in, theta);
    o.kernel = LKS_CT_KERNEL_TEXTURE;
    assert_near(on_gpu(&o, in, theta), expected, o.batch * o.side * o.side, 1.0 / 128);
}

typedef struct {
    lks_ct_options options;
    device_region in, out;
    lks_status status;
} errand;

static void *run_errand(void *argument)
{
    void *const per_thread_stream = (void *)2; /* cudaStreamPerThread */
    errand *e = argument;
    lks_ct_cuda *plan = NULL;
    e->status = lks_ct_cuda_create(&e->options, &plan);
    for (int call = 0; call < 10 && !e->status.code; call++)
        e->status = lks_ct_cuda_run(plan, (float *)e->in.base, NULL, (float *)e->out.base, per_thread_stream);
    lks_ct_cuda_destroy(plan); /* freeing its memory waits for the work */
    return NULL;
}

Test(gpu_tomography, plans_on_several_threads_give_the_same_bits_as_alone)
{
    need_gpu();
    enum { THREADS = 8 };
    errand errands[THREADS];
    pthread_t threads[THREADS];
    const float *alone[THREADS];
    for (int i = 0; i < THREADS; i++) {
        lks_ct_options o = ct_options(i < 5   ? LKS_CT_SIRT
                                      : i < 7 ? LKS_CT_SART
                                              : LKS_CT_DFI,
                                      1, 100 + 20 * i, 60, 128);
        const float *in = ct_random(o.angles * o.bins, i);
        alone[i] = on_gpu(&o, in, NULL);
        errands[i] = (errand){
            o, upload(in, o.angles * o.bins * sizeof *in), upload(NULL, o.side * o.side * sizeof *in), {0}};
    }
    ASSERT_OK(cuda_device()->wait());
    for (int i = 0; i < THREADS; i++)
        cr_assert(pthread_create(&threads[i], NULL, run_errand, &errands[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ASSERT_OK(errands[i].status);
        int64_t pixels = ct_output_elements(&errands[i].options);
        assert_near(download(errands[i].out, pixels * sizeof(float)), alone[i], pixels, 0);
    }
}
