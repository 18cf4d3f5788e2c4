/* Ports that are wrong on purpose about sizes, addresses and layout. */
#include "port.h"

REFERENCE(map, vector_work, w.n)
{
    w.y[i] = affine(w.x[i]);
}

PORT(tail_skipped, vector_work, w.n / 4 * 4)
{
    map(i, w);
}

PORT(tail_overrun, vector_work, (w.n + 63) / 64 * 64)
{
    map(i, w);
}

PORT(writes_after, vector_work, w.n)
{
    map(i, w);
    if (i == w.n - 1)
        w.y[w.n] = 0;
}

PORT(writes_before, vector_work, w.n)
{
    map(i, w);
    if (i == 0)
        w.y[-1] = 0;
}

/* These two fetch a neighbour and don't use it, so every value is right. */
PORT(reads_after, vector_work, w.n)
{
    float next = ((volatile float *)w.x)[i + 1];
    w.y[i] = i < w.n || next > 0 ? affine(w.x[i]) : 0;
}

PORT(reads_before, vector_work, w.n)
{
    float previous = ((volatile float *)w.x)[i - 1];
    w.y[i] = i < w.n || previous > 0 ? affine(w.x[i]) : 0;
}

PORT(smallest_sizes, vector_work, w.n)
{
    w.y[i] = affine(w.x[w.n > 2 ? i : 0]) + (w.n == 1);
}

#ifdef __CUDACC__
typedef float4 quad;
#else
typedef float quad __attribute__((vector_size(16)));
#endif

PORT(vector_loads, vector_work, (w.n + 3) / 4)
{
    if (4 * i + 4 > w.n) {
        for (int64_t j = 4 * i; j < w.n; j++)
            map(j, w);
        return;
    }
#ifdef __CUDACC__
    quad v = ((const quad *)w.x)[i];
    ((quad *)w.y)[i] = make_float4(affine(v.x), affine(v.y), affine(v.z), affine(v.w));
#elif defined(__x86_64__)
    quad v; /* a compiler may choose a load that forgives, so this one is spelt out */
    __asm__("movaps %1, %0" : "=x"(v) : "m"(((const quad *)w.x)[i]));
    for (int j = 0; j < 4; j++)
        w.y[4 * i + j] = affine(v[j]);
#else
    if ((uintptr_t)w.x % sizeof(quad) == 0)
        for (int j = 0; j < 4; j++)
            map(4 * i + j, w);
#endif
}

static void describe_bytes(lks_problem *p)
{
    lks_output(p, "y", LKS_U8, LKS_SHAPE(lks_int(p, "n")));
    lks_input(p, "x", LKS_U8, LKS_SHAPE(1));
}

REFERENCE(count_up, vector_work, w.n)
{
    ((uint8_t *)w.y)[i] = (uint8_t)(i + *(uint8_t *)w.x);
}

PORT(index_32_bits, vector_work, w.n)
{
    int32_t narrow = (int32_t)i;
    if (narrow >= 0)
        count_up(narrow, w);
}

static void describe_image(lks_problem *p)
{
    lks_shape shape = LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "n"));
    lks_allow_pitch(lks_input(p, "x", LKS_F32, shape), 0);
    lks_allow_pitch(lks_output(p, "y", LKS_F32, shape), 0);
}

REFERENCE(map_image, matrix_work, w.rows *w.n)
{
    w.y[i / w.n * w.y_pitch + i % w.n] = affine(w.x[i / w.n * w.x_pitch + i % w.n]);
}

PORT(stride_ignored, matrix_work, w.rows *w.n)
{
    w.y[i / w.n * w.y_pitch + i % w.n] = affine(w.x[i]);
}

PORT(axes_swapped, matrix_work, w.rows *w.n)
{
    int64_t from = i % w.rows * w.n + i / w.rows;
    w.y[i / w.n * w.y_pitch + i % w.n] = affine(w.x[from / w.n * w.x_pitch + from % w.n]);
}

PORT(last_columns_skipped, matrix_work, w.rows *w.n)
{
    if (w.n <= 32 || i % w.n < w.n / 32 * 32)
        map_image(i, w);
}

#ifdef __CUDACC__
__global__ void map_by_rows(work w)
{
    for (int64_t column = threadIdx.x; column < w.n; column += blockDim.x)
        map_image(blockIdx.y * w.n + column, w);
}
#endif

/* A row to a block along y. The host's twin is a row counter of 16 bits. */
static int run_rows_in_grid(lks_problem *p)
{
    work w = matrix_work(p);
#ifdef __CUDACC__
    map_by_rows<<<dim3(1, w.rows), 64, 0, (cudaStream_t)lks_stream(p)>>>(w);
#else
    LOOP(map_image, (uint16_t)w.rows * w.n, w);
#endif
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = add_case(registry, "map", describe_vector, run_map, 0, 1 << 16);
    ADD(c, tail_skipped);
    ADD(c, tail_overrun);
    ADD(c, writes_after);
    ADD(c, writes_before);
    ADD(c, reads_after);
    ADD(c, reads_before);
    ADD(c, smallest_sizes);

    c = add_case(registry, "unaligned", describe_vector, run_map, 0, 1 << 16);
    lks_promise_alignment(c, 4);
    ADD(c, vector_loads);

    ADD(add_case(registry, "bytes", describe_bytes, run_count_up, 0, 1 << 16), index_32_bits);

    c = add_case(registry, "image", describe_image, run_map_image, 1 << 17, 256);
    ADD(c, stride_ignored);
    ADD(c, axes_swapped);
    ADD(c, last_columns_skipped);
    ADD(c, rows_in_grid);
}
