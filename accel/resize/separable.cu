/* Planning nearest, bilinear, cubic and an enlargement by area: the tap tables, the kernel, and its blocks.
 */
#include "accel/resize/marching.cuh"
#include "accel/resize/naive.cuh"
#include "accel/resize/sparse.cuh"
#include "accel/resize/tiled.cuh"

#include <algorithm>
#include <type_traits>
#include <vector>

namespace
{

/* Within this, shared memory does not limit how many blocks share a multiprocessor. The lowest tile may
 * exceed it, but not 48 KB. */
template <class A>
constexpr size_t shared_budget = size_t(Tile<A>::planes < 4 ? 24 : 42) << 10;
const int lowest_tile = RESIZE_THREADS / 32;

template <class Weight>
std::vector<Taps<Weight>> axis_table(lks_resize_method method, int64_t source, int64_t output)
{
    std::vector<Taps<Weight>> table(output);
    for (int64_t x = 0; x < output; x++) {
        resize_taps at = resize_taps_at(method, source, output, x);
        table[x].first = static_cast<int>(at.first);
        if constexpr (std::is_integral_v<Weight>)
            std::copy_n(at.fixed, RESIZE_MAX_TAPS, table[x].weight);
        else
            std::copy_n(at.weight, RESIZE_MAX_TAPS, table[x].weight);
    }
    return table;
}

template <class Weight>
std::vector<Taps<Weight>> coverage_table(const lks_resize_options &o, int64_t source, int64_t output)
{
    std::vector<Taps<Weight>> table(output);
    const double reciprocal = resize_area_reciprocal(&o),
                 unit = std::is_integral_v<Weight> ? 1 : double(source);
    for (int64_t x = 0; x < output; x++) {
        resize_span span = resize_span_at(source, output, x);
        table[x] = {
            int(span.first), 0, {Weight(span.head / unit), Weight(span.count > 1 ? span.tail / unit : 0)}};
        memcpy(&table[x].weight[2], &reciprocal, sizeof reciprocal);
    }
    return table;
}

/* Within a tile, rows share the slots of the source rows that they share, and source rows that nothing reads
 * get none. Returns the most slots that a tile needs. */
template <class Table>
int assign_slots(std::vector<Table> &rows, int taps, int tile_rows)
{
    int most = 0;
    for (size_t y = 0; y < rows.size(); y++) {
        rows[y].slot =
            y % tile_rows ? rows[y - 1].slot + std::min(rows[y].first - rows[y - 1].first, taps) : 0;
        most = std::max(most, rows[y].slot + taps);
    }
    return most;
}

/* The source row in each slot of each band of tiles. A slot that is spare, or that only weights of 0 would
 * read, repeats a row that is read anyway. In float such a weight still passes on a NaN, so its row is kept.
 */
template <class Weight>
std::vector<int> slot_rows(const std::vector<Taps<Weight>> &rows, int taps, const ResizeGrid &grid,
                           int64_t source)
{
    std::vector<int> result(blocks_for(static_cast<int64_t>(rows.size()), grid.block_rows) * grid.slots, -1);
    for (size_t y = 0; y < rows.size(); y++)
        for (int t = 0; t < taps; t++)
            if (rows[y].weight[t] || !std::is_integral_v<Weight>)
                result[y / grid.block_rows * grid.slots + rows[y].slot + t] =
                    static_cast<int>(resize_clamp(rows[y].first + t, source));
    for (auto band = result.begin(); band != result.end(); band += grid.slots) {
        int last = *std::find_if(band, band + grid.slots, [](int row) { return row >= 0; });
        std::for_each(band, band + grid.slots, [&](int &row) { last = row = row < 0 ? last : row; });
    }
    return result;
}

/* The highest tile that fits the budget and still leaves every multiprocessor several. */
template <class A>
lks_status plan_tiles(lks_resize_cuda *plan, std::vector<typename Tile<A>::Table> &rows)
{
    const lks_resize_options &o = plan->options;
    ResizeGrid &grid = plan->grid;
    plan->kernel = resize_tiles<A>;
    plan->blocks_across = blocks_for(o.width * o.channels, Tile<A>::elements);
    grid.shrink = static_cast<float>(o.src_width) / static_cast<float>(o.width);
    grid.channel_reciprocal = static_cast<unsigned>(blocks_for(int64_t(1) << 31, o.channels));
    for (grid.block_rows = TILE_MAX_ROWS;; grid.block_rows /= 2) {
        grid.slots = static_cast<int>(blocks_for(assign_slots(rows, A::taps, grid.block_rows), SLOT_BATCH)) *
                     SLOT_BATCH;
        plan->shared_bytes = sizeof(uint4) * Tile<A>::line_pieces * grid.slots;
        bool plenty = plan->blocks_across * blocks_for(o.height, grid.block_rows) * resize_batch(&o) >=
                      int64_t(4) * plan->multiprocessors;
        if (grid.block_rows == lowest_tile || (plenty && plan->shared_bytes <= shared_budget<A>))
            break;
    }
    std::vector<int> sources = slot_rows(rows, A::taps, grid, o.src_height);
    return plan->slot_rows.upload(sources.data(), sources.size() * sizeof(int));
}

/* Whole weights can be added up exactly, so taps beyond an edge join the one on it. */
void move_taps_inside(std::vector<Taps<int16_t>> &columns, int taps, int64_t source)
{
    for (Taps<int16_t> &column : columns) {
        Taps<int16_t> moved = {static_cast<int>(resize_clamp(column.first, source - taps + 1)), 0, {}};
        for (int t = 0; t < taps; t++) {
            int16_t &weight = moved.weight[resize_clamp(column.first + t, source) - moved.first];
            weight = static_cast<int16_t>(weight + column.weight[t]);
        }
        column = moved;
    }
}

/* Where each was measured to beat tiles. */
template <class A>
bool should_march(const lks_resize_options &o)
{
    const bool colour = o.channels > 2, cubic = A::taps == 4;
    return o.src_width >= A::taps &&
           ((colour && cubic) || o.src_height >= (colour || cubic ? 1 : 3) * o.height);
}

template <class A>
bool should_be_sparse(const lks_resize_options &o)
{
    if (A::taps == 2 && o.type == LKS_F32 && o.channels == 1 && 3 * o.src_width >= 4 * o.width)
        return 3 * o.src_height >= 4 * o.height;
    return o.src_height >= (A::taps == 4 && o.channels == 1 ? 4 : 3) * o.height;
}

/* Blocks are best so high that all of them run at once. Where that is too high, they are made much lower, so
 * that the last round of them is short. */
template <class A, int channels>
lks_status plan_march(lks_resize_cuda *plan, std::vector<Taps<int16_t>> &columns,
                      std::vector<Taps<int16_t>> &rows)
{
    const lks_resize_options &o = plan->options;
    const int low_slots = A::taps == 2 ? 16 : 24; /* measured; more rows share the cubic's extra ones */
    ResizeGrid &grid = plan->grid;
    move_taps_inside(columns, A::taps, o.src_width);
    plan->kernel = resize_marching<A, channels>;
    plan->threads = MARCH_THREADS;
    plan->blocks_across = blocks_for(o.width, MARCH_THREADS);
    auto slots_for = [&](int64_t height) {
        grid.block_rows = static_cast<int>(LESSER(height, MARCH_MAX_ROWS));
        return grid.slots =
                   static_cast<int>(blocks_for(assign_slots(rows, A::taps, grid.block_rows), MARCH_AHEAD)) *
                   MARCH_AHEAD;
    };
    const int64_t bands =
                      int64_t(MARCH_BLOCKS) * plan->multiprocessors / plan->blocks_across / resize_batch(&o),
                  at_once = blocks_for(o.height, GREATER(bands, 1));
    if (!bands || at_once > MARCH_MAX_ROWS || slots_for(at_once) > MARCH_MAX_SLOTS)
        for (int height = MARCH_MAX_ROWS; slots_for(height) > low_slots;)
            height = LESSER(height - 1, height * (low_slots + MARCH_AHEAD) / grid.slots);
    plan->shared_bytes = size_t(March<A, channels>::pitch) * grid.block_rows;
    std::vector<int> sources = slot_rows(rows, A::taps, grid, o.src_height);
    return plan->slot_rows.upload(sources.data(), sources.size() * sizeof(int));
}

template <class A, int channels = 4, class Table>
lks_status plan_tuned(lks_resize_cuda *plan, std::vector<Table> &columns, std::vector<Table> &rows)
{
    if constexpr (channels > 1)
        if (plan->options.channels < channels)
            return plan_tuned<A, channels - 1>(plan, columns, rows);
    if constexpr (A::taps > 1 && sizeof(typename A::Element) == 1) {
        if (should_march<A>(plan->options))
            return plan_march<A, channels>(plan, columns, rows);
    } else if constexpr (A::taps > 1) {
        if (should_be_sparse<A>(plan->options)) {
            using S = Sparse<A, channels>;
            plan->kernel = resize_sparse<A, channels>;
            plan->blocks_across = blocks_for(plan->options.width, S::block_columns);
            plan->grid.block_rows = S::block_rows;
            return success();
        }
    }
    return plan_tiles<A>(plan, rows);
}

template <class Table>
lks_status upload_tables(lks_resize_cuda *plan, const std::vector<Table> &columns,
                         const std::vector<Table> &rows)
{
    TRY(plan->columns.upload(columns.data(), columns.size() * sizeof(Table)));
    return plan->rows.upload(rows.data(), rows.size() * sizeof(Table));
}

template <class T>
lks_status plan_coverage(lks_resize_cuda *plan)
{
    using Weight = typename Coverage<T>::Weight;
    const lks_resize_options &o = plan->options;
    auto rows = coverage_table<Weight>(o, o.src_height, o.height);
    TRY(plan_tiles<Coverage<T>>(plan, rows));
    return upload_tables(plan, coverage_table<Weight>(o, o.src_width, o.width), rows);
}

template <class A>
lks_status plan_method(lks_resize_cuda *plan)
{
    const lks_resize_options &o = plan->options;
    auto columns = axis_table<typename A::Weight>(o.method, o.src_width, o.width);
    auto rows = axis_table<typename A::Weight>(o.method, o.src_height, o.height);
    if (o.kernel == LKS_RESIZE_KERNEL_NAIVE)
        resize_plan_pixels(plan, resize_pixels<A>);
    else
        TRY(plan_tuned<A>(plan, columns, rows));
    return upload_tables(plan, columns, rows);
}

} // namespace

lks_status resize_plan_separable(lks_resize_cuda *plan)
{
    static_assert(LKS_RESIZE_BILINEAR == 0 && LKS_RESIZE_NEAREST == 1 && LKS_RESIZE_CUBIC == 2 &&
                  LKS_RESIZE_AREA == 3);
    static lks_status (*const planners[4][3])(lks_resize_cuda *) = {
        {plan_method<LinearU8>, plan_method<Real<uint16_t, 2>>, plan_method<Real<float, 2>>},
        {plan_method<Nearest<uint8_t>>, plan_method<Nearest<uint16_t>>, plan_method<Nearest<uint32_t>>},
        {plan_method<CubicU8>, plan_method<Real<uint16_t, 4>>, plan_method<Real<float, 4>>},
        {plan_coverage<uint8_t>, plan_coverage<uint16_t>, plan_coverage<float>}};
    return planners[plan->options.method][resize_element_size(plan->options.type) / 2](plan);
}
