/* Brings one slice of a panel to shared memory as it lies in the caller's matrix, whichever way that is, with
 * zeros beyond the matrix's edges.
 *
 * The copies are of 16 aligned bytes. So a row that starts between two such boundaries lands up to three
 * places to the right, and takes one copy more. Rows that are a multiple of four apart have the same shift.
 */
#ifndef ACCEL_GEMM_PATCHES_CUH
#define ACCEL_GEMM_PATCHES_CUH

#include "accel/gemm/split.cuh"
#include "accel/runtime/wgmma.cuh"

namespace split
{

constexpr int CHUNK = 4;           /* values in a copy */
constexpr int QUAD = 4;            /* threads that share a line */
constexpr int HELD = DEPTH / QUAD; /* values of the line that each of them takes from a slice */

/* With ALONG_K, the matrix's rows are the lines. */
template <int LINES, bool ALONG_K>
struct alignas(16) Patch {
    static constexpr int ROWS = ALONG_K ? LINES : DEPTH, COLUMNS = ALONG_K ? DEPTH : LINES;

    /* A warp reads 4 values of k from each of 8 lines. With this padding, unshifted rows share no bank. */
    static constexpr int WIDTH = COLUMNS + (ALONG_K ? QUAD : 32 / QUAD);
    float values[ROWS][WIDTH];

    __device__ static int64_t pitch(const Operand &x)
    {
        return ALONG_K ? x.line_step : x.k_step;
    }

    __device__ static int shift(const Operand &x, int row)
    {
        return int((reinterpret_cast<uintptr_t>(x.data) / sizeof(float) + row * pitch(x)) % CHUNK);
    }

    /* Takes every fourth value of a line, and of the lines 8, 16 and so on below it. The order of k within a
     * slice is free, so long as both operands have the same. */
    class Reader
    {
      public:
        __device__ Reader(const Operand &x, int line)
        {
            int l = threadIdx.x % QUAD, row = ALONG_K ? line : l;
            first = row * WIDTH + shift(x, row) + (ALONG_K ? l : line);
        }

        template <int COUNT>
        __device__ void read(const Patch &from, float (&to)[COUNT][HELD]) const
        {
#pragma unroll
            for (int i = 0; i < COUNT * HELD; i++) {
                int line = i / HELD * 8, l = i % HELD * QUAD;
                to[i / HELD][i % HELD] =
                    (from.values[0] + first)[ALONG_K ? line * WIDTH + l : l * WIDTH + line];
            }
        }

      private:
        int first;
    };

    /* For all of a warpgroup to use. It starts the copies of one slice after another. */
    class Fetcher
    {
      public:
        __device__ Fetcher(const Operand &x, int64_t panel, int64_t first_k)
            : lines(int(LESSER(x.count - panel * TILE, LINES))), start(CHUNK * chunk() - shift(x, row()))
        {
            next = x.data + panel * TILE * x.line_step + first_k * x.k_step + row() * pitch(x) + start;
        }

        __device__ void fetch(const Operand &x, int k_left, Patch &to)
        {
            int rows = (ALONG_K ? lines : k_left) - row();
            int columns = (ALONG_K ? min(k_left, DEPTH) : lines) - start;
            int64_t step = PASS * pitch(x);
            if (rows > ROWS - PASS && columns >= CHUNK) {
#pragma unroll
                for (int i = 0; i < ROWS / PASS; i++)
                    copy_whole(&to.values[row() + i * PASS][CHUNK * chunk()], next + i * step);
            } else {
#pragma unroll
                for (int i = 0; i < ROWS / PASS; i++)
                    copy_some(&to.values[row() + i * PASS][CHUNK * chunk()], next + i * step,
                              i * PASS < rows ? bytes_of(columns) : 0);
            }
            int i = chunk(),
                beyond = COLUMNS - CHUNK * chunk(); /* the threads of a row share out the last copies */
            if (i < ROWS / PASS && start < CHUNK * chunk())
                copy_some(&to.values[row() + i * PASS][COLUMNS], next + i * step + beyond,
                          i * PASS < rows ? bytes_of(columns - beyond) : 0);
            next += DEPTH * x.k_step;
        }

      private:
        static constexpr int CHUNKS = COLUMNS / CHUNK, PASS = WARPGROUP / CHUNKS; /* rows copied at once */
        static_assert(PASS % CHUNK == 0 && ROWS / PASS <= CHUNKS,
                      "a thread has one shift, and one last copy");

        __device__ static int row()
        {
            return threadIdx.x % WARPGROUP / CHUNKS;
        }

        __device__ static int chunk()
        {
            return threadIdx.x % CHUNKS;
        }

        __device__ static void copy_whole(float *to, const float *from)
        {
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
                         : "memory");
        }

        __device__ static int bytes_of(int columns_left)
        {
            return min(max(columns_left, 0), CHUNK) * int(sizeof(float));
        }

        /* Makes up the chunk with zeros. */
        __device__ static void copy_some(float *to, const float *from, int bytes)
        {
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
                         "r"(bytes)
                         : "memory");
        }

        const float *next;
        int lines, start; /* the column at which this thread's chunk starts */
    };
};

} // namespace split

#endif
