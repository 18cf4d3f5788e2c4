/* Convolution through cuFFT, of the whole arrays or of a batch of tiles at a time. It takes any rank and
 * type. */
#include "accel/fftconv/method.cuh"
#include "accel/fftconv/tiles.cuh"
#include "accel/runtime/cufft_plan.cuh"
#include "accel/runtime/stage.cuh"

#include <new>

namespace
{

const int piece = 512; /* of a row, for one warp */

/* Fills the tiles from `first_tile` on, or empties them. */
template <class T, bool output>
__global__ void move_rows(int64_t count, TiledArray array, int64_t first_tile, const T *__restrict__ from,
                          T *__restrict__ to)
{
    const conv_cut *cut = array.tiling.axis;
    int64_t length = cut[2].length, pieces = (length + piece - 1) / piece;
    EACH_INDEX (i, count) {
        int64_t row = i / 32 / pieces, first = i / 32 % pieces * piece + i % 32, slice = row / cut[1].length;
        Span span =
            array.row(first_tile + slice / cut[0].length, slice % cut[0].length, row % cut[1].length, output);
        T values[piece / 32];
#pragma unroll
        for (int k = 0; k < piece / 32; k++) {
            int64_t at = first + 32 * k;
            values[k] =
                at >= span.begin && at < span.end ? from[(output ? row * length : span.offset) + at] : 0;
        }
#pragma unroll
        for (int k = 0; k < piece / 32; k++) {
            int64_t at = first + 32 * k;
            if (output ? at >= span.begin && at < span.end : at < length)
                to[(output ? span.offset : row * length) + at] = values[k];
        }
    }
}

/* Scaling h's spectrum first keeps the product from overflowing before the result does. */
template <class Complex, class T>
__global__ void multiply(int64_t count, int64_t frequencies, const Complex *h, T scale, Complex *spectra)
{
    EACH_INDEX (i, count) {
        Complex a = spectra[i], b = h[i % frequencies];
        b = {b.x * scale, b.y * scale};
        spectra[i] = {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
    }
}

class Spectral : public Convolver
{
  public:
    Spectral(const conv_geometry &geometry, const conv_tiling &cuts) : Convolver(geometry), tiling(cuts)
    {
    }

    /* A rough length costs cuFFT more passes. */
    double seconds() const override
    {
        double each = points & (points - 1) ? 9e-12 : 6e-12;
        return 35e-6 + each * g.element * double(points) * (double(tiles) + 0.4);
    }

    lks_status open() override
    {
        CufftPlan *const transforms[] = {&h_forward, &forward, &inverse};
        size_t work_bytes = 1;
        TRY(h_forward.create(conv_fft_shape(&g, &tiling, FFT_REAL_FORWARD, 1), false));
        TRY(forward.create(conv_fft_shape(&g, &tiling, FFT_REAL_FORWARD, batch), false));
        TRY(inverse.create(conv_fft_shape(&g, &tiling, FFT_REAL_INVERSE, batch), false));
        for (const CufftPlan *transform : transforms)
            work_bytes = GREATER(work_bytes, transform->work_bytes());
        TRY(work.allocate(work_bytes));
        for (const CufftPlan *transform : transforms)
            TRY(transform->set_work_area(work.as<void>()));
        TRY(values.allocate(batch * points * g.element));
        TRY(spectra.allocate(batch * frequencies * 2 * g.element));
        return h_spectrum.allocate(frequencies * 2 * g.element);
    }

    lks_status transform_h(const void *h, cudaStream_t stream) const override
    {
        const TiledArray array = {conv_tiling_of_h(&tiling), g.h};
        TRY(g.type == LKS_F32 ? (move<float, false>(array, 0, 1, h, values.as<void>(), stream))
                              : (move<double, false>(array, 0, 1, h, values.as<void>(), stream)));
        return transform("FFT of h", h_forward, values, h_spectrum, stream);
    }

    lks_status convolve(const void *x, const void *, void *y, cudaStream_t stream) const override
    {
        return g.type == LKS_F32 ? convolve_tiles<float, float2>(x, y, stream)
                                 : convolve_tiles<double, double2>(x, y, stream);
    }

  private:
    const conv_tiling tiling;
    const int64_t tiles = conv_tiles(&tiling), points = conv_points(&tiling),
                  frequencies = conv_frequencies(&tiling);
    const int64_t batch = even_batch(tiles, (int64_t(256) << 20) / g.element / points);
    CufftPlan h_forward, forward, inverse;
    DeviceMemory work, values, spectra, h_spectrum;

    template <class T, bool output>
    lks_status move(const TiledArray &array, int64_t first, int64_t count, const void *from, void *to,
                    cudaStream_t stream) const
    {
        Stage stage(output ? "crop" : "pad");
        int64_t length = tiling.axis[2].length,
                warps = count * (points / length) * ((length + piece - 1) / piece);
        return launch_each(move_rows<T, output>, 32 * warps, stream, array, first,
                           static_cast<const T *>(from), static_cast<T *>(to));
    }

    static lks_status transform(const char *name, const CufftPlan &plan, const DeviceMemory &from,
                                const DeviceMemory &to, cudaStream_t stream)
    {
        Stage stage(name);
        return plan.run(from.as<void>(), to.as<void>(), stream);
    }

    template <class T, class Complex>
    lks_status convolve_tiles(const void *x, void *y, cudaStream_t stream) const
    {
        for (int64_t first = 0; first < tiles; first += batch) {
            TRY((move<T, false>({tiling, g.x}, first, batch, x, values.as<void>(), stream)));
            TRY(transform("FFT", forward, values, spectra, stream));
            {
                Stage stage("product");
                TRY(launch_each(multiply<Complex, T>, batch * frequencies, stream, frequencies,
                                h_spectrum.as<Complex>(), T(1 / double(points)), spectra.as<Complex>()));
            }
            TRY(transform("inverse FFT", inverse, spectra, values, stream));
            TRY((move<T, true>({tiling, g.y}, first, batch, values.as<void>(), y, stream)));
        }
        return success();
    }
};

} // namespace

Convolver *new_cufft_convolver(const conv_geometry &g, const conv_tiling &tiling)
{
    return new (std::nothrow) Spectral(g, tiling);
}
