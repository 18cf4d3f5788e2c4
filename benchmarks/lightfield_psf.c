/* Times the wave-optics PSF of two real microscopes: 25 planes on the GPU, and the deepest of them on the
 * CPU, which the GPU's must match. benchmarks/lightfield_psf.sh builds and runs it. The first call also loads
 * cuBLAS. */
#include "common/lightfield/arguments.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { PLANES = 25 };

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

static void run_row(const char *name, lks_lightfield_optics o, double first, double step)
{
    double depths[PLANES], times[4], error = 0, energy = 0;
    for (int z = 0; z < PLANES; z++)
        depths[z] = first + z * step;
    require_ok(lks_lightfield_psf_reach(&o, depths, &o.reach));
    int64_t side = 2 * o.reach * o.lenslet + 1, taps = lf_plane_taps(o.lenslet, side);
    float *ours = malloc(2 * taps * sizeof *ours), *expected = ours + taps;
    void *device = NULL;
    require(ours && cudaMalloc(&device, PLANES * taps * sizeof *ours) == cudaSuccess, "out of memory");
    for (int call = 0; call < 2; call++) {
        times[call] = omp_get_wtime();
        require_ok(lks_lightfield_cuda_psf(&o, depths, device, NULL));
    }
    times[2] = omp_get_wtime();
    o.planes = 1;
    require_ok(lks_lightfield_cpu_psf(&o, depths, expected));
    times[3] = omp_get_wtime();
    require(cudaMemcpy(ours, device, taps * sizeof *ours, cudaMemcpyDeviceToHost) == cudaSuccess,
            "the copy failed");
#pragma omp parallel for reduction(+ : error, energy)
    for (int64_t i = 0; i < taps; i++) {
        error += pow(ours[i] - expected[i], 2);
        energy += pow(expected[i], 2);
    }
    printf("%-8s %3d %4d %12.3f %12.3f %12.2f %12.1e\n", name, (int)o.lenslet, (int)side, times[1] - times[0],
           times[2] - times[1], times[3] - times[2], sqrt(error / energy));
    require(sqrt(error / energy) < 1e-6, "that result is wrong");
    cudaFree(device);
    free(ours);
}

int main(void)
{
    const lks_lightfield_optics water = {sizeof water, 22.222, 0.5, 125, 3125, 0.52, 1.33, 19, PLANES, 0},
                                dry = {sizeof dry, 40, 0.95, 150, 3000, 0.52, 1, 15, PLANES, 0};
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("           N    S  GPU first s  GPU again s  CPU plane s  relative L2   (%d CPU threads)\n",
           omp_get_max_threads());
    run_row("NA 0.5", water, -60, 5);
    run_row("NA 0.95", dry, -24, 1);
    return 0;
}
