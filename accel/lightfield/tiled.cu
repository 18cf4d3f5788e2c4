/* The tiled method, as fast-light-field has it. A phase's voxels lie N apart, so their spectrum is the small
 * FFT of just those, tiled N x N and multiplied by a ramp ("expand"). Each kernel needs a full-size FFT,
 * unless it is the mirror image of one that has had it ("mirror"). The frames share those, and the products
 * are summed before the inverse FFT. It goes a row of phases at a time, so it keeps no table. */
#include "accel/lightfield/projector.cuh"
#include "accel/lightfield/tiled_kernels.cuh"
#include "accel/runtime/cufft_plan.cuh"
#include "accel/runtime/stage.cuh"

#include <cmath>
#include <new>

namespace
{

class Tiled : public Projector
{
  public:
    lks_status open(const lks_lightfield_options &o, const DevicePsf &given, double limit) override
    {
        psf = &given;
        planes = int(o.planes);
        pixels = o.height * o.width;
        int n = int(o.lenslet), reach = psf->facts.reach;
        auto lenslets = [=](int64_t size) { return (size + LESSER(reach, size - 1) + n - 1) / n; };
        int small_y = int(fft_smooth_size(lenslets(o.height))),
            small_x = int(fft_even_size(lenslets(o.width)));
        g = {n, int(o.height), int(o.width), small_y, small_x, n * small_y, n * small_x, n * small_x / 2 + 1};
        transformed = psf->facts.asymmetric ? n : (n + 1) / 2;
        TRY(plan_transforms());
        return allocate(o, limit);
    }

    lks_status project(int frames, const float *volume, float *image, cudaStream_t stream) override
    {
        CUDA_TRY(cudaMemsetAsync(images.as<void>(), 0, frames * g.spectrum() * sizeof(float2), stream),
                 "clearing a spectrum");
        for (int z = 0; z < planes; z++) {
            {
                Stage stage("phase FFTs");
                TRY(launch_each(split_phases, frames * g.full(), stream, g, volume + z * pixels,
                                planes * pixels, small.as<float2>()));
                TRY(transform_phases(small_forward, frames, stream));
            }
            TRY(each_row(psf->plane(z, false), frames, &Tiled::project_row, stream));
        }
        Stage stage("image FFT");
        for (int f = 0; f < frames; f++) {
            TRY(image_inverse.run(images.as<float2>() + f * g.spectrum(), padded.as<void>(), stream));
            TRY(launch_each(crop_image, pixels, stream, g, padded.as<float>(), image + f * pixels));
        }
        return success();
    }

    lks_status backproject(int frames, const float *image, float *volume, cudaStream_t stream) override
    {
        for (int f = 0; f < frames; f++) {
            Stage stage("image FFT");
            TRY(launch_each(pad_image, g.full(), stream, g, image + f * pixels, padded.as<float>()));
            TRY(image_forward.run(padded.as<void>(), images.as<float2>() + f * g.spectrum(), stream));
        }
        for (int z = 0; z < planes; z++) {
            TRY(each_row(psf->plane(z, true), frames, &Tiled::backproject_row, stream));
            Stage stage("phase FFTs");
            TRY(transform_phases(small_inverse, frames, stream));
            TRY(launch_each(merge_phases, frames * pixels, stream, g, small.as<float2>(), planes * pixels,
                            volume + z * pixels));
        }
        return success();
    }

  private:
    Grids g = {};
    int planes = 0, transformed = 0; /* the phases along an axis whose kernels get an FFT */
    int64_t pixels = 0;
    const DevicePsf *psf = nullptr;
    CufftPlan kernel_forward, image_forward, image_inverse, small_forward, small_inverse;
    CufftPlan *const transforms[5] = {&kernel_forward, &image_forward, &image_inverse, &small_forward,
                                      &small_inverse};
    DeviceMemory work, padded, kernels, small, expanded, images;

    lks_status plan_transforms()
    {
        auto shape = [](fft_kind kind, int rows, int columns, int batch, bool in_place) {
            return fft_shape{kind, LKS_F32, 2, {rows, columns, 0}, batch, in_place, {}, {}};
        };
        TRY(kernel_forward.create(shape(FFT_REAL_FORWARD, g.full_y, g.full_x, transformed, false), false));
        TRY(image_forward.create(shape(FFT_REAL_FORWARD, g.full_y, g.full_x, 1, false), false));
        TRY(image_inverse.create(shape(FFT_REAL_INVERSE, g.full_y, g.full_x, 1, false), false));
        TRY(small_forward.create(shape(FFT_FORWARD, g.small_y, g.small_x, g.n * g.n, true), false));
        return small_inverse.create(shape(FFT_INVERSE, g.small_y, g.small_x, g.n * g.n, true), false);
    }

