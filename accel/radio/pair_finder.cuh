/* A warp's search for the pairs (a, b) whose lag in x falls in one bin, in the order of their lag rows.
 *
 * At a given lag row, the partners of antenna b are one run of the index. A lane looks up a few such runs,
 * and a running sum gives each its place among the pairs. A run that starts within the present batch of 32
 * posts its first pair there, and each lane counts on from the nearest post before it. */
#ifndef ACCEL_RADIO_PAIR_FINDER_CUH
#define ACCEL_RADIO_PAIR_FINDER_CUH

#include "accel/radio/antenna_index.cuh"

#include <type_traits>

/* A pair is (a, b, lag row). Each lag row is padded to a multiple of STEP_PAIRS. */
constexpr unsigned EVERY_LANE = ~0U, PADDING = 1U << 31;
constexpr int STEP_PAIRS = 8;

/* Keeps a value in a register, which the compiler would work out again in every turn of a loop. */
template <class T>
__device__ T kept(T value)
{
    if constexpr (std::is_integral_v<T>)
        asm volatile("" : "+r"(value));
    else
        asm volatile("" : "+l"(value));
    return value;
}

struct Candidate {
    int row, b;
};

struct Search {
    const unsigned *runs;
    int pitch;          /* of a row of them */
    const int *offsets; /* where each b's run is at lag row 0; negative if it has none in this bin */
    const int *limits;  /* for each lag row, and 0 after them: how many b have a row so far above them */
};

class PairFinder
{
  public:
    /* `posts` is 32 words of shared memory. */
    __device__ PairFinder(const Search &search, Candidate first, Candidate end, unsigned *posts)
        : search(search), posts(posts), next_up(first), end(end)
    {
        posts[lane] = 0;
        look_up();
    }

    /* Returns this lane's pair of the next batch, and how many that has. */
    __device__ unsigned next(int &count)
    {
        __syncwarp();
        for (post(); tail < 32 && (next_up.row < end.row || next_up.b < limit); post())
            take_runs();
        __syncwarp();
        unsigned pair = posts[lane], posted = __ballot_sync(EVERY_LANE, pair != 0);
        int behind = __clz(int(posted << (31 - lane)));
        count = min(tail, 32);
        pair = __shfl_sync(EVERY_LANE, pair, lane - behind) + behind;
        pair = lane >= count || pair >= PADDING ? PADDING : pair;
        __syncwarp();
        posts[(lane + 1) % 32] = lane == 31 ? pair + 1 : 0; /* its run may go on */
        place -= count, padding -= count, tail -= count;
        return pair;
    }

  private:
    static constexpr int RUNS = 4;
    static constexpr unsigned POSTED = 1U << 30;

    __device__ void look_up()
    {
        limit = next_up.row < end.row ? search.limits[next_up.row] : next_up.row == end.row ? end.b : 0;
        const int *offsets = search.offsets + next_up.b + lane;
        int left = limit - next_up.b - lane, row_start = next_up.row * search.pitch;
#pragma unroll
        for (int i = 0; i < RUNS; i++) {
            int offset = 32 * i < left ? offsets[32 * i] : -1;
            coming[i] = offset >= 0 ? __ldg(search.runs + (row_start + offset)) : 0;
        }
    }

    __device__ void take_runs()
    {
        /* With their halves exchanged they are no mere copies, which the compiler would make as soon as the
         * next are asked for, and so wait for those. */
        unsigned own = 0;
#pragma unroll
        for (int i = 0; i < RUNS; i++)
            own += runs[i] = __funnelshift_l(coming[i], coming[i], 16);
        int length = int(own & UINT16_MAX), sum = length;
#pragma unroll
        for (int distance = 1; distance < 32; distance *= 2)
            asm volatile(
                "{ .reg .pred p; .reg .b32 x; shfl.sync.up.b32 x|p, %0, %1, 0, -1; @p add.s32 %0, %0, x; }"
                : "+r"(sum)
                : "r"(distance));
        first_pair = POSTED + pack(0, next_up.b + lane, next_up.row);
        place = tail + sum - length;
        tail += __shfl_sync(EVERY_LANE, sum, 31);
        next_up.b += 32 * RUNS;
        if (next_up.b >= limit) {
            next_up = {next_up.row + 1, 0};
            padding = tail & (STEP_PAIRS - 1) ? tail : -1;
            tail = (tail + STEP_PAIRS - 1) & -STEP_PAIRS;
        }
        look_up();
    }

    __device__ void post() const
    {
        unsigned at = place;
#pragma unroll
        for (int i = 0; i < RUNS; at += runs[i] & UINT16_MAX, i++)
            if (runs[i] & UINT16_MAX && at < 32)
                posts[at] = (runs[i] >> 16) + first_pair + pack(0, 32 * i, 0);
        if (padding == lane)
            posts[lane] = PADDING;
    }

    const int lane = kept(int(threadIdx.x % 32));
    const Search &search;
    unsigned *posts;
    Candidate next_up, end; /* `coming` holds the runs from next_up on */
    int limit;
    unsigned coming[RUNS], runs[RUNS] = {}, first_pair = 0;
    int place = 0, padding = -1,
        tail = 0; /* counted from the batch's start: of this lane's runs, and the end */
};

#endif
