/* From float64 to planes of bytes, in two passes that memory bounds: one finds each line's norm, and the
 * other scales the lines and writes the planes.
 *
 * Eight threads share a slice of a line, and each takes every eighth value. That shuffles k in the same way
 * in both operands, which changes no sum, and it reads whole sectors whichever way a matrix is stored. */
#include "accel/gemm/modular.cuh"

namespace modular
{
namespace
{

constexpr int THREADS = 256, LINES = THREADS / CHUNKS, VALUES = DEPTH / CHUNKS;

__device__ void load_chunk(const Operand &x, int64_t k, int64_t line, int64_t slice, double (&values)[VALUES])
{
    int64_t first = slice * DEPTH + threadIdx.x % CHUNKS;
    const double *from = x.data + line * x.line_step + first * x.k_step;
    int left = line < x.count ? int(LESSER(k - first, DEPTH)) : 0;
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        values[i] = i * CHUNKS < left ? __ldg(from + i * CHUNKS * x.k_step) : 0;
}

/* Blue's way to a norm in one pass: of three sums of squares, scaled differently, one is in range. */
struct Squares {
    static constexpr int SHIFT = 600;
    double shrunk = 0, plain = 0, grown = 0;

    __device__ void add(double x)
    {
        double small = x * 0x1p-600, large = x * 0x1p600;
        shrunk += small * small;
        plain += x * x;
        grown += large * large;
    }

    __device__ void add_lane(int distance)
    {
        shrunk += __shfl_xor_sync(~0U, shrunk, distance);
        plain += __shfl_xor_sync(~0U, plain, distance);
        grown += __shfl_xor_sync(~0U, grown, distance);
    }

    /* The largest e for which 2^e times the norm is at most `longest`. */
    __device__ int exponent(double longest) const
    {
        if (!isfinite(shrunk))
            return NOT_FINITE;
        if (grown == 0)
            return ALL_ZERO;
        if (plain > 0x1p900)
            return ilogb(longest / sqrt(shrunk)) - SHIFT;
        if (plain < 0x1p-900)
            return ilogb(longest / sqrt(grown)) + SHIFT;
        return ilogb(longest / sqrt(plain));
    }
};

__global__ void __launch_bounds__(THREADS, 4) gemm_modular_norms(Product p)
{
    int64_t line = int64_t(blockIdx.x) * LINES + threadIdx.x / CHUNKS, rows = int64_t(p.a.panels) * TILE;
    Operand x = line < rows ? p.a : p.b;
    line -= line < rows ? 0 : rows;
    Squares squares;
    for (int64_t slice = 0; slice < p.slices; slice++) {
        double values[VALUES];
        load_chunk(x, p.k, line, slice, values);
        for (double value : values)
            squares.add(value);
    }
    for (int distance = 1; distance < CHUNKS; distance *= 2)
        squares.add_lane(distance);
    if (threadIdx.x % CHUNKS == 0)
        x.exponents[line] = squares.exponent(p.longest_line);
}

__device__ unsigned residue(uint64_t biased, const Modulus &m)
{
    unsigned low = __dp4a(unsigned(biased), m.byte_weights[0], m.unbias);
    unsigned sum = __dp4a(unsigned(biased >> 32), m.byte_weights[1], low);
    return sum + __umulhi(sum, ~0U / m.p + 1) * m.minus_p; /* exact below 2^24 */
}

/* A sum with a line of zeros is exact, and one with an Inf or a NaN is left to plain float64. Their
 * magnitudes are set to bring that about. */
__device__ unsigned magnitude(double scaled, int exponent)
{
    const unsigned most = 127;
    return exponent == ALL_ZERO     ? most
           : exponent == NOT_FINITE ? 0
                                    : min(__double2uint_rz(fabs(scaled)), most);
}

__global__ void __launch_bounds__(THREADS, 4) gemm_modular_pack(Product p, Operand x)
{
    unsigned groups = x.panels * (TILE / LINES), slices = unsigned(p.slices);
    bool along_k = x.k_step == 1; /* neighbouring blocks read neighbouring memory */
    int64_t slice = along_k ? blockIdx.x % slices : blockIdx.x / groups;
    unsigned line = (along_k ? blockIdx.x / slices : blockIdx.x % groups) * LINES + threadIdx.x / CHUNKS;
    double values[VALUES];
    load_chunk(x, p.k, line, slice, values);

    int exponent = x.exponents[line], shift = exponent < ALL_ZERO ? exponent : 0;
    double half = ldexp(1.0, shift / 2), rest = ldexp(1.0, shift - shift / 2); /* 2^shift may be no double */
    for (double &value : values)
        value = value * half * rest;

    Slice *first = x.slices + line / TILE * p.slices + slice;
    auto store = [&](int plane, uint4 chunk) {
        first[plane * p.slices * x.panels].chunks[line % TILE][(threadIdx.x ^ line) % CHUNKS] = chunk;
    };
    store(MAGNITUDES,
          sixteen_bytes([&](int i) { return magnitude(values[i] * p.magnitude_scale, exponent); }));
    uint64_t biased[VALUES];
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        biased[i] = __double2ll_rn(values[i]) + BIAS;
#pragma unroll
    for (int plane = 0; plane < MODULI; plane++)
        store(plane, sixteen_bytes([&](int i) { return residue(biased[i], table.each[plane]); }));
}

} // namespace

void pack(const Product &p, cudaStream_t stream)
{
    gemm_modular_norms<<<(p.a.panels + p.b.panels) * (TILE / LINES), THREADS, 0, stream>>>(p);
    for (const Operand &x : {p.a, p.b})
        gemm_modular_pack<<<unsigned(x.panels * (TILE / LINES) * p.slices), THREADS, 0, stream>>>(p, x);
}

} // namespace modular
