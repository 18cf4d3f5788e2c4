/* The DCT along y, which reads and writes the spectrum once and is bound by that. A thread transforms one
 * sequence in its registers, and neighbouring threads have neighbouring floats of each frequency. */
#include "accel/lightfield/lines.cuh"

#include "accel/lightfield/register_dct.cuh"

namespace
{

constexpr int THREADS = 256;

struct Columns {
    /* The same place. If the compiler knew that, it would keep every address in registers. */
    const float *in;
    float *out;
    unsigned n, columns, floats; /* of one frequency */
    int reads, writes;           /* of a sequence; what is not read is 0 */
    bool back;
};

template <int H>
__device__ __forceinline__ void reverse_if(bool wanted, float (&v)[H])
{
#pragma unroll
    for (int j = 0; j < H / 2; j++) {
        float first = v[j], last = v[H - 1 - j];
        v[j] = wanted ? last : first;
        v[H - 1 - j] = wanted ? first : last;
    }
}

template <int H>
__global__ void __launch_bounds__(THREADS, 2) dct_columns(Columns p)
{
    unsigned i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= p.floats)
        return;
    unsigned column = i / LF_SPECTRUM_BLOCK % p.columns;
    unsigned row = i / LF_SPECTRUM_BLOCK / p.columns * LF_SPECTRUM_BLOCK + place_in_block(column, i);
    bool odd_lenslet = (column / 2 ^ row / p.n % p.n) & 1;
    int64_t first = int64_t(blockIdx.y) * p.floats + i, stride = int64_t(gridDim.y) * p.floats;
    const float *in = p.in + first;
    float *out = p.out + first;
    float v[H];
#pragma unroll
    for (int j = 0; j < H; j++, in += stride)
        v[j] = j < p.reads ? *in : 0;
    reverse_if(odd_lenslet && !p.back, v);
    dct_in_registers(v);
    reverse_if(odd_lenslet && p.back, v);
#pragma unroll
    for (int k = 0; k < H; k++, out += stride)
        if (k < p.writes)
            *out = v[k];
}

template <int... I>
auto *kernel_for(int half, std::integer_sequence<int, I...>)
{
    static void (*const kernels[])(Columns) = {dct_columns<I + 1>...};
    return kernels[half - 1];
}

} // namespace

lks_status transform_columns(const lf_layout &l, const Batch &batch, bool back, cudaStream_t stream)
{
    auto columns = unsigned(lf_columns(&l, batch.frames)), floats = columns * lf_pitch(&l, batch.planes);
    int cells = cells_in_use(l.y, back);
    kernel_for(l.y.half, EveryHalf())<<<dim3((floats - 1) / THREADS + 1, l.x.half), THREADS, 0, stream>>>(
        {batch.spectrum, batch.spectrum, unsigned(l.n), columns, floats, back ? l.y.half : cells,
         back ? cells : l.y.half, back});
    return cuda_status(cudaGetLastError(), "launching a kernel");
}
