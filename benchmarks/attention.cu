/* Attention with heads of 64, for benchmarks/stand_in.sh. Its plain CPU reference takes minutes at a real
 * shape. Both kernels give a query to each thread and keep a running softmax; they differ in how many keys a
 * step takes. */
#include <lockstep.h>
#include <math.h>
#include <vector>

enum { WIDTH = 64, QUERIES = 128, KEYS = 32 };

static void describe(lks_problem *p)
{
    int64_t heads = lks_int(p, "heads"), n = lks_int(p, "n");
    lks_shape shape = LKS_SHAPE(heads, n, WIDTH);
    for (const char *name : {"q", "k", "v"})
        lks_set_range(lks_input(p, name, LKS_F32, shape), -2, 2);
    lks_output(p, "o", LKS_F32, shape);
    lks_set_work(p, 4.0 * double(heads) * double(n) * double(n) * WIDTH, 0);
}

struct Arrays {
    const float *q, *k, *v;
    float *o;
    int n;
};

static Arrays arrays_of(lks_problem *p)
{
    return {(float *)lks_data(p, "q"), (float *)lks_data(p, "k"), (float *)lks_data(p, "v"),
            (float *)lks_data(p, "o"), int(lks_int(p, "n"))};
}

static int reference(lks_problem *p)
{
    Arrays a = arrays_of(p);
    std::vector<double> weights(a.n);
    for (int64_t row = 0; row < lks_int(p, "heads") * a.n; row++) {
        int64_t first = row / a.n * a.n;
        double total = 0;
        for (int j = 0; j < a.n; j++) {
            double score = 0;
            for (int t = 0; t < WIDTH; t++)
                score += double(a.q[row * WIDTH + t]) * a.k[(first + j) * WIDTH + t];
            total += weights[j] = exp(score / 8);
        }
        for (int t = 0; t < WIDTH; t++) {
            double sum = 0;
            for (int j = 0; j < a.n; j++)
                sum += weights[j] * a.v[(first + j) * WIDTH + t];
            a.o[row * WIDTH + t] = float(sum / total);
        }
    }
    return 0;
}

template <int STEP>
__global__ void attend(Arrays a)
{
    __shared__ float keys[KEYS][WIDTH], values[KEYS][WIDTH];
    int64_t head = int64_t(blockIdx.y) * a.n * WIDTH;
    int row = int(blockIdx.x * QUERIES + threadIdx.x);
    float query[WIDTH], sum[WIDTH] = {}, top = -INFINITY, total = 0;
#pragma unroll
    for (int t = 0; t < WIDTH; t++)
        query[t] = row < a.n ? a.q[head + int64_t(row) * WIDTH + t] / 8 : 0;
    for (int first = 0; first < a.n; first += KEYS) {
        int count = min(KEYS, a.n - first);
        __syncthreads();
        for (int i = int(threadIdx.x); i < KEYS * WIDTH; i += QUERIES) {
            keys[i / WIDTH][i % WIDTH] = i < count * WIDTH ? a.k[head + int64_t(first) * WIDTH + i] : 0;
            values[i / WIDTH][i % WIDTH] = i < count * WIDTH ? a.v[head + int64_t(first) * WIDTH + i] : 0;
        }
        __syncthreads();
        for (int j = 0; j < count; j += STEP) {
            float scores[STEP] = {}, next = top;
#pragma unroll
            for (int s = 0; s < STEP; s++) {
#pragma unroll
                for (int t = 0; t < WIDTH; t++)
                    scores[s] += query[t] * keys[j + s][t];
                next = fmaxf(next, scores[s] = j + s < count ? scores[s] : -INFINITY);
            }
            float shrink = expf(top - next);
            top = next;
            total *= shrink;
#pragma unroll
            for (int s = 0; s < STEP; s++)
                total += scores[s] = expf(scores[s] - top);
#pragma unroll
            for (int t = 0; t < WIDTH; t++) {
                sum[t] *= shrink;
#pragma unroll
                for (int s = 0; s < STEP; s++)
                    sum[t] += scores[s] * values[j + s][t];
            }
        }
    }
#pragma unroll
    for (int t = 0; t < WIDTH; t++)
        if (row < a.n)
            a.o[head + int64_t(row) * WIDTH + t] = sum[t] / total;
}

template <int STEP>
static int on_gpu(lks_problem *p)
{
    Arrays a = arrays_of(p);
    dim3 grid((a.n + QUERIES - 1) / QUERIES, unsigned(lks_int(p, "heads")));
    attend<STEP><<<grid, QUERIES, 0, (cudaStream_t)lks_stream(p)>>>(a);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "attention", describe, reference);
    lks_add_size(c, "heads", 1, 2);
    lks_add_size(c, "n", 1, 160);
    lks_add_variant(c, "plain", LKS_CUDA, on_gpu<1>);
    lks_add_variant(c, "tiled", LKS_CUDA, on_gpu<8>);
}
