/* Lengths at which FFTW and cuFFT are fast. */
#ifndef COMMON_FFT_SIZES_H
#define COMMON_FFT_SIZES_H

#include <stdint.h>

/* The least length from `least` on with no prime factor above 7. `least` is at most 2^59. */
static inline int64_t fft_smooth_size(int64_t least)
{
    int64_t best = INT64_MAX;
    for (int64_t sevens = 1;; sevens *= 7) {
        for (int64_t fives = sevens;; fives *= 5) {
            for (int64_t threes = fives;; threes *= 3) {
                int64_t length = threes;
                while (length < least)
                    length *= 2;
                best = length < best ? length : best;
                if (threes >= least)
                    break;
            }
            if (fives >= least)
                break;
        }
        if (sevens >= least)
            return best;
    }
}

/* The same among even lengths, which the last axis of a real transform wants. */
static inline int64_t fft_even_size(int64_t least)
{
    return 2 * fft_smooth_size((least + 1) / 2);
}

#endif
