/* An FFT that one thread does in its registers, for any length that is known at compile time. */
#ifndef ACCEL_RUNTIME_REGISTER_FFT_CUH
#define ACCEL_RUNTIME_REGISTER_FFT_CUH

#include <cmath>
#include <cuComplex.h>

namespace
{

/* exp(-2 pi i (first + k step) / turn) for k below n, by its series, so that the compiler works it out. Forty
 * terms reach a double's precision at a whole turn. */
template <int n, int turn = n, int first = 0, int step = 1>
struct Roots {
    float x[n] = {}, y[n] = {};

    __device__ constexpr Roots()
    {
        for (int k = 0; k < n; k++) {
            double sums[4] = {}, term = 1;
            for (int power = 0; power < 40; power++) {
                sums[power % 4] += term;
                term *= -2 * M_PI * (first + k * step) / turn / (power + 1);
            }
            x[k] = float(sums[0] - sums[2]);
            y[k] = float(sums[1] - sums[3]);
        }
    }
};

__device__ constexpr int least_factor(int n)
{
    int factor = 2;
    while (n % factor)
        factor++;
    return factor;
}

/* The DFT of a prime length. Elements j and p - j share their cosines, and so do outputs k and p - k. */
template <int p>
__device__ __forceinline__ void butterfly(float2 (&a)[p])
{
    const float2 first = a[0];
    if constexpr (p == 2) {
        a[0] = cuCaddf(first, a[1]);
        a[1] = cuCsubf(first, a[1]);
    } else {
        constexpr Roots<p> roots;
        float2 sums[p / 2], differences[p / 2];
#pragma unroll
        for (int j = 1; j <= p / 2; j++) {
            sums[j - 1] = cuCaddf(a[j], a[p - j]);
            differences[j - 1] = cuCsubf(a[j], a[p - j]);
            a[0] = cuCaddf(a[0], sums[j - 1]);
        }
#pragma unroll
        for (int k = 1; k <= p / 2; k++) {
            float2 even = first, odd = {-0.0F, -0.0F}; /* adding to -0 costs nothing */
#pragma unroll
            for (int j = 1; j <= p / 2; j++) {
                float cosine = roots.x[j * k % p], sine = roots.y[j * k % p];
                even = {even.x + cosine * sums[j - 1].x, even.y + cosine * sums[j - 1].y};
                odd = {odd.x - sine * differences[j - 1].y, odd.y + sine * differences[j - 1].x};
            }
            a[k] = cuCaddf(even, odd);
            a[p - k] = cuCsubf(even, odd);
        }
    }
}

/* Cooley and Tukey's recursion, unrolled whole. */
template <int n>
__device__ __forceinline__ void fft_in_registers(float2 (&v)[n])
{
    if constexpr (n > 1) {
        constexpr int p = least_factor(n), m = n / p;
        constexpr Roots<n> roots;
        float2 parts[p][m];
#pragma unroll
        for (int q = 0; q < p; q++) {
#pragma unroll
            for (int k = 0; k < m; k++)
                parts[q][k] = v[k * p + q];
            fft_in_registers(parts[q]);
        }
#pragma unroll
        for (int k = 0; k < m; k++) {
            float2 a[p];
#pragma unroll
            for (int q = 0; q < p; q++) {
                float2 value = parts[q][k];
                a[q] = q * k == 0       ? value
                       : 4 * q * k == n ? float2{value.y, -value.x}
                                        : cuCmulf(value, {roots.x[q * k], roots.y[q * k]});
            }
            butterfly(a);
#pragma unroll
            for (int q = 0; q < p; q++)
                v[k + m * q] = a[q];
        }
    }
}

} // namespace

#endif
