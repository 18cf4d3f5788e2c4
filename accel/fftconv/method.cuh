/* The ways to convolve on CUDA. Each says what it would cost, so that the plan can choose. */
#ifndef ACCEL_FFTCONV_METHOD_CUH
#define ACCEL_FFTCONV_METHOD_CUH

#include "accel/runtime/cuda_status.cuh"
#include "common/fftconv/geometry.h"

#include <memory>

class Convolver
{
  public:
    explicit Convolver(const conv_geometry &geometry) : g(geometry)
    {
    }
    virtual ~Convolver() = default;
    /* By a model of an H100, on which only the ratios matter. Infinite where the method does not apply. */
    virtual double seconds() const = 0;
    virtual lks_status open() = 0;
    /* Makes h's spectrum, if the method uses one. */
    virtual lks_status transform_h(const void *, cudaStream_t) const
    {
        return success();
    }
    /* `h` holds what was last given to transform_h. */
    virtual lks_status convolve(const void *x, const void *h, void *y, cudaStream_t stream) const = 0;

  protected:
    const conv_geometry g;
};

/* Equal batches of at most `most`, or of 1. */
inline int64_t even_batch(int64_t count, int64_t most)
{
    int64_t batches = (count - 1) / GREATER(most, 1) + 1;
    return (count - 1) / batches + 1;
}

/* NULL if memory ran out. */
Convolver *new_direct_convolver(const conv_geometry &g);
Convolver *new_stencil_convolver(const conv_geometry &g);
Convolver *new_rolling_convolver(const conv_geometry &g);
Convolver *new_cufft_convolver(const conv_geometry &g, const conv_tiling &tiling);
Convolver *new_fused_convolver(const conv_geometry &g);
/* Where h's last axis has length 1: the same convolution with the last two axes as one, and a method for `g`
 * made of one for that. */
conv_geometry geometry_of_lines(const conv_geometry &g);
Convolver *new_channels_convolver(const conv_geometry &g, std::unique_ptr<Convolver> of_lines);

#endif
