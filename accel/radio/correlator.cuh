/* The correlator, as `correlate` and the imager launch it. */
#ifndef ACCEL_RADIO_CORRELATOR_CUH
#define ACCEL_RADIO_CORRELATOR_CUH

#include "accel/runtime/cuda_status.cuh"

#include <initializer_list>

__host__ __device__ constexpr int64_t parts_of(int64_t whole, int64_t part)
{
    return (whole + part - 1) / part;
}

/* A unit is one channel of one integration, or image. These are `count` consecutive ones. */
struct Units {
    int64_t first_image;
    int first_channel, channels, count;

    __host__ __device__ int64_t image(int unit) const
    {
        return first_image + (first_channel + unit) / channels;
    }
    __host__ __device__ int channel(int unit) const
    {
        return (first_channel + unit) % channels;
    }
};

struct Correlation {
    const uint8_t *voltages; /* at the first channel wanted */
    int64_t time_pitch;
    int64_t samples, accumulate;
    int inputs;
    Units units;
    int32_t *out; /* a matrix for each unit */
    /* Otherwise a whole row-major matrix. A paired one is stored as paired_index says, and only its 2 x 2
     * blocks on and above the diagonal are certain to be written. */
    bool paired;
};

/* In complex elements. The four products of two dual-polarisation antennas share one 32-byte sector. */
__host__ __device__ inline int64_t paired_index(int inputs, int row, int column)
{
    return ((int64_t)(row / 2) * ((inputs + 1) / 2) + column / 2) * 4 + row % 2 * 2 + column % 2;
}

__host__ __device__ inline int64_t matrix_elements(int inputs, bool paired)
{
    int64_t side = paired ? inputs + inputs % 2 : inputs;
    return side * side;
}

/* correlator_hopper.cu: for a paired output, in tiles of this side, from integrations of up to that length.
 */
constexpr int HOPPER_TILE = 128, HOPPER_MOST_SAMPLES = (1 << 17) - 1;
lks_status prepare_hopper_correlator();
void correlate_on_hopper(const Correlation &work, int multiprocessors, cudaStream_t stream);

class Correlator
{
  public:
    lks_status prepare();
    lks_status run(const Correlation &work, cudaStream_t stream) const;

  private:
    int multiprocessors = 0;
    bool hopper = false;
};

/* Asking about a kernel loads it, which would otherwise block a plan's first run. */
template <class... Kernels>
lks_status load_kernels(Kernels... kernels)
{
    cudaFuncAttributes attributes;
    for (const void *kernel : {reinterpret_cast<const void *>(kernels)...})
        CUDA_TRY(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    return success();
}

#endif
