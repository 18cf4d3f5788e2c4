/* A few neighbouring pixels of u8, loaded as the aligned words that hold them, and their weighted sum.
 * Loading the bytes one by one would make the first-level cache the bound. */
#ifndef ACCEL_RESIZE_BYTE_RUN_CUH
#define ACCEL_RESIZE_BYTE_RUN_CUH

#include <cstdint>
#include <cuda_runtime.h>

template <int pixels, int channels>
struct ByteRun {
    static constexpr int bytes = pixels * channels, most_words = (bytes + 6) / 4;
    unsigned words[most_words], skew;

    /* The run must be in one of the source's inner rows. It is read about once, so it is marked as the first
     * to leave the cache, and pushes little else out. */
    __device__ void load(const char *from)
    {
        const uintptr_t address = reinterpret_cast<uintptr_t>(from);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): one instruction, where a subtraction takes three */
        const auto *aligned = reinterpret_cast<const unsigned *>(address & ~uintptr_t(3));
        __builtin_assume(__isGlobal(aligned));
        skew = unsigned(address);
#pragma unroll
        for (int i = 0; i < most_words; i++)
            words[i] = int(skew % 4) > 4 * i - bytes ? __ldcs(aligned + i) : 0;
    }

    /* Each of `weights` holds two of 16 bits, with signs. */
    __device__ int sum(int channel, const unsigned (&weights)[pixels / 2], int start) const
    {
#pragma unroll
        for (int pair = 0; pair < pixels / 2; pair++) {
            /* Two pixels of an even channel, and then two of the next. */
            const int at = 2 * pair * channels + channel / 2 * 2;
            const unsigned four =
                __byte_perm(word(at / 4), word(at / 4 + 1), at % 4 * 0x1111 + channels * 0x1010 + 0x1100);
            if (channel % 2)
                asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(start) : "r"(weights[pair]), "r"(four));
            else
                asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(start) : "r"(weights[pair]), "r"(four));
        }
        return start;
    }

  private:
    __device__ unsigned word(int i) const
    {
        return 4 * i < bytes ? __funnelshift_r(words[i], i + 1 < most_words ? words[i + 1] : 0, skew * 8) : 0;
    }
};

#endif
