/* The arithmetic of each separable method and type. `across` turns a tap's worth of source elements into a
 * Line value, and `down` turns a tap's worth of those into an output element. */
#ifndef ACCEL_RESIZE_ARITHMETIC_CUH
#define ACCEL_RESIZE_ARITHMETIC_CUH

#include "common/resize/geometry.h"

#include <cstring>
#include <cuda_runtime.h>
#include <type_traits>

template <class Weight>
struct alignas(sizeof(Weight) == 2 ? 16 : 8) Taps {
    int first; /* tap t reads source sample first + t, clamped */
    int slot;  /* for a row of the tiled kernel: where its first tap lies in shared memory */
    Weight weight[RESIZE_MAX_TAPS];
};

template <class T>
struct Nearest {
    using Element = T;
    using Line = T;
    using Weight = int16_t;
    static constexpr int taps = 1;
    __device__ static Line across(const T *p, const Weight *)
    {
        return p[0];
    }
    __device__ static T down(const Line *h, const Weight *)
    {
        return h[0];
    }
};

struct LinearU8 {
    using Element = uint8_t;
    using Line = uint16_t;
    using Weight = int16_t;
    static constexpr int taps = 2, across_rounding = 0, across_shift = 0;
    __device__ static Line across(const uint8_t *p, const Weight *w)
    {
        return static_cast<Line>(w[0] * p[0] + w[1] * p[1]);
    }
    template <class L, class W>
    __device__ static uint8_t down(const L *h, const W *w)
    {
        return static_cast<uint8_t>((w[0] * h[0] + w[1] * h[1] + 32768) >> 16);
    }
};

struct CubicU8 {
    using Element = uint8_t;
    using Line = int16_t;
    using Weight = int16_t;
    static constexpr int taps = 4, across_shift = RESIZE_CUBIC_BITS - RESIZE_CUBIC_KEPT_BITS,
                         across_rounding = 1 << (across_shift - 1);
    template <int shift, class T, class W>
    __device__ static int blend(const T *p, const W *w)
    {
        return (w[0] * p[0] + w[1] * p[1] + w[2] * p[2] + w[3] * p[3] + (1 << (shift - 1))) >> shift;
    }
    __device__ static Line across(const uint8_t *p, const Weight *w)
    {
        return static_cast<Line>(blend<across_shift>(p, w));
    }
    template <class L, class W>
    __device__ static uint8_t down(const L *h, const W *w)
    {
        int value = blend<RESIZE_CUBIC_BITS + RESIZE_CUBIC_KEPT_BITS>(h, w);
#if __CUDA_ARCH__ >= 720
        asm("cvt.pack.sat.u8.s32.b32 %0, 0, %0, 0;" : "+r"(value)); /* saturates in one instruction */
#else
        value = min(max(value, 0), 255);
#endif
        return static_cast<uint8_t>(value);
    }
};

template <class T, int count>
struct Real {
    using Element = T;
    using Line = float;
    using Weight = float;
    static constexpr int taps = count;
    template <class Source>
    __device__ static float across(const Source *p, const float *w)
    {
        float sum = w[0] * static_cast<float>(p[0]);
#pragma unroll
        for (int t = 1; t < taps; t++)
            sum += w[t] * static_cast<float>(p[t]);
        return sum;
    }
    __device__ static T down(const float *h, const float *w)
    {
        if constexpr (sizeof(T) == sizeof(float))
            return across(h, w);
        else
            return static_cast<T>(min(__float2uint_rn(across(h, w)), 65535U));
    }
};

/* Area, where no output covers more than two samples of an axis. The weights are whole, so the sum is exact;
 * a row's two spare weights hold the reciprocal of their total. */
template <class T>
struct Coverage {
    using Element = T;
    using Line = uint32_t;
    using Weight = uint32_t;
    static constexpr int taps = 2;
    __device__ static Line across(const T *p, const Weight *w)
    {
        return w[0] * p[0] + w[1] * p[1];
    }
    /* A whole number below 2^52 is the low bits of its sum with 2^52, which spares two slow conversions. */
    __device__ static T down(const Line *h, const Weight *w)
    {
        const double shift = 0x1p52;
        uint64_t bits = uint64_t(w[0]) * h[0] + (uint64_t(w[1]) * h[1] + __double_as_longlong(shift));
        double mean = __dmul_rn(__longlong_as_double(bits) - shift, __hiloint2double(w[3], w[2]));
        return static_cast<T>(__double2loint(__dadd_rn(mean, shift)));
    }
};

/* A sample that is not covered must not pass on a NaN. */
template <>
struct Coverage<float> : Real<float, 2> {
    __device__ static float across(const float *p, const float *w)
    {
        return w[0] * p[0] + (w[1] != 0 ? w[1] * p[1] : 0);
    }
    __device__ static float down(const float *h, const float *w)
    {
        return across(h, w);
    }
};

/* In whole words: left to itself, the compiler fetches each field where it is first used. */
template <class Table>
__device__ Table load_table(const void *table, unsigned index)
{
    using Word = std::conditional_t<sizeof(Table) % sizeof(uint4) == 0, uint4, uint2>;
    constexpr unsigned count = sizeof(Table) / sizeof(Word);
    Word words[count];
#pragma unroll
    for (unsigned i = 0; i < count; i++)
        words[i] = __ldg(static_cast<const Word *>(table) + index * count + i);
    Table entry;
    memcpy(&entry, words, sizeof entry);
    return entry;
}

__device__ inline int clamp_index(int index, int length)
{
    return min(max(index, 0), length - 1);
}

#endif
