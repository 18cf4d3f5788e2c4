/* The ways to convolve on CUDA. Each says what it would cost, so that the plan can choose. */
#ifndef ACCEL_FFTCONV_METHOD_CUH
#define ACCEL_FFTCONV_METHOD_CUH

#include "accel/runtime/cuda_status.cuh"
#include "common/fftconv/geometry.h"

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
    virtual lks_status run(const void *x, const void *h, void *y, cudaStream_t stream) const = 0;

  protected:
    const conv_geometry g;
};

/* NULL if memory ran out. */
Convolver *new_direct_convolver(const conv_geometry &g);
Convolver *new_cufft_convolver(const conv_geometry &g, const conv_tiling &tiling);
Convolver *new_fused_convolver(const conv_geometry &g);

#endif
