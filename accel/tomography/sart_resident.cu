/* SART in one launch, with the slice resident in shared memory from the first angle to the last.
 *
 * Each SM keeps one square tile. For an angle it projects its tile onto the window of bins in the tile's
 * shadow, and publishes that share, stamped with the step. It then adds up all tiles' shares of its own
 * window as they appear, takes the residual and updates its pixels. Only the shares pass through L2, and they
 * are added in a fixed order. On a small slice the latency of that exchange bounds it. A stack gets larger
 * tiles, and several slices at once. */
#include "accel/runtime/attributes.cuh"
#include "accel/tomography/sart.cuh"

#include <climits>

namespace
{

constexpr int WARP = 32, THREADS = 512, WARPS = THREADS / WARP;

struct Tiling {
    int side, across; /* a tile's side, and the tiles across a slice */

    __host__ __device__ int tiles() const
    {
        return across * across;
    }

    /* Odd, so that a column's pixels are in different banks. */
    __host__ __device__ int pitch() const
    {
        return side | 1;
    }

    /* The tile's diagonal, and two bins more at each end. */
    __host__ __device__ int window() const
    {
        return (side - 1) * 1415 / 1000 + 6;
    }

    size_t bytes() const
    {
        return sizeof(float) * side * pitch();
    }
};

/* One word, so that a value and its stamp arrive together with no fence. */
struct alignas(8) Share {
    float value;
    unsigned stamp;
};

struct Job {
    const float *sinograms, *row_sums;
    float *slices;
    /* [2][slices][tiles][window]. Steps alternate. A tile publishes a step only once all the others have
     * published the last, and so have finished reading the one before that. */
    Share *shares;
    int64_t steps;
    float relax;
};

/* A thread is one part of one ray. */
struct alignas(16) Exchange {
    float of_lines[THREADS], of_tiles[THREADS], residuals[THREADS];
    int origins[THREADS + 1]; /* of each tile's window, and then one that no bin is in */
};

__device__ double2 centre_of(const Scan &scan, Tiling tiling, int tile)
{
    double half = (tiling.side - 1) / 2.0;
    return {tile % tiling.across * tiling.side + half - scan.middle,
            /* NOLINTNEXTLINE(bugprone-integer-division): the tile's row is meant */
            scan.middle - tile / tiling.across * tiling.side - half};
}

/* The total reaches the threads of part 0. */
__device__ float add_parts(float *parts, int window, float part)
{
    parts[threadIdx.x] = part;
    __syncthreads();
    float total = 0;
    if (threadIdx.x < window)
#pragma unroll 8
        for (int i = 0, count = THREADS / window; i < count; i++)
            total += parts[i * window + threadIdx.x];
    return total;
}

__device__ void publish(Share *to, Share share)
{
    asm volatile(
        "{ .reg .b64 word; mov.b64 word, {%1, %2}; st.relaxed.gpu.global.b64 [%0], word; }" ::"l"(to),
        "f"(share.value), "r"(share.stamp)
        : "memory");
}

/* Reads a share again, unless it has the stamp already. */
__device__ void refresh(Share &share, const Share *from, unsigned stamp)
{
    asm volatile("{ .reg .pred p; .reg .b64 word; setp.ne.u32 p, %1, %3; mov.b64 word, {%0, %1};"
                 "@p ld.relaxed.gpu.global.b64 word, [%2]; mov.b64 {%0, %1}, word; }"
                 : "+f"(share.value), "+r"(share.stamp)
                 : "l"(from), "r"(stamp));
}

/* A bin's shares from every `stride`th tile, once they all have the stamp. */
__device__ float collect(const Share *shares, unsigned stamp, Tiling tiling, const int *origins, int bin,
                         int first, int stride)
{
    constexpr int AT_ONCE = 7;
    int tiles = tiling.tiles(), window = tiling.window();
    float sum = 0;
    for (; first < tiles; first += AT_ONCE * stride) {
        const Share *from[AT_ONCE];
        Share seen[AT_ONCE];
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            int tile = min(first + i * stride, tiles), at = bin - origins[tile];
            from[i] = shares + (tile * window + at);
            seen[i] = {0, within(at, window) ? ~stamp : stamp};
        }
        for (unsigned late = 1; late;) {
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++)
                refresh(seen[i], from[i], stamp);
            late = 0;
#pragma unroll
            for (Share share : seen)
                late |= share.stamp ^ stamp;
        }
#pragma unroll
        for (Share share : seen)
            sum += share.value;
    }
    return sum;
}

