/* Grids visibilities at their lags where the tensor cores don't (strip_gridder.cu), by gathering: no sum
 * depends on the order in which threads run.
 *
 * The pair (a, b) adds gain_a conj(gain_b) V_ab, times the cross-correlation of the two kernels, around the
 * lag cell_a - cell_b. Only the pairs with row_a >= row_b are taken, as the rest are their conjugates. The
 * antennas are sorted by row, so the pairs of one lag row are a few runs of indices, and need no sorting.
 *
 * A block takes a band of lag rows, one after the other, and a thread one column. For each batch of pairs,
 * every thread first works out some pairs' values and weights, and sets their bits in the masks of the
 * columns that they reach. Then it adds up the pairs in its own column's mask, in order, into a window of
 * rows that it keeps in registers. The window slides down the band, and each row that leaves it is stored.
 *
 * Instruction issue and shared memory bound it. Short baselines far outnumber long ones, so about half of the
 * lanes idle, and the warps with the long ones wait for the others. */
#ifndef ACCEL_RADIO_BASELINES_CUH
#define ACCEL_RADIO_BASELINES_CUH

#include "accel/radio/pairs.cuh"

constexpr int LAG_THREADS = 128;

/* Bands of lag rows. With the kernels' reach each covers band_depth rows, and so overlaps the next. */
constexpr int band_rows(int support)
{
    return support > 1 ? 4 : 1;
}

constexpr int band_depth(int support)
{
    return band_rows(support) + 2 * (support - 1);
}

template <int Support>
constexpr int BAND_ROWS = band_rows(Support);
template <int Support>
constexpr int BAND_DEPTH = band_depth(Support);

struct Bands {
    float2 *sums; /* [units][count][depth][products][size] */
    int count;
};

template <int Support, int Products>
struct PairBatch {
    static constexpr int WIDTH = 2 * Support - 1, PAIRS = Support > 5 ? 128 : 256;
    struct alignas(Support > 1 ? 16 : 8) Record {
        float2 value[Products];
        float along_y[WIDTH];
        int first_column;
        float along_x[WIDTH];
    } records[PAIRS];
    unsigned masks[PAIRS / 32][LAG_THREADS];
};

struct ChannelView {
    const Placed *placed;
    const float *taps;
    const int2 *visibilities;
    int antennas, size, first_column;
};

template <int Products>
__device__ void load_products(const ChannelView &view, const Placed &a, const Placed &b, float weight,
                              float2 (&value)[Products])
{
    if constexpr (Products == 1) {
        int low = min(a.antenna, b.antenna), high = max(a.antenna, b.antenna);
        int2 v = __ldg(view.visibilities + int(paired_index(view.antennas, low, high)));
        value[0] = pair_term(a.gain[0], b.gain[0], v.x, v.y, a.antenna > b.antenna, weight);
    } else {
        pair_products(load_pair(view.visibilities, view.antennas, a.antenna, b.antenna), a.gain, b.gain,
                      weight, value);
    }
}

template <int Support, int Products>
__device__ void record_pair(const ChannelView &view, int a, int b, float weight, int slot,
                            PairBatch<Support, Products> &batch)
{
    Placed first = view.placed[a], second = view.placed[b];
    typename PairBatch<Support, Products>::Record record;
    load_products(view, first, second, weight, record.value);
    float2 taps[2][Support];
#pragma unroll
    for (int i = 0; i < 2 * Support; i++)
        taps[i / Support][i % Support] = __ldg(reinterpret_cast<const float2 *>(view.taps) +
                                               (i < Support ? a : b) * Support + i % Support);
    cross_correlate<Support>(&taps[0][0].x, &taps[1][0].x, record.along_y);
    cross_correlate<Support>(&taps[0][0].x + Support, &taps[1][0].x + Support, record.along_x);

    int column = first.column - second.column - (Support - 1);
    while (column < 0)
        column += view.size;
    while (column >= view.size)
        column -= view.size;
    record.first_column = column;
    batch.records[slot] = record;
    for (int tap = 2 * Support - 2; tap >= view.size; tap--) /* the kernel wraps onto itself */
        batch.records[slot].along_x[tap - view.size] += batch.records[slot].along_x[tap];
    unsigned *masks = batch.masks[slot / 32], bit = 1U << slot % 32;
#pragma unroll
    for (int i = 0; i < 2 * Support - 1; i++, column = column + 1 < view.size ? column + 1 : 0)
        if (unsigned(column - view.first_column) < LAG_THREADS)
            atomicOr(masks + (column - view.first_column), bit);
}

/* The set bits of one column's mask, in order. */
template <int Words>
class MaskReader
{
  public:
    __device__ MaskReader(const unsigned (&masks)[Words][LAG_THREADS], int own) : column(&masks[0][own])
    {
#pragma unroll
        for (int i = 0; i < Words; i++)
            words |= masks[i][own] ? 1U << i : 0;
    }

    /* Negative after the last. It has no branch, so that it can hide among a caller's arithmetic. */
    __device__ int next()
    {
        word = bits ? word : __ffs(words) - 1;
        words = bits ? words : words & (words - 1);
        if (!bits && word >= 0)
            bits = column[word * LAG_THREADS];
        int slot = word * 32 + __ffs(bits) - 1;
        bits &= bits - 1;
        return slot;
    }

