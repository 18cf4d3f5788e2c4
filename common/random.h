/* Counter-based random numbers: the same seed and index give the same value on any thread or machine. */
#ifndef COMMON_RANDOM_H
#define COMMON_RANDOM_H

#include <stdint.h>
#include <string.h>

/* SplitMix64's output at step `index`. It also derives one seed from another. */
static inline uint64_t random_bits(uint64_t seed, uint64_t index)
{
    uint64_t z = seed + (index + 1) * 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

/* In [0, 1), with all 53 bits in use. */
static inline double random_unit(uint64_t seed, uint64_t index)
{
    return (double)(int64_t)(random_bits(seed, index) >> 11) * 0x1p-53;
}

static inline uint64_t random_mix_text(uint64_t seed, const char *text)
{
    while (*text)
        seed = random_bits(seed, (unsigned char)*text++);
    return seed;
}

static inline uint64_t random_mix_bytes(uint64_t seed, const void *bytes, size_t count)
{
    uint64_t sum = 0, word = 0;
    size_t words = count / sizeof word;
    memcpy(&sum, (const char *)bytes + words * sizeof word, count % sizeof word);
    for (size_t i = 0; i < words; i++) {
        memcpy(&word, (const char *)bytes + i * sizeof word, sizeof word);
        sum += random_bits(word, i);
    }
    return random_bits(seed, sum);
}

#endif
