/* Packs cells and takes their DCT along x, or the reverse, in one pass that memory bounds.
 *
 * A block has the cells at one jy of a tile's plane, for a few qy. Those are four whole lines of pixels for
 * each qy, and 8 N sequences along x. A thread has one sequence, which it transforms in its registers, and
 * neighbouring threads have neighbouring rows of the spectrum. On the pixels' side they have neighbouring
 * pixels, and do three of a cell's four butterflies. The two sides meet in shared memory, and whichever reads
 * it does the fourth, between a phase along x and its mirror image. */
#include "accel/lightfield/lines.cuh"

#include "accel/lightfield/register_dct.cuh"

namespace
{

constexpr int SEQUENCES = 8; /* for each pair of phases qy and px */
/* Stores that fill only part of a sector are slow, so warps start on whole ones. */
constexpr int SECTOR = 32 / sizeof(float);
/* For each of a tile's four columns. Two such blocks leave a thread the 80 registers that a DCT needs. */
constexpr int MOST_THREADS = 96, MOST_ROWS = MOST_THREADS - (SECTOR - 1);

struct Lines {
    lf_layout l;
    Batch batch;
    float *pixels;
    int phases, groups; /* the values of qy in a block, and the blocks that have them all */
    int columns, pitch;
};

struct Place {
    int first_qy, jy, z, tile;
};

/* Neighbouring blocks share sectors of the spectrum, which then reach memory whole. */
__device__ Place place_of(const Lines &p)
{
    unsigned plane = blockIdx.x / p.groups;
    return {int(blockIdx.x % p.groups) * p.phases, int(blockIdx.y), int(plane % p.batch.planes),
            int(plane / p.batch.planes)};
}

/* first + count stride, in one instruction where the compiler would take four. */
__device__ float *step_on(float *first, int count, int stride)
{
    float *result;
    asm("mad.wide.s32 %0, %1, %2, %3;"
        : "=l"(result)
        : "r"(stride), "r"(count * int(sizeof(float))), "l"(first));
    __builtin_assume(__isGlobal(result));
    return result;
}

/* The sequences in shared memory. Bit 0 of a term is odd in the lenslet along x, and the others are ty. */
template <int H>
struct Sequences {
    static constexpr int pitch = H | 1; /* so that neighbours are in different banks */
    int n, phases, qy, px;

    __device__ float *of(int term, bool mirrored = false) const
    {
        extern __shared__ float memory[];
        int odd_lenslets = term / 4 * 2 + term % 2, line = qy * 2 + term / 2 % 2;
        return memory + ((odd_lenslets * 2 * phases + line) * n + (mirrored ? n - 1 - px : px)) * pitch;
    }

    /* The first of two phases gets their sum, the second their difference, and the middle one stays. */
    __device__ float combined(int term, int j) const
    {
        float own = px < n / 2 ? 1.0F : px > n / 2 ? -1.0F : 0.0F;
        return fmaf(own, of(term)[j], of(term, true)[j]);
    }
};

__device__ __forceinline__ void butterflies(float (&v)[SEQUENCES])
{
#pragma unroll
    for (int bit = 1; bit < SEQUENCES; bit *= 2)
#pragma unroll
        for (int i = 0; i < SEQUENCES; i++)
            if (!(i & bit)) {
                float sum = v[i] + v[i | bit];
                v[i | bit] = v[i] - v[i | bit];
                v[i] = sum;
            }
}

/* The pixels of a line that a tile reads, or writes. `middle` counts from the first of them to the tile's. */
struct Line {
    float *first;
    unsigned width;
    int middle;
};

__device__ __forceinline__ Line line_of(const Lines &p, Place at, int qy, int corner, bool back)
{
    const lf_layout &l = p.l;
    unsigned tile_row = unsigned(at.tile) / l.x.tiles;
    int start = int(unsigned(at.tile) % l.x.tiles) * l.x.step, middle = (start + l.x.half - l.x.margin) * l.n;
    int reach = back ? 0 : l.x.margin, left = max(start - reach, 0) * l.n,
        right = min((start + l.x.step + reach) * l.n, l.x.pixels);
    int y = lf_cell_pixel(&l.y, l.n, tile_row % l.y.tiles, at.jy, at.first_qy + qy, corner, back);
    float *plane =
        p.pixels + tile_row / l.y.tiles * p.batch.frame_floats + int64_t(at.z) * l.y.pixels * l.x.pixels;
    bool exists = y >= 0 && 2 * (at.first_qy + qy) < l.n;
    return {plane + left + int64_t(y) * l.x.pixels, exists ? unsigned(right - left) : 0, middle - left};
}

/* A thread has phase px of every eighth jx, on both sides of the tile's middle, in the four lines of one qy.
 */
template <int H, bool BACK>
__device__ __forceinline__ void move_pixels(const Lines &p, Place at)
{
    constexpr int STEPS = (H + SEQUENCES - 1) / SEQUENCES;
    int n = p.l.n;
    unsigned thread = threadIdx.y * blockDim.x + threadIdx.x, run = thread / n;
    int first_jx = run % SEQUENCES;
    Sequences<H> shared = {n, p.phases, int(run / SEQUENCES), int(thread % n)};
    if (shared.qy >= p.phases)
        return;
    Line lines[4];
#pragma unroll
    for (int corner = 0; corner < 4; corner++)
        lines[corner] = line_of(p, at, shared.qy, corner, BACK);
    float v[STEPS][SEQUENCES];
    auto each_pixel = [&](int step, auto action) {
        int jx = first_jx + step * SEQUENCES;
#pragma unroll
        for (int i = 0; i < SEQUENCES; i++) {
            const Line &line = lines[i / 2];
            int x = jx < H ? line.middle + shared.px + (i % 2 ? -1 - jx : jx) * n : -1;
            action(v[step][i], step_on(line.first, 1, x), unsigned(x) < line.width);
        }
    };
    if (!BACK) {
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            each_pixel(
                step, [](float &value, const float *pixel, bool there) { value = there ? __ldg(pixel) : 0; });
    }
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
        int jx = first_jx + step * SEQUENCES;
        if (jx >= H)
            break;
        if (BACK) {
#pragma unroll
            for (int term = 0; term < SEQUENCES; term++)
                v[step][term] = shared.combined(term, term % 2 ? H - 1 - jx : jx);
            butterflies(v[step]);
            each_pixel(step, [](float value, float *pixel, bool there) {
                if (there)
                    *pixel = value;
            });
        } else {
            butterflies(v[step]);
#pragma unroll
            for (int term = 0; term < SEQUENCES; term++)
                shared.of(term)[term % 2 ? H - 1 - jx : jx] = v[step][term];
        }
    }
}

