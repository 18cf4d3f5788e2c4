/* Times the CUDA light-field calls at a microscope's sizes, where the CPU reference is too slow for a sweep.
 * benchmarks/lightfield.sh builds and runs it. Each word of the command line is a row:
 *
 *     large|odd|small|asymmetric,FRAMES,polyphase|tiled[,MEMORY_LIMIT_IN_MB]
 *
 * A row's projection is held to the oracle on a sample, and its deconvolution to the first row of that scene.
 */
#include "common/random.h"
#include "common/status.h"
#include "fixtures/lightfield/synthetic.h"
#include "reference/lightfield/oracle.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { ITERATIONS = 4, MOST_SAMPLES = 9, ORACLE_PIXELS = 256 };

typedef struct {
    char name[16];
    lks_lightfield_options options;
    float *psf, *image, *first_volume;
    int64_t pixels, voxels;
} scene;

typedef struct {
    lks_lightfield_cuda *plan;
    int64_t frames;
    float *images, *volumes, *projections;
} work;

typedef enum { PROJECT, BACKPROJECT, DECONVOLVE } operation;

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

static void require_ok(lks_status status)
{
    require(!status.code, status.message);
}

static void require_cuda(cudaError_t error)
{
    require(error == cudaSuccess, cudaGetErrorString(error));
}

static float *host_floats(int64_t count)
{
    float *memory = malloc(count * sizeof *memory);
    require(memory, "out of memory");
    return memory;
}

static float *device_floats(int64_t count)
{
    void *memory = NULL;
    require_cuda(cudaMalloc(&memory, count * sizeof(float)));
    return memory;
}

static float *download(const float *from, int64_t count)
{
    float *to = host_floats(count);
    require_cuda(cudaMemcpy(to, from, count * sizeof *to, cudaMemcpyDeviceToHost));
    return to;
}

static void free_scene(scene *s)
{
    free(s->psf);
    free(s->image);
    free(s->first_volume);
    *s = (scene){0};
}

