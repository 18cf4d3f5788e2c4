/* Forty Jacobi sweeps in place, each a launch to relax and a launch to copy back. The border holds the
 * boundary values. */
enum { SWEEPS = 40 };

static void jacobi_cpu(float *u, float *next, int rows, int columns)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int y = 1; y < rows - 1; y++)
            for (int x = 1, at = y * columns + 1; x < columns - 1; x++, at++)
                next[at] = (u[at - columns] + u[at - 1] + u[at + 1] + u[at + columns]) / 4;
        for (int y = 1; y < rows - 1; y++)
            for (int x = 1, at = y * columns + 1; x < columns - 1; x++, at++)
                u[at] = next[at];
    }
}

__global__ void jacobi_step(float *to, const float *from, int rows, int columns, bool relax)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
        at = y * columns + x;
    if (x > 0 && y > 0 && x < columns - 1 && y < rows - 1)
        to[at] = relax ? 0.25F * ((from[at - 1] + from[at + 1]) + (from[at - columns] + from[at + columns]))
                       : from[at];
}

static void jacobi_gpu(float *u, float *next, int rows, int columns)
{
    dim3 block(32, 8), grid((columns + 31) / 32, (rows + 7) / 8);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        jacobi_step<<<grid, block>>>(next, u, rows, columns, true);
        jacobi_step<<<grid, block>>>(u, next, rows, columns, false);
    }
    cudaDeviceSynchronize();
}
