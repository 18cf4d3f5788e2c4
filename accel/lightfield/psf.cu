/* Taking a PSF in: what it is like, and a cropped copy. */
#include "accel/lightfield/projector.cuh"
#include "accel/runtime/each.cuh"

#include <new>

namespace
{

__global__ void survey_plane(int64_t count, const float *plane, int n, int side, lf_survey *survey)
{
    lf_survey own = {};
    EACH_INDEX (i, count) {
        for (int64_t at = i; at < int64_t(n) * n * side * side; at += count) {
            int64_t rest = at;
            int dx = take_axis(rest, side) - side / 2, dy = take_axis(rest, side) - side / 2;
            int b = int(rest) / n, a = int(rest) % n;
            double tap = plane[at],
                   along_y = tap - plane[lf_tap_index(n, side, false, n - 1 - b, a, -dy, dx)],
                   along_x = tap - plane[lf_tap_index(n, side, false, b, n - 1 - a, dy, -dx)];
            if (tap != 0)
                own.reach = max(own.reach, max(abs(dy), abs(dx)));
            own.largest = fmaxf(own.largest, fabsf(plane[at]));
            own.energy += tap * tap;
            own.asymmetry += along_y * along_y + along_x * along_x;
        }
    }
    atomicMax(&survey->reach, own.reach);
    atomicMax(reinterpret_cast<int *>(&survey->largest), __float_as_int(own.largest));
    atomicAdd(&survey->energy, own.energy);
    atomicAdd(&survey->asymmetry, own.asymmetry);
}

__global__ void crop_plane(int64_t count, const float *plane, int n, int side, bool adjoint, int reach,
                           float *taps)
{
    EACH_INDEX (i, count) {
        int64_t rest = i;
        int dx = take_axis(rest, 2 * reach + 1) - reach, dy = take_axis(rest, 2 * reach + 1) - reach;
        taps[i] = plane[lf_tap_index(n, side, adjoint, int(rest) / n, int(rest) % n, dy, dx)];
    }
}

/* Through a buffer of one plane, since the PSF may be on the host. */
class Loader
{
  public:
    lks_status open(const lks_lightfield_options &o)
    {
        n = int(o.lenslet);
        side = int(o.side);
        TRY(findings.allocate(sizeof(lf_survey)));
        return staging.allocate(lf_plane_taps(n, side) * sizeof(float));
    }

    lks_status load(const float *psf, bool adjoint, int z, PsfPlane &plane, lf_psf_facts &facts)
    {
        const char *doing = "reading the PSF";
        cudaStream_t stream = cudaStreamPerThread;
        int64_t taps = lf_plane_taps(n, side);
        lf_survey survey;
        CUDA_TRY(cudaMemcpyAsync(staging.as<float>(), psf + z * taps, taps * sizeof(float), cudaMemcpyDefault,
                                 stream),
                 doing);
        CUDA_TRY(cudaMemsetAsync(findings.as<void>(), 0, sizeof survey, stream), doing);
        TRY(launch_each(survey_plane, LESSER(taps, 1 << 16), stream, staging.as<float>(), n, side,
                        findings.as<lf_survey>()));
        CUDA_TRY(cudaMemcpyAsync(&survey, findings.as<void>(), sizeof survey, cudaMemcpyDeviceToHost, stream),
                 doing);
        CUDA_TRY(cudaStreamSynchronize(stream), doing);
        TRY(lf_check_survey(&survey, adjoint, z));
        int64_t kept = lf_plane_taps(n, 2 * survey.reach + 1);
        plane.reach = survey.reach;
        plane.largest = survey.largest;
        lf_add_survey(&facts, &survey, kept * sizeof(float));
        TRY(plane.taps.allocate(kept * sizeof(float)));
        return launch_each(crop_plane, kept, stream, staging.as<float>(), n, side, adjoint, plane.reach,
                           plane.taps.as<float>());
    }

  private:
    int n = 0, side = 0;
    DeviceMemory staging, findings;
};

} // namespace

lks_status DevicePsf::load(const lks_lightfield_options &o, const float *psf, const float *psf_adjoint)
{
    Loader loader;
    TRY(loader.open(o));
    facts.stored_adjoint = psf_adjoint;
    for (int adjoint = 0; adjoint <= facts.stored_adjoint; adjoint++) {
        planes[adjoint].reset(new (std::nothrow) PsfPlane[o.planes]);
        if (!planes[adjoint])
            return out_of_memory("the PSF");
        for (int z = 0; z < o.planes; z++)
            TRY(loader.load(adjoint ? psf_adjoint : psf, adjoint, z, planes[adjoint][z], facts));
    }
    return cuda_status(cudaStreamSynchronize(cudaStreamPerThread), "reading the PSF");
}
