/* Gridding as a gather, so that it needs no atomics and repeats bit for bit.
 *
 * The half turn is cut into sectors, and the spokes are sorted by sector. A cell looks up the spokes that
 * pass within reach of it, and walks along each one for the few samples that do. The weight is shared by four
 * slices. Most cells meet three or four spokes, but those near the origin meet all of them: there a warp
 * takes one cell, and those blocks start first. */
#include "accel/tomography/gridding.cuh"

#include "accel/tomography/operators.cuh"

#include <math_constants.h>

/* Sample j lies at j (step + rest), in cells. Two floats hold that well enough to take a cell's position from
 * it. */
struct alignas(16) Gridding::Spoke {
    float2 step, rest, inverse_step;
    int angle;
};

namespace
{

using Layout = Gridding::Layout;
using Spoke = Gridding::Spoke;

constexpr int WARP = 32, WARPS = 8, THREADS = WARP * WARPS;
/* A block's cells are TILE x TILE, and a warp's 8 x 4. The eight threads whose loads L1 serves together have
 * 4 x 2, which meet the fewest spokes. */
constexpr int TILE = 16;
constexpr int CORE = 48; /* cells within this of the origin get a warp each */

/* Rows run downward, so a view's spoke points along (cos, -sin). */
__global__ void find_sectors(Layout g)
{
    int angle = blockIdx.x * THREADS + threadIdx.x;
    if (angle >= g.scan.angles)
        return;
    double half_turns = atan2(-g.scan.views[angle].sin, g.scan.views[angle].cos) / CUDART_PI + 1;
    g.sector_of[angle] = static_cast<int>(half_turns * g.sectors) % g.sectors;
}

/* A warp counts the spokes ahead of one sector, or of one spoke. */
__global__ void place_spokes(Layout g)
{
    int item = blockIdx.x * WARPS + threadIdx.x / WARP, angle = item - (g.sectors + 1), ahead = 0;
    if (angle >= g.scan.angles)
        return;
    int sector = angle < 0 ? item : g.sector_of[angle];
    for (int i = threadIdx.x % WARP; i < g.scan.angles; i += WARP)
        ahead += g.sector_of[i] < sector + (i < angle);
    for (int offset = WARP / 2; offset; offset /= 2)
        ahead += __shfl_down_sync(~0U, ahead, offset);
    if (threadIdx.x % WARP)
        return;
    if (angle < 0) {
        g.first_spoke[item] = ahead;
        return;
    }
    double x = g.scan.views[angle].cos * g.side / g.length, y = -g.scan.views[angle].sin * g.side / g.length;
    float2 step = {static_cast<float>(x), static_cast<float>(y)};
    auto inverse = [](float value) { return fabsf(value) > 1e-20F ? 1 / value : 1e20F; };
    g.spokes[ahead] = {step,
                       {static_cast<float>(x - step.x), static_cast<float>(y - step.y)},
                       {inverse(step.x), inverse(step.y)},
                       angle};
}

__device__ float semicircle(float distance)
{
    float square = __saturatef(fmaf(distance * (-1.0F / (CT_REACH * CT_REACH)), distance, 1)), root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(square));
    return root;
}

