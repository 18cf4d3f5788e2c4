/* The moduli of the modular product, and the constants that follow from them. The compiler works them out. */
#ifndef ACCEL_GEMM_MODULI_CUH
#define ACCEL_GEMM_MODULI_CUH

#include <cstdint>

namespace modular
{

/* Pairwise coprime, with residues that fit a byte. Their product P is 2^110.3, which leaves a value of a sum
 * of k terms about 55 - log2(k) / 2 bits. That error grows with k as a float64 sum's does, and stays just
 * below it. With one modulus fewer it would be 14 times as large. */
constexpr int MODULI = 14;
constexpr unsigned moduli[MODULI] = {256, 253, 251, 249, 247, 245, 241, 239, 233, 229, 227, 223, 211, 199};

constexpr __uint128_t product_of_moduli()
{
    __uint128_t product = 1;
    for (unsigned p : moduli)
        product *= p;
    return product;
}

constexpr __uint128_t PRODUCT = product_of_moduli();

/* Added to a value, whose magnitude is below sqrt(P / 2), to make it positive. */
constexpr uint64_t BIAS = uint64_t(1) << 55;
static_assert(PRODUCT / 2 / BIAS < BIAS, "BIAS is too small");

/* An integer below P in three parts, largest first. Each has so few bits that a sum of its multiples, one by
 * each residue, is exact in a double. */
struct Limbs {
    static constexpr int COUNT = 3, BITS = 37;
    double part[COUNT];
};
static_assert(PRODUCT >> Limbs::COUNT * Limbs::BITS == 0, "the limbs are too few");

constexpr Limbs limbs_of(__uint128_t x)
{
    Limbs limbs = {};
    for (int i = 0; i < Limbs::COUNT; i++) {
        int shift = (Limbs::COUNT - 1 - i) * Limbs::BITS;
        limbs.part[i] = double(x >> shift << shift);
        x -= x >> shift << shift;
    }
    return limbs;
}

struct Modulus {
    unsigned p, minus_p;
    unsigned reciprocal;      /* 2^39 / p, rounded up, which divides any number below 2^31 exactly */
    unsigned byte_weights[2]; /* byte j is 256^j mod p */
    unsigned unbias;          /* -BIAS mod p */
    Limbs unit;               /* 1 mod p, and 0 mod the others */
};

struct Moduli {
    Modulus each[MODULI];
    Limbs product;
};

constexpr Moduli make_moduli() noexcept
{
    Moduli all = {};
    all.product = limbs_of(PRODUCT);
    for (int i = 0; i < MODULI; i++) {
        Modulus &m = all.each[i];
        m.p = moduli[i];
        m.minus_p = -m.p;
        m.reciprocal = unsigned(((uint64_t(1) << 39) + m.p - 1) / m.p);
        for (int j = 0; j < 8; j++)
            m.byte_weights[j / 4] |= unsigned((uint64_t(1) << 8 * j) % m.p) << j % 4 * 8;
        m.unbias = m.p - unsigned(BIAS % m.p);
        __uint128_t others = PRODUCT / m.p, unit = others;
        while (unit % m.p != 1)
            unit += others;
        m.unit = limbs_of(unit);
    }
    return all;
}

static __constant__ const Moduli table = make_moduli();

/* For x below 2^31. */
__device__ inline unsigned reduce(unsigned x, const Modulus &m)
{
    return x + (__umulhi(x, m.reciprocal) >> 7) * m.minus_p;
}

/* The low bytes of four words. */
__device__ inline unsigned low_bytes(unsigned a, unsigned b, unsigned c, unsigned d)
{
    return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

/* The low bytes of word(0) to word(15). */
template <class Word>
__device__ uint4 sixteen_bytes(Word word)
{
    auto four = [&](int i) { return low_bytes(word(i), word(i + 1), word(i + 2), word(i + 3)); };
    return {four(0), four(4), four(8), four(12)};
}

} // namespace modular

#endif