    lks_status allocate(const lks_lightfield_options &o, double limit)
    {
        size_t work_bytes = 1, spectrum_bytes = g.spectrum() * sizeof(float2),
               small_bytes = g.full() * sizeof(float2);
        for (const CufftPlan *transform : transforms)
            work_bytes = GREATER(work_bytes, transform->work_bytes());
        size_t padded_bytes = transformed * g.full() * sizeof(float);
        size_t kernel_bytes = (psf->facts.asymmetric ? 1 : 2) * g.n * spectrum_bytes;
        double shared = psf->facts.held_bytes + double(work_bytes + padded_bytes + kernel_bytes);
        double each = double(small_bytes + 2 * spectrum_bytes) + lf_iteration_bytes(&o);
        if (shared + each > limit)
            return lf_memory_shortfall(shared + each, limit);
        most_frames = int(fmin(double(LESSER(o.frames, 256)), (limit - shared) / each));
        snprintf(summary.text, sizeof summary.text,
                 "tiled, %s PSF, FFTs of %dx%d, %d frame%s at a time, %.0f MB",
                 psf->facts.asymmetric ? "asymmetric" : "symmetric", g.full_y, g.full_x, most_frames,
                 most_frames > 1 ? "s" : "", ceil((shared + most_frames * each) / 1e6));
        TRY(work.allocate(work_bytes));
        for (const CufftPlan *transform : transforms)
            TRY(transform->set_work_area(work.as<void>()));
        TRY(padded.allocate(padded_bytes));
        TRY(kernels.allocate(kernel_bytes));
        TRY(small.allocate(most_frames * small_bytes));
        TRY(expanded.allocate(most_frames * spectrum_bytes));
        return images.allocate(most_frames * spectrum_bytes);
    }

    lks_status transform_phases(const CufftPlan &transform, int frames, cudaStream_t stream) const
    {
        for (int f = 0; f < frames; f++)
            TRY(transform.run(small.as<float2>() + f * g.full(), small.as<float2>() + f * g.full(), stream));
        return success();
    }

    using RowStep = lks_status (Tiled::*)(int frames, int b, const float2 *spectra, cudaStream_t) const;

    lks_status each_row(const PsfPlane &plane, int frames, RowStep step, cudaStream_t stream) const
    {
        float2 *spectra = kernels.as<float2>();
        for (int b = 0; b < transformed; b++) {
            bool mirrored_row = g.n - 1 - b >= transformed;
            {
                Stage stage("kernel FFTs");
                TRY(launch_each(pad_kernels, transformed * g.full(), stream, g, plane.taps.as<float>(),
                                plane.reach, b, padded.as<float>()));
                TRY(kernel_forward.run(padded.as<void>(), spectra, stream));
            }
            if (transformed < g.n) {
                Stage stage("mirror");
                TRY(launch_each(mirror_spectra, transformed * g.spectrum(), stream, g, mirrored_row,
                                spectra));
            }
            TRY((this->*step)(frames, b, spectra, stream));
            if (mirrored_row)
                TRY((this->*step)(frames, g.n - 1 - b, spectra + g.n * g.spectrum(), stream));
        }
        return success();
    }

    int64_t product_threads() const
    {
        return int64_t(g.full_y) * g.strips() * 32;
    }

    lks_status project_row(int frames, int b, const float2 *spectra, cudaStream_t stream) const
    {
        {
            Stage stage("expand");
            TRY(launch_each(expand_spectra, frames * g.spectrum(), stream, g, b, small.as<float2>(),
                            expanded.as<float2>()));
        }
        Stage stage("products");
        return launch_each(multiply_spectra, product_threads(), stream, g, frames, b, spectra,
                           expanded.as<float2>(), images.as<float2>());
    }

    lks_status backproject_row(int frames, int b, const float2 *spectra, cudaStream_t stream) const
    {
        {
            Stage stage("products");
            TRY(launch_each(correlate_spectra, product_threads(), stream, g, frames, b, spectra,
                            images.as<float2>(), expanded.as<float2>()));
        }
        Stage stage("collapse");
        return launch_each(collapse_spectra, frames * g.full() / g.n, stream, g, b, expanded.as<float2>(),
                           small.as<float2>());
    }
};

} // namespace

Projector *new_tiled_projector()
{
    return new (std::nothrow) Tiled;
}