__device__ float exp2_of(float x)
{
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

template <int LANES>
struct alignas(LANES > 1 ? 16 : 8) Samples {
    float2 lanes[LANES];
};

template <int LANES>
struct Cell {
    const Samples<LANES> *spectra;
    float2 sum[LANES];

    __device__ void add_spoke(const Layout &g, const Spoke &spoke, float x, float y)
    {
        /* NOLINTNEXTLINE(bugprone-integer-division): a whole bin is meant */
        float per_cell = static_cast<float>(g.length) / g.side, last = g.length / 2;
        float nearest = rintf((x * spoke.step.x + y * spoke.step.y) * per_cell * per_cell);
        float dx = fmaf(nearest, spoke.rest.x, fmaf(nearest, spoke.step.x, -x));
        float dy = fmaf(nearest, spoke.rest.y, fmaf(nearest, spoke.step.y, -y));
        /* The samples within reach on both axes, counted from the nearest. */
        float2 middle = {-dx * spoke.inverse_step.x, -dy * spoke.inverse_step.y};
        float2 reach = {CT_REACH * fabsf(spoke.inverse_step.x), CT_REACH * fabsf(spoke.inverse_step.y)};
        float from = ceilf(fmaxf(fmaxf(middle.x - reach.x, middle.y - reach.y), -last - nearest));
        float to = fminf(fminf(middle.x + reach.x, middle.y + reach.y), last - nearest);
        const Samples<LANES> *row = spectra + int64_t(spoke.angle) * (g.length / 2 + 1);
        int j = static_cast<int>(nearest + from);
#pragma unroll 2
        /* NOLINTNEXTLINE(cert-flp30-c,clang-analyzer-security.FloatLoopCounter): whole numbers */
        for (float t = from; t <= to; t++, j++) {
            float roots = semicircle(fmaf(t, spoke.step.x, dx)) + semicircle(fmaf(t, spoke.step.y, dy));
            float weight = exp2_of(fmaf(roots, CT_BETA * CUDART_L2E_F, -2 * CT_BETA * CUDART_L2E_F)),
                  conjugated = j < 0 ? -weight : weight;
            Samples<LANES> samples = row[abs(j)];
            for (int lane = 0; lane < LANES; lane++) {
                float2 sample = samples.lanes[lane];
                sum[lane] = {fmaf(weight, sample.x, sum[lane].x), fmaf(conjugated, sample.y, sum[lane].y)};
            }
        }
    }

    /* Every `stride`th of the spokes that pass near (x, y), from the `skip`th. */
    __device__ void add_spokes(const Layout &g, float x, float y, int skip, int stride)
    {
        const float reach = CT_REACH * 1.4143F, slack = 1e-6F;
        float radius = sqrtf(x * x + y * y);
        /* NOLINTNEXTLINE(bugprone-integer-division): a whole cell is meant */
        if (radius > g.side / 2 + reach)
            return;
        int first = 0, count = g.scan.angles;
        if (radius > 2 * reach) { /* then the spokes are within a sixth of a half turn on each side */
            float middle = atan2f(y, x) / CUDART_PI_F + 2, half = asinf(reach / radius) / CUDART_PI_F + slack;
            int from = static_cast<int>((middle - half) * g.sectors) % g.sectors;
            int to = static_cast<int>((middle + half) * g.sectors) % g.sectors;
            first = g.first_spoke[from];
            count = g.first_spoke[to + 1] - first + (to < from ? g.scan.angles : 0);
        }
        for (int i = first + skip; i < first + count; i += stride)
            add_spoke(g, Spoke(g.spokes[i < g.scan.angles ? i : i - g.scan.angles]), x, y);
    }
};

__host__ __device__ int core_of(const Layout &g)
{
    return LESSER(CORE, g.side / 2);
}

__host__ __device__ int core_blocks(const Layout &g)
{
    return (2 * core_of(g) * core_of(g) + WARPS - 1) / WARPS;
}

__host__ __device__ int tiles_across(const Layout &g)
{
    return g.side / 2 / TILE + 1;
}

template <int LANES>
__global__ void __launch_bounds__(THREADS)
    gather_cells(Layout g, const float2 *__restrict__ spectra, HalfPlanes grids, int slices)
{
    int core = core_of(g), half = g.side / 2, warp = threadIdx.x / WARP, thread = threadIdx.x % WARP;
    int tile = static_cast<int>(blockIdx.x) - core_blocks(g), x = 0, y = 0;
    bool shared = tile < 0;
    if (shared) {
        int cell = blockIdx.x * WARPS + warp;
        x = cell % core;
        y = cell / core - core;
    } else { /* bands of tiles go outward from y = 0, on either side in turn */
        int band = tile / tiles_across(g);
        x = tile % tiles_across(g) * TILE + warp % 2 * 8 + thread / 8 % 2 * 4 + thread % 4;
        y = (band % 2 ? ~(band / 2) : band / 2) * TILE + warp / 2 * 4 + thread / 16 * 2 + thread / 4 % 2;
    }
    if (x > half || y < -half || y >= half || shared != (x < core && y >= -core && y < core))
        return;

    Cell<LANES> cell = {};
    int64_t first = blockIdx.y * LANES;
    cell.spectra =
        reinterpret_cast<const Samples<LANES> *>(spectra + first * g.scan.angles * (g.length / 2 + 1));
    /* The grid is periodic, so a cell at its edge is also within reach of the opposite edge's samples. */
#pragma unroll 1
    for (int alias = 0; alias < 4; alias++) {
        int at_x = alias % 2 ? x - g.side : x, at_y = alias < 2 ? y : y < 0 ? y + g.side : y - g.side;
        if (max(abs(at_x), abs(at_y)) < half + CT_REACH)
            cell.add_spokes(g, at_x, at_y, shared ? thread : 0, shared ? WARP : 1);
    }
    for (int lane = 0; lane < LANES; lane++) {
        float2 sum = cell.sum[lane];
        for (int offset = WARP / 2; shared && offset; offset /= 2)
            sum = {sum.x + __shfl_down_sync(~0U, sum.x, offset),
                   sum.y + __shfl_down_sync(~0U, sum.y, offset)};
        if (first + lane < slices && (!shared || thread == 0))
            grids.cells[(y < 0 ? y + g.side : y) * grids.row_step + (first + lane) * grids.slice_step + x] =
                y % 2 ? float2{-sum.x, -sum.y} : sum;
    }
}

} // namespace

lks_status Gridding::create(const Scan &scan, int length, int grid_side)
{
    int sectors = 4 * grid_side; /* each is under half a cell wide at the rim */
    TRY(sector_of.allocate(scan.angles * sizeof(int)));
    TRY(first_spoke.allocate((sectors + 1) * sizeof(int)));
    TRY(spokes.allocate(scan.angles * sizeof(Spoke)));
    layout = {
        scan, length, grid_side, sectors, sector_of.as<int>(), first_spoke.as<int>(), spokes.as<Spoke>()};
    return success();
}

void Gridding::sort_spokes(cudaStream_t stream) const
{
    find_sectors<<<blocks_for(layout.scan.angles, THREADS), THREADS, 0, stream>>>(layout);
    place_spokes<<<blocks_for(layout.sectors + 1 + layout.scan.angles, WARPS), THREADS, 0, stream>>>(layout);
}

int Gridding::lanes_for(int slices)
{
    return use_quads(slices) ? QUAD : 1;
}

void Gridding::gather(const float2 *spectra, HalfPlanes grids, int slices, cudaStream_t stream) const
{
    unsigned blocks = core_blocks(layout) + tiles_across(layout) * 2 * blocks_for(layout.side / 2, TILE);
    int lanes = lanes_for(slices);
    auto kernel = lanes > 1 ? gather_cells<QUAD> : gather_cells<1>;
    kernel<<<dim3(blocks, blocks_for(slices, lanes)), THREADS, 0, stream>>>(layout, spectra, grids, slices);
}
