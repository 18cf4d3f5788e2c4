/* A byte histogram in two launches: each block counts into its own row of `partial`, and the rows are then
 * added. */
enum { BINS = 256, BLOCKS = 120 };

static void histogram_cpu(unsigned *counts, const unsigned char *bytes, size_t n)
{
    for (int bin = 0; bin < BINS; bin++)
        counts[bin] = 0;
    for (size_t i = 0; i < n; i++)
        counts[bytes[i]]++;
}

__global__ void count_parts(unsigned *partial, const unsigned char *bytes, size_t n)
{
    __shared__ unsigned own[BINS];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (size_t i = blockIdx.x * BINS + threadIdx.x; i < n; i += BLOCKS * BINS)
        atomicAdd(&own[bytes[i]], 1);
    __syncthreads();
    partial[blockIdx.x * BINS + threadIdx.x] = own[threadIdx.x];
}

__global__ void add_parts(unsigned *counts, const unsigned *partial)
{
    unsigned total = 0;
    for (int block = 0; block < BLOCKS; block++)
        total += partial[block * BINS + threadIdx.x];
    counts[threadIdx.x] = total;
}

static void histogram_gpu(unsigned *counts, const unsigned char *bytes, size_t n, unsigned *partial)
{
    count_parts<<<BLOCKS, BINS>>>(partial, bytes, n);
    add_parts<<<1, BINS>>>(counts, partial);
}
