/* Adds up the strips and their conjugates on the periodic grid. Where a plane fits shared memory, the same
 * block transforms it and writes the image, which spares three passes over memory. Reading bounds it. */
#include "accel/radio/strips.cuh"

#include "accel/fftconv/block_fft.cuh"

namespace
{

/* A thread adds up this many rows of one column, so that their loads overlap. It divides 33 and 66, which
 * cover the half planes of 64 and 128. */
constexpr int RUN = 11;
constexpr int FOLD_THREADS = 128, RADIX = 16;

struct Plane {
    const float2 *sums;
    int strip_pitch, strips, origin,
        rows; /* `origin` is the column of lag 0, counted from the first strip's */
    int size, reach, bin;

    __device__ Plane(int size, int support, const Strips &all, const Units &units, int unit, int product)
        : sums(all.at(unit, product, 0)), strip_pitch(all.rows * STRIP_COLUMNS), size(size),
          reach(support - 1), bin(bin_columns(support))
    {
        Extent extent = all.extents[units.channel(unit)];
        strips = bins_of(extent, bin);
        origin = bins_before(extent, bin) * bin + reach;
        rows = extent.height + 2 * reach;
    }

    __device__ int modulo_size(int i) const
    {
        return wrap(i % size, size);
    }

    /* The lags at column x of the rows from y on: with Sign 1 as they are, and with -1 their mirror images.
     */
    template <int Sign>
    __device__ void add_half(int x, int y, float2 (&lags)[RUN]) const
    {
        int last = Sign > 0 ? reach + y + RUN - 1 : reach - y, end = (strips - 1) * bin + STRIP_COLUMNS;
        for (int top = modulo_size(last) - (RUN - 1); top < rows; top += size)
            for (int column = modulo_size(origin + Sign * x); column < end; column += size)
                for (int strip = min(column / bin, strips - 1), c = column - strip * bin;
                     strip >= 0 && c < STRIP_COLUMNS; strip--, c += bin) {
                    const float2 *from = sums + strip * strip_pitch + top * STRIP_COLUMNS + c % 8 * 2 + c / 8;
                    float2 parts[RUN];
#pragma unroll
                    for (int i = 0; i < RUN; i++)
                        parts[i] =
                            unsigned(top + i) < unsigned(rows) ? __ldg(from + i * STRIP_COLUMNS) : float2{};
#pragma unroll
                    for (int i = 0; i < RUN; i++) {
                        float2 part = parts[Sign > 0 ? i : RUN - 1 - i];
                        lags[i] = {lags[i].x + part.x, lags[i].y + Sign * part.y};
                    }
                }
    }

    __device__ void read(int x, int y, float2 (&lags)[RUN]) const
    {
#pragma unroll
        for (float2 &lag : lags)
            lag = {};
        add_half<1>(x, y, lags);
        add_half<-1>(x, y, lags);
    }
};

/* blockIdx is (part of the plane, product, unit). */
__global__ void __launch_bounds__(FOLD_THREADS)
    fold_strips(sky_geometry g, Strips strips, Units units, float2 *lags)
{
    int width = g.size / 2 + 1, task = int(blockIdx.x) * FOLD_THREADS + threadIdx.x;
    int x = task % width, y = task / width * RUN;
    if (y >= g.size)
        return;
    float2 run[RUN];
    Plane(g.size, g.support, strips, units, blockIdx.z, blockIdx.y).read(x, y, run);
#pragma unroll
    for (int i = 0; i < RUN; i++)
        if (y + i < g.size)
            lags[(((int64_t)blockIdx.z * g.products + blockIdx.y) * g.size + y + i) * width + x] = run[i];
}

template <int N>
struct Tile {
    static constexpr int LINES = N / 2, PARTS = N / RADIX, THREADS = LINES * PARTS;
    float2 at[LINES + 1][N + 1]; /* padded, as a warp's lanes have a line each */
    float2 twiddles[N];

    /* The element that a thread holds after a transform. Before it, register j has part + PARTS j. */
    __device__ static int frequency(int part, int j)
    {
        return part + j / PARTS * PARTS + j % PARTS * RADIX;
    }

    /* Forward, by the whole block. It overwrites the tile. */
    __device__ void transform(int line, int part, float2 (&v)[RADIX])
    {
        fft_in_registers(v);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < RADIX; k++)
            at[line][k * PARTS + part] = k ? times(v[k], twiddles[k * part]) : v[k];
        __syncthreads();
#pragma unroll
        for (int first = 0; first < RADIX; first += PARTS) {
            float2 w[PARTS];
#pragma unroll
            for (int i = 0; i < PARTS; i++)
                w[i] = at[line][(first + part) * PARTS + i];
            fft_in_registers(w);
#pragma unroll
            for (int i = 0; i < PARTS; i++)
                v[first + i] = w[i];
        }
    }
};

