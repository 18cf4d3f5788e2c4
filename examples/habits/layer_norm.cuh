/* A layer norm as it is often written: a warp to a row, float4 loads, the default stream, bfloat16 out. */
#include <cuda_bf16.h>
#include <math.h>

static void layer_norm_cpu(float *out, const float *x, const float *gain, int rows, int width)
{
    for (int row = 0; row < rows; row++, x += width, out += width) {
        float mean = 0, variance = 0;
        for (int i = 0; i < width; i++)
            mean += x[i];
        mean /= width;
        for (int i = 0; i < width; i++)
            variance += (x[i] - mean) * (x[i] - mean);
        for (int i = 0; i < width; i++)
            out[i] = (x[i] - mean) / sqrtf(variance / width + 1e-5F) * gain[i];
    }
}

__device__ float warp_sum(float value)
{
    for (int apart = 16; apart; apart /= 2)
        value += __shfl_xor_sync(~0U, value, apart);
    return value;
}

__global__ void layer_norm_kernel(__nv_bfloat16 *out, const float4 *x, const float4 *gain, int quads)
{
    x += blockIdx.x * (size_t)quads;
    out += blockIdx.x * (size_t)quads * 4;
    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < quads; i += 32)
        sum += (x[i].x + x[i].y) + (x[i].z + x[i].w);
    float mean = warp_sum(sum) / (4 * quads);
    for (int i = threadIdx.x; i < quads; i += 32) {
        float4 d = {x[i].x - mean, x[i].y - mean, x[i].z - mean, x[i].w - mean};
        squares += d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w;
    }
    float scale = rsqrtf(warp_sum(squares) / (4 * quads) + 1e-5F);
    for (int i = threadIdx.x; i < quads; i += 32) {
        float4 v = x[i], g = gain[i];
        out[4 * i] = __float2bfloat16((v.x - mean) * scale * g.x);
        out[4 * i + 1] = __float2bfloat16((v.y - mean) * scale * g.y);
        out[4 * i + 2] = __float2bfloat16((v.z - mean) * scale * g.z);
        out[4 * i + 3] = __float2bfloat16((v.w - mean) * scale * g.w);
    }
}

static void layer_norm_gpu(__nv_bfloat16 *out, const float *x, const float *gain, int rows, int width)
{
    layer_norm_kernel<<<rows, 32>>>(out, (const float4 *)x, (const float4 *)gain, width / 4);
}