static void make_scene(const char *name, scene *s)
{
    static const lks_lightfield_options large = {sizeof large, 1, 25, 1273, 1463, 19, .side = 191},
                                        odd = {sizeof odd, 1, 25, 1301, 1429, 19, .side = 191},
                                        small = {sizeof small, 1, 27, 675, 450, 15, .side = 151};
    free_scene(s);
    snprintf(s->name, sizeof s->name, "%s", name);
    const lks_lightfield_options o = s->options = strcmp(name, "small") == 0 ? small
                                                  : strcmp(name, "odd") == 0 ? odd
                                                                             : large;
    s->pixels = o.height * o.width;
    s->voxels = o.planes * s->pixels;
    s->psf = host_floats(o.planes * o.lenslet * o.lenslet * o.side * o.side);
    s->image = host_floats(s->pixels);
    lf_synthetic_psf(&o, strcmp(name, "asymmetric") != 0, 1, s->psf);
    for (int64_t i = 0; i < s->pixels; i++)
        s->image[i] = (float)(1000 * random_unit(2, i));
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static lks_status call(const work *w, operation which)
{
    if (which == PROJECT)
        return lks_lightfield_cuda_project(w->plan, w->frames, w->volumes, w->projections, NULL);
    if (which == BACKPROJECT)
        return lks_lightfield_cuda_backproject(w->plan, w->frames, w->images, w->volumes, NULL);
    return lks_lightfield_cuda_deconvolve(w->plan, LKS_LIGHTFIELD_ISRA, ITERATIONS, w->frames, w->images,
                                          w->volumes, NULL, NULL);
}

/* From call to completion: the median of the calls that start within half a second. */
static double time_calls(const work *w, operation which)
{
    double seconds[MOST_SAMPLES], total = 0;
    int count = 0;
    while (count < MOST_SAMPLES && total < 0.5) {
        double start = omp_get_wtime();
        require_ok(call(w, which));
        require_cuda(cudaDeviceSynchronize());
        total += seconds[count++] = omp_get_wtime() - start;
    }
    qsort(seconds, count, sizeof *seconds, by_value);
    return seconds[count / 2];
}

/* Of the last frame, as shares of its largest value. */
static void print_errors(scene *s, const work *w)
{
    const lks_lightfield_options *o = &s->options;
    lf_definition d = {o->planes, o->height, o->width, o->lenslet, o->side, s->psf, NULL, 0};
    float *volume = download(w->volumes + (w->frames - 1) * s->voxels, s->voxels);
    float *projection = download(w->projections + (w->frames - 1) * s->pixels, s->pixels);
    const float *first = s->first_volume ? s->first_volume : volume;
    double error = 0, brightest = 0, difference = 0, peak = 0;
    bool finite = true;
#pragma omp parallel for reduction(max : error, brightest)
    for (int i = 0; i < ORACLE_PIXELS; i++) {
        int64_t pixel = (int64_t)(random_bits(3, i) % s->pixels);
        double truth = lf_project_oracle(&d, volume, pixel);
        error = fmax(error, isfinite(projection[pixel]) ? fabs(projection[pixel] - truth) : INFINITY);
        brightest = fmax(brightest, truth);
    }
#pragma omp parallel for reduction(max : difference, peak) reduction(&& : finite)
    for (int64_t i = 0; i < s->voxels; i++) {
        finite = finite && isfinite(volume[i]);
        difference = GREATER(difference, fabsf(volume[i] - first[i]));
        peak = GREATER(peak, first[i]);
    }
    printf(" %9.1e %9.1e  %s\n", error / brightest, difference / peak, lks_lightfield_cuda_summary(w->plan));
    require(finite && error / brightest < lf_deconvolution_bound(&d, 0) &&
                difference / peak < 2 * lf_deconvolution_bound(&d, ITERATIONS),
            "that result is wrong");
    free(projection);
    if (s->first_volume)
        free(volume);
    else
        s->first_volume = volume;
}

static double device_bytes_in_use(void)
{
    size_t available = 0, total = 0;
    require_cuda(cudaMemGetInfo(&available, &total));
    return (double)(total - available);
}

static void run_row(const char *row, scene *s)
{
    char name[16] = "", frames[16] = "", kernel[16] = "", limit[16] = "0";
    require(sscanf(row, "%15[a-z],%15[0-9],%15[a-z],%15[0-9]", name, frames, kernel, limit) >= 3,
            "a row is SCENE,FRAMES,KERNEL[,MEMORY_LIMIT_IN_MB]");
    if (!s->psf || strcmp(name, s->name) != 0)
        make_scene(name, s);
    lks_lightfield_options o = s->options;
    o.frames = strtol(frames, NULL, 10);
    o.memory_limit = strtoul(limit, NULL, 10) * 1000000;
    o.kernel = strcmp(kernel, "tiled") == 0 ? LKS_LIGHTFIELD_KERNEL_TILED : LKS_LIGHTFIELD_KERNEL_POLYPHASE;
    work w = {NULL, o.frames, device_floats(o.frames * s->pixels), device_floats(o.frames * s->voxels),
              device_floats(o.frames * s->pixels)};
    for (int64_t f = 0; f < o.frames; f++)
        require_cuda(cudaMemcpy(w.images + f * s->pixels, s->image, s->pixels * sizeof(float),
                                cudaMemcpyHostToDevice));
    double start = omp_get_wtime();
    require_ok(lks_lightfield_cuda_create(&o, s->psf, NULL, &w.plan));
    double plan = omp_get_wtime() - start;
    /* The first calls load the libraries' kernels, which only cuBLAS picks by the number of frames. */
    int64_t warm = o.kernel == LKS_LIGHTFIELD_KERNEL_TILED ? 1 : o.frames;
    require_ok(lks_lightfield_cuda_deconvolve(w.plan, LKS_LIGHTFIELD_ISRA, 0, warm, w.images, w.volumes, NULL,
                                              NULL));
    require_ok(lks_lightfield_cuda_project(w.plan, warm, w.volumes, w.projections, NULL));
    require_cuda(cudaDeviceSynchronize());
    double back = time_calls(&w, BACKPROJECT), deconvolution = time_calls(&w, DECONVOLVE),
           projection = time_calls(&w, PROJECT);
    printf("%-24s %7.2f %8.2f %11.2f %8.2f %14.1f", row, plan, device_bytes_in_use() / 1e9, projection * 1e3,
           back * 1e3, deconvolution * 1e3);
    print_errors(s, &w);
    lks_lightfield_cuda_destroy(w.plan);
    cudaFree(w.images);
    cudaFree(w.volumes);
    cudaFree(w.projections);
}

int main(int count, char **words)
{
    struct cudaDeviceProp card;
    scene s = {0};
    require_cuda(cudaGetDeviceProperties(&card, 0));
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%-24s  plan s  used GB  project ms  back ms  4 ISRA its ms  vs oracle  vs first\n", card.name);
    for (int i = 1; i < count; i++)
        run_row(words[i], &s);
    free_scene(&s);
    return 0;
}