/* The image is real, so it is the forward transform of the lags' conjugates, and half of their rows will do.
 * Rows 0 and N / 2 have real transforms, and go through as one. So do columns i and i + N / 2. */
template <int N>
__global__ void __launch_bounds__(Tile<N>::THREADS, 2)
    transform_strips(sky_geometry g, Strips strips, Batch batch, bool finishes)
{
    using T = Tile<N>;
    extern __shared__ float2 shared[];
    T &tile = *reinterpret_cast<T *>(shared);
    int product = blockIdx.x, unit = blockIdx.y;
    int line = threadIdx.x % T::LINES, part = threadIdx.x / T::LINES;
    if (threadIdx.x < N)
        sincospif(-2.0F * float(threadIdx.x) / N, &tile.twiddles[threadIdx.x].y,
                  &tile.twiddles[threadIdx.x].x);
    Plane plane(N, g.support, strips, batch.units, unit, product);
    for (int x = threadIdx.x % N, y = threadIdx.x / N * RUN; y <= T::LINES; y += T::THREADS / N * RUN) {
        float2 run[RUN];
        plane.read(x, y, run);
#pragma unroll
        for (int i = 0; i < RUN; i++)
            if (y + i <= T::LINES)
                tile.at[y + i][x] = conjugate(run[i]);
    }
    __syncthreads();

    float2 v[RADIX];
#pragma unroll
    for (int j = 0; j < RADIX; j++) {
        int x = part + T::PARTS * j;
        float2 a = tile.at[line][x], b = line ? float2{} : tile.at[T::LINES][x];
        v[j] = {a.x - b.y, a.y + b.x};
    }
    tile.transform(line, part, v);
    __syncthreads();
#pragma unroll
    for (int j = 0; j < RADIX; j++)
        tile.at[line][T::frequency(part, j)] = v[j];
    __syncthreads();
#pragma unroll
    for (int j = 0; j < RADIX; j++) {
        int y = part + T::PARTS * j, row = (j < RADIX / 2 ? y : N - y) % T::LINES;
        float2 a = tile.at[row][line], b = tile.at[row][line + T::LINES];
        if (j < RADIX / 2)
            v[j] = row ? float2{a.x - b.y, a.y + b.x} : float2{a.x, b.x};
        else
            v[j] = row ? float2{a.x + b.y, b.x - a.y} : float2{a.y, b.y};
    }
    tile.transform(line, part, v);

    const Units &units = batch.units;
    float *to = finishes
                    ? batch.image + sky_plane_of(&g, units.image(unit), product, units.channel(unit)) * N * N
                    : batch.planes + ((int64_t)unit * g.products + product) * N * N;
#pragma unroll
    for (int j = 0; j < RADIX; j++) {
        int y = T::frequency(part, j);
        float *left = to + (finishes ? (N + N / 2 - 1 - y) % N : y) * N + line, *right = left + N / 2;
        float2 old = finishes && g.add ? float2{*left, *right} : float2{};
        *left = old.x + (finishes ? v[j].y : v[j].x);
        *right = old.y + (finishes ? v[j].x : v[j].y);
    }
}

struct Transform {
    decltype(&transform_strips<64>) kernel;
    int threads, shared_bytes;
};

template <int N>
Transform transform_of()
{
    return {transform_strips<N>, Tile<N>::THREADS, sizeof(Tile<N>)};
}

Transform transform_for(int size)
{
    return size == 64 ? transform_of<64>() : size == 128 ? transform_of<128>() : Transform{};
}

} // namespace

lks_status StripReader::prepare(const sky_geometry &g)
{
    Transform t = transform_for(g.size);
    transforms = t.kernel;
    finishes = transforms && g.average == 1 && !g.flatten;
    if (!transforms)
        return load_kernels(fold_strips);
    return cuda_status(
        cudaFuncSetAttribute(t.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, t.shared_bytes),
        "making a plan");
}

void StripReader::fold(const sky_geometry &g, const Strips &strips, const Units &units, float2 *lags,
                       cudaStream_t stream) const
{
    int64_t tasks = parts_of(g.size, RUN) * (g.size / 2 + 1);
    fold_strips<<<dim3(parts_of(tasks, FOLD_THREADS), g.products, units.count), FOLD_THREADS, 0, stream>>>(
        g, strips, units, lags);
}

void StripReader::transform(const sky_geometry &g, const Strips &strips, const Batch &batch,
                            cudaStream_t stream) const
{
    Transform t = transform_for(g.size);
    t.kernel<<<dim3(g.products, batch.units.count), t.threads, t.shared_bytes, stream>>>(g, strips, batch,
                                                                                         finishes);
}