/* visit(row, column) within the patch. */
template <class Visit>
__device__ void each_pixel(const Patch<int> &patch, Visit visit)
{
    for (int column = threadIdx.x % WARP; column < patch.width; column += WARP)
        for (int row = threadIdx.x / WARP; row < patch.height; row += WARPS)
            visit(row, column);
}

/* The same pixels as each_pixel gives a thread, two at a time to hide latency. */
__device__ void update(const Scan &scan, const View &view, const Patch<int> &patch, const float *residuals)
{
    int first = threadIdx.x / WARP;
    double x = patch.left + static_cast<int>(threadIdx.x % WARP) - scan.middle,
           top = scan.middle - (patch.top + first);
    /* NOLINTNEXTLINE(cert-flp30-c): an integer counts the turns */
    for (int column = threadIdx.x % WARP; column < patch.width; column += WARP, x += WARP) {
        double y = top;
        float *pixel = patch.pixels + first * patch.pitch + column;
#pragma unroll 1
        for (int row = first; row < patch.height;
             row += 2 * WARPS, y -= 2 * WARPS, pixel += 2 * WARPS * patch.pitch) {
            bool both = row + WARPS < patch.height;
            float upper = correction(scan, view, x, y, residuals);
            float lower = correction(scan, view, x, both ? y - WARPS : y, residuals);
            pixel[0] = constrained(scan, pixel[0] + upper);
            if (both)
                pixel[WARPS * patch.pitch] = constrained(scan, pixel[WARPS * patch.pitch] + lower);
        }
    }
}

__global__ void __launch_bounds__(THREADS) sart_tiles(Scan scan, Tiling tiling, Job job)
{
    extern __shared__ float pixels[];
    __shared__ Exchange exchange;
    int tiles = tiling.tiles(), pitch = tiling.pitch(), window = tiling.window();
    int ray = threadIdx.x % window, part = threadIdx.x / window, parts = THREADS / window;
    int top = blockIdx.x / tiling.across * tiling.side, left = blockIdx.x % tiling.across * tiling.side;
    Patch<int> patch = {
        pixels, pitch, top, left, min(tiling.side, scan.side - top), min(tiling.side, scan.side - left)};
    double2 own = centre_of(scan, tiling, blockIdx.x), other = centre_of(scan, tiling, threadIdx.x);
    const float *sinogram = job.sinograms + int64_t(blockIdx.y) * scan.angles * scan.bins;
    each_pixel(patch, [&](int row, int column) { pixels[row * pitch + column] = 0; });

    auto shares_of = [&](unsigned stamp) {
        return job.shares + (stamp % 2 * gridDim.y + blockIdx.y) * tiles * window;
    };
    if (threadIdx.x == 0)
        exchange.origins[tiles] = INT_MAX / 2;

    View next = scan.views[0];
    int angle = 0;
    for (int64_t step = 0; step < job.steps; step++) {
        View view = next;
        int origin = whole_part(landing(scan, view, own.x, own.y)) - (window / 2 - 1), bin = origin + ray;
        if (threadIdx.x < tiles)
            exchange.origins[threadIdx.x] =
                whole_part(landing(scan, view, other.x, other.y)) - (window / 2 - 1);
        /* These three loads are not needed until after the exchange. */
        bool leads = part == 0 && within(bin, scan.bins), helps = part < parts && within(bin, scan.bins);
        float measured = leads ? sinogram[int64_t(angle) * scan.bins + bin] : 0;
        float row_sum = leads ? job.row_sums[int64_t(angle) * scan.bins + bin] : 0;
        angle = angle + 1 < scan.angles ? angle + 1 : 0;
        next = scan.views[angle];

        /* A thread for each tile makes sure that it published the last step, which as a rule is long ago. */
        auto last = static_cast<unsigned>(step), stamp = last + 1;
        int tile = THREADS - 1 - threadIdx.x;
        const Share *witness = shares_of(last) + tile * window;
        Share heard = {0, tiles > 1 && tile < tiles ? ~last : last};
        refresh(heard, witness, last);
        __syncthreads();
        float total = helps ? ray_sum(scan, view, bin, patch, part, parts) : 0;
        while (heard.stamp != last)
            refresh(heard, witness, last);
        total = add_parts(exchange.of_lines, window, total);
        if (tiles > 1) {
            if (part == 0)
                publish(shares_of(stamp) + (blockIdx.x * window + ray), {total, stamp});
            total = helps ? collect(shares_of(stamp), stamp, tiling, exchange.origins, bin, part, parts) : 0;
            total = add_parts(exchange.of_tiles, window, total);
        }
        exchange.residuals[threadIdx.x] = job.relax * over_sum(measured - total, row_sum);
        __syncthreads();
        update(scan, view, patch, exchange.residuals - origin);
    }
    float *out = job.slices + (int64_t(blockIdx.y) * scan.side + top) * scan.side + left;
    each_pixel(patch,
               [&](int row, int column) { out[row * scan.side + column] = pixels[row * pitch + column]; });
}

