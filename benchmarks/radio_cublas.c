/* The peer of `correlate` at production sizes: cuBLAS's half-precision product alone, on operands that are
 * already unpacked, giving one real matrix a channel. It prints the median time. */
#include "fixtures/random.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHANNELS = 128, INPUTS = 512, TERMS = 2048, RUNS = 21 };

static void must(int error)
{
    if (error) {
        fprintf(stderr, "CUDA or cuBLAS error %d\n", error);
        exit(3);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

int main(void)
{
    static const uint16_t halves[] = {0, 0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700}; /* 0 to 7 */
    static uint16_t channel[INPUTS * TERMS];
    for (int i = 0; i < INPUTS * TERMS; i++)
        channel[i] = halves[random_bits(1, i) % 8] | random_bits(2, i) % 2 << 15;
    void *a = NULL, *product = NULL;
    must(cudaMalloc(&a, CHANNELS * sizeof channel));
    must(cudaMalloc(&product, sizeof(float) * CHANNELS * INPUTS * INPUTS));
    for (int f = 0; f < CHANNELS; f++)
        must(cudaMemcpy((char *)a + f * sizeof channel, channel, sizeof channel, cudaMemcpyHostToDevice));

    cublasHandle_t cublas = NULL;
    cudaEvent_t marks[RUNS + 1];
    float one = 1, zero = 0, milliseconds[RUNS];
    must(cublasCreate(&cublas));
    for (int i = 0; i <= RUNS; i++) {
        must(cublasGemmStridedBatchedEx(cublas, CUBLAS_OP_T, CUBLAS_OP_N, INPUTS, INPUTS, TERMS, &one, a,
                                        CUDA_R_16F, TERMS, INPUTS * TERMS, a, CUDA_R_16F, TERMS,
                                        INPUTS * TERMS, &zero, product, CUDA_R_32F, INPUTS, INPUTS * INPUTS,
                                        CHANNELS, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
        must(cudaEventCreate(&marks[i]));
        must(cudaEventRecord(marks[i], NULL));
    }
    must(cudaDeviceSynchronize());
    for (int i = 0; i < RUNS; i++)
        must(cudaEventElapsedTime(&milliseconds[i], marks[i], marks[i + 1]));
    qsort(milliseconds, RUNS, sizeof *milliseconds, ascending);
    printf("The bare cuBLAS product takes %.3f ms.\n", milliseconds[RUNS / 2]);
    return 0;
}
