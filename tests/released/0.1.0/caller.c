/* A library caller as one was written for this release. It is compiled against the headers beside it.
 * Each options struct ends at an unreadable page, so a library that reads a later release's field crashes. */
#include <lockstep/check.h>
#include <lockstep/fftconv.h>
#include <lockstep/gemm.h>
#include <lockstep/lightfield.h>
#include <lockstep/radio.h>
#include <lockstep/resize.h>
#include <lockstep/tomography.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define OPTIONS(type, ...) fenced(&(type){.size = sizeof(type), __VA_ARGS__}, sizeof(type))

static const void *fenced(const void *options, size_t size)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        abort();
    return memcpy(pages + page - size, options, size);
}

static void must(lks_status status)
{
    if (status.code) {
        puts(status.message);
        exit(1);
    }
}

/* The options are read before the GPU is looked for, so this shows something without one too. */
static void must_unless_absent(lks_status status)
{
    if (status.code != LKS_ERROR_UNAVAILABLE)
        must(status);
}

#define CREATE(family, options, ...)                                                                         \
    lks_##family##_cpu *plan;                                                                                \
    lks_##family##_cuda *on_gpu;                                                                             \
    must(lks_##family##_cpu_create(options, ##__VA_ARGS__, &plan));                                          \
    must_unless_absent(lks_##family##_cuda_create(options, ##__VA_ARGS__, &on_gpu));                         \
    lks_##family##_cuda_destroy(on_gpu)

static void multiply(void)
{
    float a[] = {1, 2}, b[] = {3, 4}, out = 0;
    CREATE(gemm, OPTIONS(lks_gemm_options, .m = 1, .n = 1, .k = 2, .alpha = 1, .type = LKS_F32));
    must(lks_gemm_cpu_run(plan, a, 0, b, 0, NULL, 0, &out, 0));
    lks_gemm_cpu_destroy(plan);
    printf("gemm %g\n", out);
}

static void resize(void)
{
    uint8_t src[] = {10, 30}, dst = 0;
    CREATE(resize, OPTIONS(lks_resize_options, .src_width = 2, .src_height = 1, .width = 1, .height = 1,
                           .channels = 1, .type = LKS_U8));
    must(lks_resize_cpu_run(plan, src, 0, &dst, 0));
    lks_resize_cpu_destroy(plan);
    printf("resize %d\n", dst);
}

static void convolve(void)
{
    double x[] = {1, 2}, h[] = {3, 4}, y[3];
    CREATE(fftconv, OPTIONS(lks_fftconv_options, .x_shape = {2}, .h_shape = {2}, .rank = 1, .type = LKS_F64));
    must(lks_fftconv_cpu_run(plan, x, h, y));
    lks_fftconv_cpu_destroy(plan);
    printf("fftconv %.3f %.3f %.3f\n", y[0], y[1], y[2]);
}

static void project(void)
{
    float slice[] = {1, 2, 3, 4}, sinogram[2];
    CREATE(ct, OPTIONS(lks_ct_options, .batch = 1, .side = 2, .angles = 1, .bins = 2, .center = 0.5));
    must(lks_ct_cpu_run(plan, slice, NULL, sinogram));
    lks_ct_cpu_destroy(plan);
    printf("ct %g\n", sinogram[0] + sinogram[1]);
}

static void correlate(void)
{
    uint8_t voltage = 0x34;
    int32_t visibility[2];
    CREATE(correlate,
           OPTIONS(lks_correlate_options, .samples = 1, .channels = 1, .antennas = 1, .polarisations = 1));
    must(lks_correlate_cpu_run(plan, &voltage, visibility));
    lks_correlate_cpu_destroy(plan);
    printf("correlate %d %d\n", visibility[0], visibility[1]);
}

static void image_the_sky(void)
{
    uint8_t voltage = 0x34;
    double position[3] = {0};
    float image[16];
    const lks_sky_image_options *options =
        OPTIONS(lks_sky_image_options, .samples = 1, .band = 1, .antennas = 1, .polarisations = 1,
                .image_size = 4, .resolution = 1, .f0 = 5e7);
    CREATE(sky_image, options);
    must(lks_sky_image_survey(options, position, NULL, NULL, NULL));
    must(lks_sky_image_cpu_run(plan, &voltage, position, NULL, NULL, image));
    lks_sky_image_cpu_destroy(plan);
    printf("sky-image %g\n", image[5]);
}

static void project_a_light_field(void)
{
    float psf = 2, volume = 3, image = 0;
    CREATE(lightfield,
           OPTIONS(lks_lightfield_options, .frames = 1, .planes = 1, .height = 1, .width = 1, .lenslet = 1,
                   .side = 1),
           &psf, NULL);
    must(lks_lightfield_cpu_project(plan, 1, &volume, &image));
    lks_lightfield_cpu_destroy(plan);
    printf("lightfield %g\n", image);
}

int main(void)
{
    multiply();
    resize();
    convolve();
    project();
    correlate();
    image_the_sky();
    project_a_light_field();
    must(lks_check("gemm/reference", (const char *[]){"m=n=k=3", NULL}, NULL));
    return 0;
}
