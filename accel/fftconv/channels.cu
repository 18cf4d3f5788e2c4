/* An image with interleaved channels, on whose last axis h has length 1. Its rows would be a few elements
 * long, so each line of pixels is taken for one row, and h's taps are spread out with zeros to match. */
#include "accel/fftconv/method.cuh"
#include "accel/runtime/each.cuh"

#include <new>

namespace
{

template <class T>
__global__ void spread(int64_t count, int64_t taps, int64_t channels, const T *h, T *spread_h)
{
    const int64_t width = (taps - 1) * channels + 1;
    EACH_INDEX (i, count)
        spread_h[i] = i % width % channels ? 0 : h[i / width * taps + i % width / channels];
}

class Channels : public Convolver
{
  public:
    Channels(const conv_geometry &geometry, std::unique_ptr<Convolver> of_lines)
        : Convolver(geometry), lines(std::move(of_lines))
    {
    }

    double seconds() const override
    {
        return 3e-6 + lines->seconds(); /* one more launch */
    }

    lks_status open() override
    {
        TRY(spread_h.allocate(count * g.element));
        return lines->open();
    }

    lks_status transform_h(const void *h, cudaStream_t stream) const override
    {
        TRY(g.type == LKS_F32 ? launch<float>(h, stream) : launch<double>(h, stream));
        return lines->transform_h(spread_h.as<void>(), stream);
    }

    lks_status convolve(const void *x, const void *, void *y, cudaStream_t stream) const override
    {
        return lines->convolve(x, spread_h.as<void>(), y, stream);
    }

  private:
    const std::unique_ptr<Convolver> lines;
    const int64_t count = conv_elements(geometry_of_lines(g).h);
    DeviceMemory spread_h;

    template <class T>
    lks_status launch(const void *h, cudaStream_t stream) const
    {
        return launch_each(spread<T>, count, stream, g.h[1], g.x[2], static_cast<const T *>(h),
                           spread_h.as<T>());
    }
};

} // namespace

conv_geometry geometry_of_lines(const conv_geometry &g)
{
    const int64_t channels = g.x[2];
    return {{1, g.x[0], g.x[1] * channels},
            {1, g.h[0], (g.h[1] - 1) * channels + 1},
            {1, g.y[0], g.y[1] * channels},
            {0, g.start[0], g.start[1] * channels},
            g.type,
            g.element,
            g.swapped};
}

Convolver *new_channels_convolver(const conv_geometry &g, std::unique_ptr<Convolver> of_lines)
{
    return new (std::nothrow) Channels(g, std::move(of_lines));
}
