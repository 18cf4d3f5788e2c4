/* An FFT of R^2 complex floats inside a kernel, by R threads. Thread t holds element t + R j in register j,
 * before and after. It is an FFT of R in registers, twiddles, a transposition through shared memory, and
 * another of R. */
#ifndef ACCEL_FFTCONV_BLOCK_FFT_CUH
#define ACCEL_FFTCONV_BLOCK_FFT_CUH

#include <cmath>
#include <cuComplex.h>

namespace
{

/* exp(-2 pi i k / 32) is this of k, plus i times this of k + 8. */
__device__ constexpr float cos_32nds(int k)
{
    constexpr float quadrant[] = {1,
                                  0.98078528040323043F,
                                  0.92387953251128674F,
                                  0.83146961230254524F,
                                  0.70710678118654752F,
                                  0.55557023301960218F,
                                  0.38268343236508978F,
                                  0.19509032201612825F,
                                  0};
    k = k > 16 ? 32 - k : k;
    return k > 8 ? -quadrant[16 - k] : quadrant[k];
}

template <int n>
__device__ __forceinline__ void fft_in_registers(float2 (&v)[n])
{
    if constexpr (n > 1) {
        float2 even[n / 2], odd[n / 2];
#pragma unroll
        for (int k = 0; k < n / 2; k++) {
            even[k] = v[2 * k];
            odd[k] = v[2 * k + 1];
        }
        fft_in_registers(even);
        fft_in_registers(odd);
#pragma unroll
        for (int k = 0; k < n / 2; k++) {
            int turn = k * 32 / n;
            float2 turned = turn == 0   ? odd[k]
                            : turn == 8 ? float2{odd[k].y, -odd[k].x}
                                        : cuCmulf(odd[k], {cos_32nds(turn), cos_32nds(turn + 8)});
            v[k] = cuCaddf(even[k], turned);
            v[k + n / 2] = cuCsubf(even[k], turned);
        }
    }
}

template <int R>
struct BlockFft {
    float *shared;           /* this transform's R x R floats; real and imaginary parts take turns */
    int row_step, item_step; /* in them */
    int t;
    const float2 *__restrict__ twiddles; /* [R][R], from fill_twiddles */

    /* Every thread of the block calls these together. */
    __device__ __forceinline__ void forward(float2 (&v)[R]) const
    {
        fft_in_registers(v);
#pragma unroll
        for (int k = 1; k < R; k++)
            v[k] = cuCmulf(v[k], __ldg(&twiddles[k * R + t]));
#pragma unroll
        for (int part = 0; part < 2; part++) {
#pragma unroll
            for (int k = 0; k < R; k++)
                shared[k * row_step + t * item_step] = part ? v[k].y : v[k].x;
            __syncthreads();
#pragma unroll
            for (int j = 0; j < R; j++)
                (part ? v[j].y : v[j].x) = shared[t * row_step + j * item_step];
            __syncthreads();
        }
        fft_in_registers(v);
    }

    __device__ __forceinline__ void inverse(float2 (&v)[R]) const
    {
        conjugate(v);
        forward(v);
        conjugate(v);
    }

    __device__ static void conjugate(float2 (&v)[R])
    {
#pragma unroll
        for (float2 &value : v)
            value.y = -value.y;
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
