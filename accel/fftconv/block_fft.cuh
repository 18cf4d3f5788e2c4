/* An FFT of R^2 complex floats inside a kernel, by R threads. Thread t holds element t + R j in register j,
 * before and after. It is an FFT of R in registers, twiddles, a transposition through shared memory, and
 * another of R. */
#ifndef ACCEL_FFTCONV_BLOCK_FFT_CUH
#define ACCEL_FFTCONV_BLOCK_FFT_CUH

#include "accel/runtime/register_fft.cuh"

namespace
{

/* A block does `count` transforms. The threads of one are neighbours, or, where the transforms are
 * interleaved in memory, lie `count` apart. */
template <int R, int count, bool interleaved>
struct BlockFft {
    static constexpr int threads = R * count;
    static constexpr int spacing = interleaved ? count : 1;
    static constexpr int pitch = threads + spacing; /* so that no two lanes read one bank */
    static_assert(threads % 32 == 0);

    const int t = int(interleaved ? threadIdx.x / count : threadIdx.x % R);
    const int which = int(interleaved ? threadIdx.x % count : threadIdx.x / R);

    /* Every thread of the block calls it together. `twiddles` is from fill_twiddles. */
    __device__ __forceinline__ void operator()(float2 (&v)[R], const float2 *twiddles) const
    {
        fft_in_registers(v);
#pragma unroll
        for (int k = 1; k < R; k++)
            v[k] = cuCmulf(v[k], __ldg(twiddles + t + k * R));
        /* Where shared memory is short, real and imaginary parts take turns. */
        if constexpr (R * pitch * sizeof(float2) <= 48 << 10) {
            transpose<float2>([&](int j) -> float2 & { return v[j]; });
        } else {
            transpose<float>([&](int j) -> float & { return v[j].x; });
            transpose<float>([&](int j) -> float & { return v[j].y; });
        }
        fft_in_registers(v);
    }

  private:
    template <class T>
    __device__ static T *shared_memory()
    {
        __shared__ T values[R * pitch];
        return values;
    }

    template <class T, class Element>
    __device__ __forceinline__ void transpose(Element element) const
    {
        T *shared = shared_memory<T>();
#pragma unroll
        for (int k = 0; k < R; k++)
            shared[k * pitch + threadIdx.x] = element(k);
        __syncthreads();
#pragma unroll
        for (int j = 0; j < R; j++)
            element(j) = shared[t * pitch + (interleaved ? which : which * R) + j * spacing];
        __syncthreads();
    }
};

inline void fill_twiddles(int radix, float2 *twiddles)
{
    for (int i = 0; i < radix * radix; i++) {
        int row = i / radix, column = i % radix;
        double angle = -2 * M_PI * row * column / (radix * radix);
        twiddles[i] = {float(cos(angle)), float(sin(angle))};
    }
}

} // namespace

#endif
