/* Planning nearest, bilinear and cubic: the tap tables, and the height of a tile. */
#include "accel/resize/naive.cuh"
#include "accel/resize/tiled.cuh"

#include <algorithm>
#include <type_traits>
#include <vector>

namespace
{

/* Within this, shared memory does not limit how many blocks share a multiprocessor. The lowest tile may
 * exceed it, but not 48 KB. */
const size_t shared_budget = size_t(24) << 10;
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

/* The source row in each slot of each band of tiles. Spare slots repeat a row that is read anyway. */
template <class Table>
std::vector<int> slot_rows(const std::vector<Table> &rows, int taps, const ResizeGrid &grid, int64_t source)
{
    std::vector<int> result(blocks_for(static_cast<int64_t>(rows.size()), grid.block_rows) * grid.slots);
    for (size_t y = 0; y < rows.size(); y++) {
        int *band = &result[y / grid.block_rows * grid.slots];
        for (int slot = rows[y].slot; slot < grid.slots; slot++)
            band[slot] = static_cast<int>(
                resize_clamp(rows[y].first + std::min(slot - rows[y].slot, taps - 1), source));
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
        bool plenty =
            plan->blocks_across * blocks_for(o.height, grid.block_rows) >= int64_t(4) * plan->multiprocessors;
        if (grid.block_rows == lowest_tile || (plenty && plan->shared_bytes <= shared_budget))
            break;
    }
    std::vector<int> sources = slot_rows(rows, A::taps, grid, o.src_height);
    return plan->slot_rows.upload(sources.data(), sources.size() * sizeof(int));
}

template <class A>
lks_status plan_method(lks_resize_cuda *plan)
{
    const lks_resize_options &o = plan->options;
    auto columns = axis_table<typename A::Weight>(o.method, o.src_width, o.width);
    auto rows = axis_table<typename A::Weight>(o.method, o.src_height, o.height);
    /* When no two output rows share a source row, a tile saves nothing, and the pixel kernel at least shares
     * a cubic's sixteen taps among the channels. */
    bool unshared = A::taps == 4 && o.channels > 1 && o.src_height >= A::taps * o.height;
    if (o.kernel == LKS_RESIZE_KERNEL_NAIVE || unshared)
        resize_plan_pixels(plan, resize_pixels<A>);
    else
        TRY(plan_tiles<A>(plan, rows));
    TRY(plan->columns.upload(columns.data(), columns.size() * sizeof columns[0]));
    return plan->rows.upload(rows.data(), rows.size() * sizeof rows[0]);
}

} // namespace

lks_status resize_plan_separable(lks_resize_cuda *plan)
{
    static_assert(LKS_RESIZE_BILINEAR == 0 && LKS_RESIZE_NEAREST == 1 && LKS_RESIZE_CUBIC == 2);
    static lks_status (*const planners[3][3])(lks_resize_cuda *) = {
        {plan_method<LinearU8>, plan_method<Real<uint16_t, 2>>, plan_method<Real<float, 2>>},
        {plan_method<Nearest<uint8_t>>, plan_method<Nearest<uint16_t>>, plan_method<Nearest<uint32_t>>},
        {plan_method<CubicU8>, plan_method<Real<uint16_t, 4>>, plan_method<Real<float, 4>>}};
    return planners[plan->options.method][resize_element_size(plan->options.type) / 2](plan);
}
