/* The DCT-IV, X[k] = the sum of x[j] cos(pi (j + 1/2) (k + 1/2) / H), that one thread does in its registers.
 */
#ifndef ACCEL_LIGHTFIELD_REGISTER_DCT_CUH
#define ACCEL_LIGHTFIELD_REGISTER_DCT_CUH

#include "accel/runtime/register_fft.cuh"
#include "common/lightfield/polyphase.h"

#include <utility>

namespace
{

/* Each length has kernels of its own. These are the lengths, less 1. */
using EveryHalf = std::make_integer_sequence<int, LF_USUAL_MOST_HALF>;

/* The usual way: a complex FFT of half the length, between two twiddles. */
template <int H>
__device__ __forceinline__ void even_dct(float (&v)[H])
{
    constexpr Roots<H / 2, 8 * H, 1, 4> before;
    constexpr Roots<H / 2, 2 * H> after;
    float2 pairs[H / 2];
#pragma unroll
    for (int j = 0; j < H / 2; j++)
        pairs[j] = cuCmulf({v[2 * j], v[H - 1 - 2 * j]}, {before.x[j], before.y[j]});
    fft_in_registers(pairs);
#pragma unroll
    for (int k = 0; k < H / 2; k++) {
        float2 turned = k ? cuCmulf(pairs[k], {after.x[k], after.y[k]}) : pairs[0];
        v[2 * k] = turned.x;
        v[H - 1 - 2 * k] = -turned.y;
    }
}

/* With a = 2 j + 1 and b = 2 k + 1, the angle is a b / 8H of a turn. Since 8 and H have no common factor,
 * that is H a b / 8 + w a b / H, where 8 w = 1 modulo H. The cosine is even, so a may change its sign to be 1
 * or 5 modulo 8, and 5 only negates the term. What is left is a real DFT, whose outputs turn by H b eighths.
 */
template <int H>
__device__ __forceinline__ void odd_dct(float (&v)[H])
{
    constexpr Roots<8> eighths;
    constexpr int w = (1 + H * (8 - H % 8)) / 8;
    float2 terms[H];
#pragma unroll
    for (int j = 0; j < H; j++) {
        int a = j % 2 ? 8 * H - (2 * j + 1) : 2 * j + 1;
        terms[a % H] = {a % 8 == 1 ? v[j] : -v[j], 0};
    }
    fft_in_registers(terms);
#pragma unroll
    for (int k = 0; k < H; k++) {
        int b = 2 * k + 1, m = w * b % H;
        float2 term =
            2 * m < H ? terms[m] : cuConjf(terms[H - m]); /* so that half of them are never computed */
        v[k] = eighths.x[H * b % 8] * term.x - eighths.y[H * b % 8] * term.y;
    }
}

template <int H>
__device__ __forceinline__ void dct_in_registers(float (&v)[H])
{
    if constexpr (H % 2)
        odd_dct(v);
    else
        even_dct(v);
}

} // namespace

#endif
