/* From residues to `out`, by the Chinese remainder theorem: a sum is the total of its residues times their
 * units, less the nearest multiple of P. That is done exactly, limb by limb, and rounded only when the limbs
 * are added. Memory bounds it. */
#include "accel/gemm/modular.cuh"

namespace modular
{
namespace
{

constexpr int THREADS = 128, BLOCKS_IN_TILE = sizeof(Residues) / sizeof(uint4) / THREADS;

__device__ double sum_of(const unsigned (&words)[MODULI], int byte)
{
    Limbs total = {};
#pragma unroll
    for (int i = 0; i < MODULI; i++) {
        /* An addition converts faster than a conversion does. */
        double residue = __hiloint2double(0x43300000, int(__byte_perm(words[i], 0, 0x4440 + byte))) - 0x1p52;
#pragma unroll
        for (int j = 0; j < Limbs::COUNT; j++)
            total.part[j] = fma(residue, table.each[i].unit.part[j], total.part[j]);
    }
    constexpr double reciprocal = 1 / double(PRODUCT);
    double wraps = rint(total.part[0] * reciprocal), sum = 0;
#pragma unroll
    for (int j = 0; j < Limbs::COUNT; j++)
        sum += fma(-wraps, table.product.part[j], total.part[j]);
    return sum;
}

__global__ void __launch_bounds__(THREADS, 4) gemm_modular_combine(Product p)
{
    int tile = blockIdx.x / BLOCKS_IN_TILE;
    if (p.unsound[tile])
        return;
    int index = blockIdx.x % BLOCKS_IN_TILE * THREADS + threadIdx.x, lane = index % 32;
    int group = index / 32 % Residues::GROUPS, strip = index / 32 / Residues::GROUPS;
    unsigned words[4][MODULI];
#pragma unroll
    for (int i = 0; i < MODULI; i++) {
        uint4 bytes = __ldcs(&p.residues[tile * MODULI + i].strips[strip][group][lane]);
        words[0][i] = bytes.x, words[1][i] = bytes.y, words[2][i] = bytes.z, words[3][i] = bytes.w;
    }
    int64_t top = tile / p.b.panels * TILE + strip * 16 + lane / 4;
    int64_t left = tile % p.b.panels * TILE + group * 32 + lane % 4 * 2;
    int alpha_exponent;
    double alpha_fraction = frexp(p.alpha, &alpha_exponent);
#pragma unroll
    for (int pair = 0; pair < 8; pair++) {
        int64_t row = top + pair % 2 * 8, column = left + pair / 2 * 8;
        double sums[2];
#pragma unroll
        for (int side = 0; side < 2; side++) {
            int exponent = alpha_exponent - __ldg(&p.a.exponents[row]) - __ldg(&p.b.exponents[column + side]);
            sums[side] = ldexp(alpha_fraction * sum_of(words[pair / 2], pair % 2 * 2 + side), exponent);
        }
        write_pair(p, row, column, sums[0], sums[1]);
    }
}

} // namespace

void combine(const Product &p, cudaStream_t stream)
{
    gemm_modular_combine<<<p.a.panels * p.b.panels * BLOCKS_IN_TILE, THREADS, 0, stream>>>(p);
}

} // namespace modular
