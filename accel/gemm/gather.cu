/* Adds up the parts of a skinny product. Every part has scales of its own, so they are added in double
 * precision, which has the range for any of them. The latency of L2 bounds it, so where there are many parts,
 * several lanes share them. */
#include "accel/gemm/skinny.cuh"
#include "accel/gemm/split_values.cuh"

namespace split
{
namespace
{

constexpr int AT_ONCE = 4;     /* parts that a lane has on their way */
constexpr int MOST_LANES = 16; /* with more, a warp would read less than a sector from each part */

/* Four sums that one thread left in each part, and the tile's row and column of the first. */
struct Place {
    Tile tile, first;
    int strip, thread;
};

/* Sets `sums` to the totals, over all parts and with their scales undone, of term(sum, row, column). */
template <class Term>
__device__ void add_parts(const Product &p, const Oriented &o, Place at, double (&sums)[4], Term term)
{
    for (double &sum : sums)
        sum = 0;
    int lane_bits = __popc(blockDim.x - 1);
    int first = p.parts.count * threadIdx.x >> lane_bits,
        end = p.parts.count * (threadIdx.x + 1) >> lane_bits;
#pragma unroll AT_ONCE
    for (int part = first; part < end; part++) {
        float4 stored = four_sums(p, part, at.strip, at.thread);
        float values[] = {stored.x, stored.y, stored.z, stored.w};
        const PartLine *rows = part_lines(o.wide, part, at.tile.row) + at.first.row;
        const PartLine *columns = part_lines(o.narrow, part, at.tile.column) + at.first.column;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            PartLine row = rows[i / 2 * 8], column = columns[i % 2];
            double unscale = __hiloint2double((1023 + row.exponent() + column.exponent()) << 20, 0);
            sums[i] += unscale * term(values[i], row, column);
        }
    }
#pragma unroll 1
    for (int distance = 1; distance < blockDim.x; distance *= 2)
        for (double &sum : sums)
            sum += __shfl_xor_sync(~0U, sum, distance);
}

/* Calls visit(i, row, column) for those of the four sums that lie in `out`, in the first of their lanes. */
template <class Visit>
__device__ void each_sum(const Product &p, const Oriented &o, Place at, Visit visit)
{
#pragma unroll
    for (int i = 0; i < 4; i++) {
        int wide = at.tile.row * TILE + at.first.row + i / 2 * 8;
        int narrow = at.tile.column * TILE + at.first.column + i % 2;
        unsigned row = o.transposed ? narrow : wide, column = o.transposed ? wide : narrow;
        if (threadIdx.x == 0 && row < p.a.count && column < p.b.count)
            visit(i, row, column);
    }
}

/* Lists the sums in which what the split lost could show, and takes them as 0. Small values are not counted,
 * so a line that has one in a part is taken to have nothing else there. */
__device__ void list_unsound(const Product &p, const Oriented &o, Place at, bool vanished, double (&sums)[4])
{
    float floor = p.parts.length * FLOOR_PER_SMALL_VALUE * rsqrtf(p.k);
    double floors[4];
    add_parts(p, o, at, floors, [&](float, PartLine row, PartLine column) {
        bool exact = row.has(PartLine::ONLY_ZEROS) || column.has(PartLine::ONLY_ZEROS);
        return exact ? 0 : floor * (row.has(PartLine::SMALL) + column.has(PartLine::SMALL));
    });
    each_sum(p, o, at, [&](int i, unsigned row, unsigned column) {
        if (fabs(sums[i]) < floors[i] || (vanished && isnan(sums[i]))) {
            sums[i] = 0;
            Unsound &list = p.unsound[row / TILE * p.b.panels + column / TILE];
            if (int index = atomicAdd(&list.count, 1); index < MOST_LISTED)
                list.places[index] = {uint8_t(row % TILE), uint8_t(column % TILE)};
        }
    });
}

/* The lanes that share four sums lie along x. */
__global__ void __launch_bounds__(TILE_THREADS, 4)
    gemm_gather(const __grid_constant__ Product p, const __grid_constant__ Oriented o)
{
    int strip = blockIdx.y, thread = blockIdx.z * blockDim.y + threadIdx.y;
    Place at = {skinny_tile(o), first_sum(strip, thread), strip, thread};
    double sums[4];
    PartLine any = {};
    add_parts(p, o, at, sums, [&](float sum, PartLine row, PartLine column) {
        any.word |= row.word | column.word;
        return sum;
    });
    if (__any_sync(~0U, any.has(PartLine::SMALL)))
        list_unsound(p, o, at, __any_sync(~0U, any.has(PartLine::VANISHED)), sums);

    float c[4] = {};
    if (p.beta != 0) {
        each_sum(p, o, at, [&](int i, unsigned row, unsigned column) { c[i] = p.c[row * p.ldc + column]; });
        each_sum(p, o, at, [&](int i, unsigned row, unsigned column) {
            p.parts.kept_c[row * p.b.count + column] = c[i];
        });
    }
    each_sum(p, o, at, [&](int i, unsigned row, unsigned column) {
        p.out[row * p.ldout + column] = float(p.alpha * sums[i]) + p.beta * c[i];
    });
}

} // namespace

void gather(const Product &p, cudaStream_t stream)
{
    Oriented o = oriented(p);
    int lanes = 1;
    while (lanes < MOST_LANES && lanes * 2 * AT_ONCE < p.parts.count)
        lanes *= 2;
    dim3 grid(p.a.panels * p.b.panels, unsigned(LESSER(o.narrow.count, TILE) + 7) / 8, lanes);
    gemm_gather<<<grid, dim3(lanes, TILE_THREADS / lanes), 0, stream>>>(p, o);
}

} // namespace split
