/* The GPU's memory bandwidth and arithmetic rates. Data is random, since zeros draw less power and run
 * faster. */
#include "accel/runtime/cuda_status.cuh"
#include "common/device.h"
#include "common/probes.h"

#include <algorithm>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <functional>
#include <type_traits>

namespace
{

constexpr int threads = 256, loads = 4, chains = 16, steps = 32;

__device__ unsigned mix(size_t i)
{
    unsigned h = static_cast<unsigned>(i) * 2654435761u;
    h = (h ^ h >> 15) * 2246822519u;
    return h ^ h >> 13;
}

__device__ size_t thread_index()
{
    return blockIdx.x * static_cast<size_t>(threads) + threadIdx.x;
}

template <class T>
__global__ void randomise(T *to)
{
    float reach = std::is_integral_v<T> ? 127 : 1;
    to[thread_index()] = static_cast<T>(reach * (static_cast<float>(mix(thread_index())) * 0x1p-31f - 1));
}

__global__ void write_all(uint4 *to)
{
    unsigned h = mix(thread_index());
    to[thread_index()] = make_uint4(h, h * 3, h * 5, h * 7);
}

/* The store all but never happens, and keeps the loads alive. */
__global__ void read_all(const uint4 *from, unsigned *sink)
{
    unsigned sum = 0;
#pragma unroll
    for (int i = 0; i < loads; i++) {
        uint4 v = from[(blockIdx.x * static_cast<size_t>(loads) + i) * threads + threadIdx.x];
        sum += v.x ^ v.y ^ v.z ^ v.w;
    }
    if (sum == 0x12345678)
        *sink = sum;
}

template <class T>
__global__ void multiply_add(T *sink, T factor, int rounds)
{
    T x[chains], sum = 0;
    for (int c = 0; c < chains; c++)
        x[c] = static_cast<T>(threadIdx.x + c);
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < steps * chains; i++)
            x[i % chains] = fma(x[i % chains], factor, T(1));
    for (int c = 0; c < chains; c++)
        sum += x[c];
    if (sum == T(-1))
        *sink = sum;
}

cudaStream_t queue()
{
    return static_cast<cudaStream_t>(cuda_device()->stream());
}

/* A ceiling is the best that was seen. The first run has no gate, since it loads code. */
lks_status best_rate(double work, const std::function<void()> &launch, double *rate)
{
    *rate = 0;
    for (int i = 0; i < 6; i++) {
        device_reading reading;
        cuda_device()->start_clock({i ? 0.05 : 0, false});
        launch();
        cudaError_t launched = cudaGetLastError();
        TRY(cuda_device()->stop_clock(&reading));
        CUDA_TRY(launched, "probing the GPU");
        *rate = std::max(*rate, work / reading.seconds);
    }
    return success();
}

lks_status probe_memory(char *a, char *b, size_t bytes, gpu_rates *rates)
{
    uint4 *words = reinterpret_cast<uint4 *>(a);
    unsigned blocks = bytes / sizeof(uint4) / threads, *sink = reinterpret_cast<unsigned *>(b);
    TRY(best_rate(
        bytes, [=] { write_all<<<blocks, threads, 0, queue()>>>(words); }, &rates->write));
    TRY(best_rate(
        bytes, [=] { read_all<<<blocks / loads, threads, 0, queue()>>>(words, sink); }, &rates->read));
    return best_rate(
        2.0 * bytes, [=] { cudaMemcpyAsync(b, a, bytes, cudaMemcpyDeviceToDevice, queue()); }, &rates->copy);
}

template <class T>
lks_status probe_arithmetic(void *sink, int multiprocessors, double *rate)
{
    const int blocks = 24 * multiprocessors, rounds = 128;
    return best_rate(
        2.0 * blocks * threads * rounds * steps * chains,
        [=] { multiply_add<<<blocks, threads, 0, queue()>>>(static_cast<T *>(sink), T(0.999), rounds); },
        rate);
}

struct Product {
    cublasHandle_t handle;
    char *operands, *result;
    int n;

    template <class T, class Scalar>
    lks_status probe(cudaDataType type, cublasComputeType_t compute, double *rate) const
    {
        const Scalar one = 1, zero = 0;
        T *a = reinterpret_cast<T *>(operands), *b = a + static_cast<size_t>(n) * n;
        cudaDataType result_type = type == CUDA_R_8I ? CUDA_R_32I : type;
        cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
        randomise<<<2 * (n / threads) * n, threads, 0, queue()>>>(a);
        TRY(best_rate(
            2.0 * n * n * n,
            [&] {
                status = cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, a, type, n, b, type, n,
                                      &zero, result, result_type, n, compute, CUBLAS_GEMM_DEFAULT);
            },
            rate));
        *rate = status == CUBLAS_STATUS_SUCCESS ? *rate : 0;
        return success();
    }

    /* The largest order, a power of two, whose two operands fit. */
    Product with_order(int most, size_t element, size_t bytes) const
    {
        Product p = *this;
        for (p.n = most; 2 * element * p.n * p.n > bytes;)
            p.n /= 2;
        return p;
    }
};

lks_status probe_products(const Product &p, size_t bytes, const gpu_facts &gpu, gpu_rates *rates)
{
    /* Most GPUs have few double-precision units, and would take seconds over a large product. */
    Product wide = p.with_order(rates->fma_f64 > 1e12 ? 4096 : 1024, 8, bytes),
            narrow = p.with_order(8192, 4, bytes);
    TRY((wide.probe<double, double>(CUDA_R_64F, CUBLAS_COMPUTE_64F, &rates->product_f64)));
    TRY((narrow.probe<__half, float>(CUDA_R_16F, CUBLAS_COMPUTE_32F, &rates->product_f16)));
    TRY((narrow.probe<int8_t, int32_t>(CUDA_R_8I, CUBLAS_COMPUTE_32I, &rates->product_i8)));
    if (gpu.major < 8)
        return success();
    TRY((narrow.probe<__nv_bfloat16, float>(CUDA_R_16BF, CUBLAS_COMPUTE_32F, &rates->product_bf16)));
    return narrow.probe<float, float>(CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, &rates->product_tf32);
}

} // namespace

lks_status probe_gpu_rates(gpu_rates *rates)
{
    *rates = {};
    gpu_facts gpu;
    TRY(describe_gpu(&gpu));
    size_t bytes = size_t{2} << 30;
    while (3 * bytes > cuda_device()->memory_free() && bytes > std::max(8 * gpu.l2_bytes, size_t{64} << 20))
        bytes /= 2;
    DeviceMemory a, b;
    if (a.allocate(bytes).code || b.allocate(bytes).code)
        return failure(LKS_ERROR_MEMORY, "out of GPU memory: the probe needs %zu MB", 2 * bytes / 1000000);
    TRY(probe_memory(a.as<char>(), b.as<char>(), bytes, rates));
    TRY(probe_arithmetic<float>(b.as<void>(), gpu.multiprocessors, &rates->fma_f32));
    TRY(probe_arithmetic<double>(b.as<void>(), gpu.multiprocessors, &rates->fma_f64));
    Product product = {nullptr, a.as<char>(), b.as<char>(), 0};
    if (cublasCreate(&product.handle) != CUBLAS_STATUS_SUCCESS)
        return failure(LKS_ERROR_UNAVAILABLE, "cuBLAS would not start");
    cublasSetStream(product.handle, queue());
    lks_status status = probe_products(product, bytes, gpu, rates);
    cublasDestroy(product.handle);
    return status;
}
