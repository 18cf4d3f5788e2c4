/* Splits lines a slice at a time, without knowing their largest values beforehand. A line's scale follows the
 * largest so far, and when it has to change, the caller scales the line's sums to match. */
#ifndef ACCEL_GEMM_RUNNING_SPLIT_CUH
#define ACCEL_GEMM_RUNNING_SPLIT_CUH

#include "accel/gemm/patches.cuh"
#include "accel/gemm/skinny.cuh"
#include "accel/gemm/split_values.cuh"

namespace split
{

/* A thread's share of one line of a slice, as the tensor cores take it: two values from each octet. */
struct Halves {
    unsigned hi[HELD / 2], lo[HELD / 2];
    int rise; /* the line's earlier sums must be divided by 2^rise */
};

/* For all of a warp to use. Each quad of threads looks after COUNT lines. */
template <int COUNT>
class RunningSplit
{
  public:
    __device__ void split(const float (&values)[COUNT][HELD], Halves (&to)[COUNT])
    {
        bool too_large = false;
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            float largest = 0;
#pragma unroll
            for (float value : values[i]) {
                largest = fmaxf(largest, fabsf(value));
                lines[i].least = min(lines[i].least, rank(value));
            }
            too_large |= largest * power_of_two(-lines[i].exponent) >= 2 << TOP_EXPONENT;
            to[i].rise = 0;
        }
        if (__any_sync(~0U, too_large)) {
#pragma unroll
            for (int i = 0; i < COUNT; i++) {
                to[i].rise = rise_for(values[i], lines[i].exponent);
                lines[i].exponent += to[i].rise;
            }
        }
#pragma unroll
        for (int i = 0; i < COUNT; i++)
#pragma unroll
            for (int j = 0; j < HELD / 2; j++) {
                float scale = power_of_two(-lines[i].exponent);
                float x = values[i][2 * j] * scale, y = values[i][2 * j + 1] * scale;
                __half2 high = __floats2half2_rn(x, y), low = low_halves(x, y, high);
                to[i].hi[j] = *reinterpret_cast<unsigned *>(&high);
                to[i].lo[j] = *reinterpret_cast<unsigned *>(&low);
            }
    }

    /* Writes to[0], to[8] and so on. Values are judged at the last scale, so SMALL also covers a sum that
     * underflowed as it was scaled: sums are multiples of 2^-59, so one of its lines must have risen by more
     * than the span of the values that are held. */
    __device__ void describe(PartLine *to) const
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            unsigned least = min(lines[i].least, __shfl_xor_sync(~0U, lines[i].least, 1));
            least = min(least, __shfl_xor_sync(~0U, least, 2));
            float scaled = __uint_as_float(least / 2 + 1) * power_of_two(-lines[i].exponent);
            int flags = least == rank(0)         ? PartLine::ONLY_ZEROS
                        : scaled < SMALLEST_HALF ? PartLine::SMALL | PartLine::VANISHED
                        : scaled < SMALLEST_HELD ? PartLine::SMALL
                                                 : 0;
            if (threadIdx.x % QUAD == 0)
                to[8 * i] = PartLine::of(lines[i].exponent, flags);
        }
    }

  private:
    /* A new scale leaves room for values four times as large, so that on ordinary data the first is the last.
     */
    static constexpr int HEADROOM = 2;

    /* Orders values by magnitude, but with zero last. */
    __device__ static unsigned rank(float value)
    {
        return 2 * __float_as_uint(value) - 2;
    }

    __device__ static int rise_for(const float (&values)[HELD], int exponent)
    {
        float largest = 0;
#pragma unroll
        for (float value : values)
            largest = fmaxf(largest, isfinite(value) ? fabsf(value) : 0);
        largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, 1));
        largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, 2));
        return max(exponent_for(largest, TOP_EXPONENT - HEADROOM) - exponent, 0);
    }

    struct {
        int exponent = LEAST_EXPONENT;
        unsigned least = rank(0);
    } lines[COUNT];
};

/* Never 0, which would spoil an Inf. */
__device__ inline float shrink_for(int rise)
{
    return power_of_two(max(-rise, -126));
}

} // namespace split

#endif
