/* Conditioning on the GPU, a group of sinograms at a time. */
#ifndef ACCEL_TOMOGRAPHY_CONDITIONER_CUH
#define ACCEL_TOMOGRAPHY_CONDITIONER_CUH

#include "accel/tomography/method.cuh"

class Conditioner
{
  public:
    static size_t bytes_a_slice(const lks_ct_options &options);
    lks_status create(const lks_ct_options &with_real_detector, int group);
    /* Once for each set of angles. */
    void weigh(const double *theta, cudaStream_t stream) const;
    /* Returns the conditioned sinograms, which last until the next call. */
    const float *run(const float *sinograms, int slices, cudaStream_t stream) const;

    /* The projection that the method takes at each step, or null before `create`. */
    const int32_t *steps() const
    {
        return order.as<int32_t>();
    }

  private:
    lks_ct_options options = {};
    DeviceMemory order, reduced, angle_weights, bin_weights, keys, sorted, ringless, roughness, bad, wide;
};

/* As a view takes it: an even half turn without `theta`, and 0 in place of what is not finite. */
__device__ inline double degrees_of(const double *theta, int angle, int angles)
{
    double degrees = theta ? theta[angle] : 180.0 * angle / angles;
    return isfinite(degrees) ? degrees : 0;
}

#endif