  private:
    const unsigned *column;
    unsigned words = 0, bits = 0; /* what is left of the mask's words, and of this word */
    int word = 0;
};

/* Each pair is found two turns ahead, and its weight one, since those loads depend on each other. */
template <int Support, int Products>
__device__ void gather_column(PairBatch<Support, Products> &batch, int own, int column, int size,
                              float2 (&window)[2 * Support - 1][Products])
{
    constexpr int WIDTH = 2 * Support - 1;
    auto weight_of = [&](int slot) {
        const auto &record = batch.records[max(slot, 0)];
        return record.along_x[Support > 1 && slot >= 0 ? wrap(column - record.first_column, size) : 0];
    };
    MaskReader mask(batch.masks, own);
    int slot = mask.next(), next_slot = mask.next();
    float next_weight = weight_of(slot);
    while (slot >= 0) {
        const auto &record = batch.records[slot];
        float weight = next_weight;
        slot = next_slot;
        next_weight = weight_of(slot);
        next_slot = mask.next();
#pragma unroll
        for (int k = 0; k < Products; k++) {
            float2 value = {record.value[k].x * weight, record.value[k].y * weight};
#pragma unroll
            for (int d = 0; d < WIDTH; d++) {
                window[d][k].x += record.along_y[d] * value.x;
                window[d][k].y += record.along_y[d] * value.y;
            }
        }
    }
    for (auto &word : batch.masks)
        word[own] = 0;
}

/* blockIdx is (unit, band, group of columns), so the crowded bands near lag 0 start first. */
template <int Support, int Products>
__global__ void __launch_bounds__(LAG_THREADS, Support > 5 ? 1 : 4)
    grid_baselines(sky_geometry g, Layout layout, Units units, const int2 *visibilities, Bands bands)
{
    constexpr int WIDTH = 2 * Support - 1, PAIRS = PairBatch<Support, Products>::PAIRS;
    __shared__ PairBatch<Support, Products> batch;
    extern __shared__ int before[]; /* for each row r, the pairs of this lag whose b is in an earlier one */
    int unit = blockIdx.x, channel = units.channel(unit);
    int2 occupied = layout.occupied[channel];
    int height = occupied.y, first_lag = blockIdx.y * BAND_ROWS<Support>;
    if (first_lag >= height)
        return;
    ChannelView view = {layout.placed + (int64_t)channel * g.antennas,
                        layout.taps + (int64_t)channel * g.antennas * 2 * Support,
                        visibilities + unit * matrix_elements(g.antennas * g.polarisations, true),
                        g.antennas,
                        g.size,
                        int(blockIdx.z) * LAG_THREADS};
    const int *starts = layout.starts + (int64_t)channel * (layout.rows + 1) + occupied.x;
    /* Short baselines are the most, and each warp has its own scheduler: so blocks differ in which has them.
     */
    int own = (threadIdx.x + 32 * (unit + blockIdx.y)) % LAG_THREADS, column = view.first_column + own;
    float2 *out =
        bands.sums + ((int64_t)unit * bands.count + blockIdx.y) * BAND_DEPTH<Support> * Products * g.size;
    for (auto &word : batch.masks)
        word[own] = 0;
    before[0] = 0;

    float2 window[WIDTH][Products] = {};
#pragma unroll 1
    for (int row = 0; row < BAND_DEPTH<Support>; row++) {
        int lag = first_lag + row, pairs = 0;
        if (row < BAND_ROWS<Support> && lag < height) {
            auto pairs_from = [&](int r) {
                return (starts[r + 1] - starts[r]) * (starts[r + lag + 1] - starts[r + lag]);
            };
            __syncthreads();
            if (threadIdx.x < 32)
                running_sums(height - lag, pairs_from, before + 1);
            __syncthreads();
            pairs = before[height - lag];
        }
        for (int first = 0; first < pairs; first += PAIRS) {
            int count = min(PAIRS, pairs - first);
            for (int slot = threadIdx.x; slot < count; slot += LAG_THREADS) {
                int r = 0, pair = first + slot;
                for (unsigned left = height - lag; left > 1; left -= left / 2)
                    r += before[r + left / 2] <= pair ? left / 2 : 0;
                unsigned across = starts[r + 1] - starts[r], within = pair - before[r];
                int a = starts[r + lag] + within / across, b = starts[r] + within % across;
                if (a != b || !g.remove_autos) /* lag row 0 has each pair both ways round */
                    record_pair(view, a, b, lag ? 1.0F : 0.5F, slot, batch);
            }
            __syncthreads();
            gather_column(batch, own, column, g.size, window);
            __syncthreads();
        }
#pragma unroll
        for (int k = 0; k < Products; k++) {
            if (column < g.size)
                out[(row * Products + k) * g.size + column] = window[0][k];
#pragma unroll
            for (int d = 0; d < WIDTH; d++)
                window[d][k] = d + 1 < WIDTH ? window[d + 1][k] : float2{};
        }
    }
}

#endif