struct Room {
    int blocks = 0; /* that may wait for each other */
    size_t bytes = 0;
};

Room room_on_device()
{
    if (!device_attribute(cudaDevAttrCooperativeLaunch))
        return {};
    int sms = device_attribute(cudaDevAttrMultiProcessorCount);
    return {LESSER(sms, THREADS),
            device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - sizeof(Exchange)};
}

/* The tiling that finishes the stack soonest; its side is 0 if none fits. A step's cost is counted in pixels,
 * with the exchange between tiles at its measured worth. */
Tiling best_tiling(int side, int64_t batch, Room room)
{
    const double exchange_cost = 8000;
    Tiling best = {0, 0};
    double least = INFINITY;
    for (int across = 1; across * across <= room.blocks; across++) {
        Tiling t = {static_cast<int>(blocks_for(side, across)), across};
        if ((across - 1) * t.side >= side || t.window() > THREADS || t.bytes() > room.bytes)
            continue;
        /* NOLINTNEXTLINE(bugprone-integer-division): whole slices are meant */
        double rounds = ceil(static_cast<double>(batch) / (room.blocks / t.tiles()));
        double cost = rounds * ((across > 1 ? exchange_cost : 0) + pow(blocks_for(t.side, WARP) * WARP, 2));
        if (cost < least) {
            least = cost;
            best = t;
        }
    }
    return best;
}

class ResidentSart : public Method
{
    Tiling tiling = {};
    DeviceMemory row_sums, shares;

    size_t share_bytes() const
    {
        return sizeof(Share) * 2 * group * tiling.tiles() * tiling.window();
    }

    lks_status create() override
    {
        Room room = room_on_device();
        tiling = best_tiling(scan.side, options.batch, room);
        group = static_cast<int>(LESSER(room.blocks / tiling.tiles(), options.batch));
        /* The limit is the kernel's, not the plan's, so every plan sets the same one. */
        CUDA_TRY(cudaFuncSetAttribute(sart_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      static_cast<int>(room.bytes)),
                 "making a plan");
        TRY(shares.allocate(share_bytes()));
        return row_sums.allocate(sinogram_bytes());
    }

    void prepare(cudaStream_t stream) override
    {
        sum_rows(scan, row_sums.as<float>(), stream);
    }

    lks_status run(const float *in, float *out, int slices, cudaStream_t stream) override
    {
        Stage stage("sart");
        Job job = {in,
                   row_sums.as<float>(),
                   out,
                   shares.as<Share>(),
                   options.iterations * scan.angles,
                   static_cast<float>(options.relax)};
        CUDA_TRY(cudaMemsetAsync(job.shares, 0, share_bytes(), stream), "launching SART");
        void *arguments[] = {&scan, &tiling, &job};
        return cuda_status(cudaLaunchCooperativeKernel(reinterpret_cast<const void *>(sart_tiles),
                                                       dim3(tiling.tiles(), slices), dim3(THREADS), arguments,
                                                       tiling.bytes(), stream),
                           "launching SART");
    }
};

} // namespace

bool resident_sart_fits(int side)
{
    return best_tiling(side, 1, room_on_device()).side > 0;
}

Method *new_resident_sart()
{
    return new (std::nothrow) ResidentSart;
}
