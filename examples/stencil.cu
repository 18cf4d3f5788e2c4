/* A five-point Laplacian on rows that may be padded. The border is not written, and must stay so. */
#include <lockstep.h>

struct Grid {
    const float *in;
    float *out;
    int64_t rows, columns, in_pitch, out_pitch;
};

static void describe(lks_problem *p)
{
    lks_shape shape = LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "columns"));
    lks_allow_pitch(lks_input(p, "in", LKS_F32, shape), 0);
    lks_buffer *out = lks_output(p, "out", LKS_F32, shape);
    lks_allow_pitch(out, 0);
    lks_allow_unwritten(out);
}

static Grid grid_of(lks_problem *p)
{
    return {(const float *)lks_data(p, "in"),
            (float *)lks_data(p, "out"),
            lks_int(p, "rows"),
            lks_int(p, "columns"),
            lks_pitch(p, "in"),
            lks_pitch(p, "out")};
}

static int reference(lks_problem *p)
{
    Grid g = grid_of(p);
#pragma omp parallel for if (g.rows * g.columns > 65536)
    for (int64_t y = 1; y < g.rows - 1; y++)
        for (int64_t x = 1; x < g.columns - 1; x++) {
            const float *at = g.in + y * g.in_pitch + x;
            g.out[y * g.out_pitch + x] = at[-g.in_pitch] + at[-1] - 4 * at[0] + at[1] + at[g.in_pitch];
        }
    return 0;
}

__global__ void laplacian(Grid g)
{
    int64_t x = blockIdx.x * (int64_t)blockDim.x + threadIdx.x + 1;
    for (int64_t y = blockIdx.y * blockDim.y + threadIdx.y + 1; y < g.rows - 1 && x < g.columns - 1;
         y += gridDim.y * blockDim.y) {
        const float *at = g.in + y * g.in_pitch + x;
        g.out[y * g.out_pitch + x] = (at[-1] + at[1]) + (at[-g.in_pitch] + at[g.in_pitch]) - 4 * at[0];
    }
}

static int on_gpu(lks_problem *p)
{
    Grid g = grid_of(p);
    dim3 blocks((g.columns + 63) / 64, g.rows < 4096 ? (g.rows + 3) / 4 : 1024);
    laplacian<<<blocks, dim3(64, 4), 0, (cudaStream_t)lks_stream(p)>>>(g);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "laplacian", describe, reference);
    lks_add_size(c, "rows", 3, 4096);
    lks_add_size(c, "columns", 3, 4096);
    lks_add_variant(c, "cuda", LKS_CUDA, on_gpu);
}
