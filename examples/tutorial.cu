/* A transpose in three steps, as docs/tutorial.md tells it: a first try with a bug, its mending, and a fast
 * one. */
#include <lockstep.h>

struct Matrices {
    const float *in;
    float *out;
    int64_t rows, columns;
};

static void describe(lks_problem *p)
{
    lks_input(p, "in", LKS_F32, LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "columns")));
    lks_output(p, "out", LKS_F32, LKS_SHAPE(lks_int(p, "columns"), lks_int(p, "rows")));
}

static Matrices matrices_of(lks_problem *p)
{
    return {(const float *)lks_data(p, "in"), (float *)lks_data(p, "out"), lks_int(p, "rows"),
            lks_int(p, "columns")};
}

/* In blocks that fit the cache, since a speed-up means little against a careless baseline. */
static int reference(lks_problem *p)
{
    Matrices m = matrices_of(p);
#pragma omp parallel for collapse(2) if (m.rows * m.columns > 65536)
    for (int64_t left = 0; left < m.columns; left += 16)
        for (int64_t top = 0; top < m.rows; top += 16)
            for (int64_t x = left; x < left + 16 && x < m.columns; x++)
                for (int64_t y = top; y < top + 16 && y < m.rows; y++)
                    m.out[x * m.rows + y] = m.in[y * m.columns + x];
    return 0;
}

__global__ void one_each(Matrices m)
{
    int64_t x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x < m.columns && y < m.rows)
        m.out[x * m.rows + y] = m.in[y * m.columns + x];
}

static int first(lks_problem *p)
{
    Matrices m = matrices_of(p);
    one_each<<<dim3(m.columns > 32 ? m.columns / 32 : 1, (m.rows + 7) / 8), dim3(32, 8)>>>(m);
    return 0;
}

static int mended(lks_problem *p)
{
    Matrices m = matrices_of(p);
    one_each<<<dim3((m.columns + 31) / 32, (m.rows + 7) / 8), dim3(32, 8)>>>(m);
    return 0;
}

/* A tile is read by rows and written by rows, and turned in shared memory. Its padding spreads a column over
 * the banks. */
__global__ void through_tiles(Matrices m)
{
    __shared__ float tile[32][33];
    int64_t left = blockIdx.x * 32, top = blockIdx.y * 32;
    for (unsigned y = threadIdx.y; y < 32; y += blockDim.y)
        if (left + threadIdx.x < m.columns && top + y < m.rows)
            tile[y][threadIdx.x] = m.in[(top + y) * m.columns + left + threadIdx.x];
    __syncthreads();
    for (unsigned x = threadIdx.y; x < 32; x += blockDim.y)
        if (left + x < m.columns && top + threadIdx.x < m.rows)
            m.out[(left + x) * m.rows + top + threadIdx.x] = tile[threadIdx.x][x];
}

static int tiled(lks_problem *p)
{
    Matrices m = matrices_of(p);
    dim3 grid((m.columns + 31) / 32, (m.rows + 31) / 32), block(32, lks_int(p, "warps"));
    through_tiles<<<grid, block, 0, (cudaStream_t)lks_stream(p)>>>(m);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "transpose", describe, reference);
    lks_add_size(c, "rows", 1, 4096);
    lks_add_size(c, "columns", 1, 4096);
    lks_add_variant(c, "first", LKS_CUDA, first);
    lks_add_variant(c, "mended", LKS_CUDA, mended);
    lks_add_tuning(lks_add_variant(c, "tiled", LKS_CUDA, tiled), "warps", "2,4,16");
}