/* A thread has a row of one of the tile's columns. */
template <int H, bool BACK>
__device__ __forceinline__ void move_sequence(const Lines &p, Place at)
{
    int n = p.l.n, column = threadIdx.y, stride = p.columns * p.pitch;
    unsigned first_row = (at.z * n + 2 * at.first_qy) * n, row = threadIdx.x - first_row % SECTOR,
             line = row / n;
    if (line >= 2U * p.phases)
        return;
    Sequences<H> shared = {n, p.phases, int(line / 2), int(row % n)};
    int odd_y = line % 2, odd_x = shared.px > n / 2;
    int ty = (column / 2 ^ odd_y) * 2 + odd_y, tx = (column % 2 ^ odd_x) * 2 + odd_x, term = ty * 2 + tx / 2;
    float sign = (ty == 1) != (tx == 1) ? -1 : 1; /* as in lf_cell_slot */
    float *entry = p.batch.spectrum + int64_t(at.jy) * H * stride +
                   spectrum_index(true, p.columns, p.pitch, at.tile * 4 + column, first_row + row);
    if (2 * at.first_qy + int(line) < n) {
        float v[H];
#pragma unroll
        for (int j = 0; j < H; j++)
            v[j] = BACK ? __ldg(step_on(entry, j, stride)) : shared.combined(term, j);
        dct_in_registers(v);
#pragma unroll
        for (int k = 0; k < H; k++)
            *(BACK ? shared.of(term) + k : step_on(entry, k, stride)) = sign * v[k];
    } else if (BACK) {
        for (int k = 0; k < H; k++)
            shared.of(term)[k] = 0;
    }
}

template <int H, bool BACK>
__global__ void __launch_bounds__(4 * MOST_THREADS, 2) dct_lines(Lines p)
{
    Place at = place_of(p);
    if (BACK) {
        move_sequence<H, true>(p, at);
        __syncthreads();
        move_pixels<H, true>(p, at);
    } else {
        move_pixels<H, false>(p, at);
        __syncthreads();
        move_sequence<H, false>(p, at);
    }
}

template <int... I>
auto *kernel_for(int half, bool back, std::integer_sequence<int, I...>)
{
    static void (*const kernels[][2])(Lines) = {{dct_lines<I + 1, false>, dct_lines<I + 1, true>}...};
    return kernels[half - 1][back];
}

int shared_bytes(const lf_layout &l, int rows)
{
    return 4 * rows * (l.x.half | 1) * int(sizeof(float));
}

} // namespace

bool fits_registers(const lf_layout &l)
{
    return l.blocked && GREATER(l.y.half, l.x.half) <= LF_USUAL_MOST_HALF && 2 * l.n <= MOST_ROWS;
}

lks_status prepare_lines(const lf_layout &l)
{
    for (bool back : {false, true})
        CUDA_TRY(cudaFuncSetAttribute(kernel_for(l.x.half, back, EveryHalf()),
                                      cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      shared_bytes(l, MOST_ROWS)),
                 "making a plan");
    return success();
}

lks_status transform_lines(const lf_layout &l, const Batch &batch, float *pixels, bool back,
                           cudaStream_t stream)
{
    int even = (l.n + 1) / 2, groups = (even - 1) / (MOST_ROWS / (2 * l.n)) + 1,
        phases = (even - 1) / groups + 1;
    int rows = 2 * phases * l.n, columns = int(lf_columns(&l, batch.frames));
    dim3 blocks(columns / 4 * batch.planes * groups, cells_in_use(l.y, back)),
        threads(lf_padded(rows + SECTOR - 1, SECTOR), 4);
    Lines lines = {l, batch, pixels, phases, groups, columns, lf_pitch(&l, batch.planes)};
    kernel_for(l.x.half, back, EveryHalf())<<<blocks, threads, shared_bytes(l, rows), stream>>>(lines);
    return cuda_status(cudaGetLastError(), "launching a kernel");
}
