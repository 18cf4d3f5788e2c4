/* A device function that kernels in other files call. */
__device__ float softplus(float x)
{
    return fmaxf(x, 0) + log1pf(expf(-fabsf(x)));
}
