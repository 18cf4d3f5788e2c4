/* The area method, a pixel a thread. Whole weights make the sums of an integer image exact, in any order and
 * in either double or 64-bit integers, so both kernels and the CPU get the same pixel. */
#include "accel/resize/arithmetic.cuh"
#include "accel/resize/byte_run.cuh"
#include "accel/resize/plan.cuh"

#include <vector>

namespace
{

struct alignas(16) Span {
    unsigned first, count, head, tail;

    __device__ unsigned weight(unsigned t, unsigned outputs) const
    {
        return t == 0 ? head : t == count - 1 ? tail : outputs;
    }
};

template <class T>
__device__ void store_mean(const ResizeImages &im, const ResizeGrid &grid, int2 at, int channel, double sum)
{
    double mean = sum * grid.area_reciprocal;
    row_address(reinterpret_cast<T *>(im.dst), at.y, im.dst_pitch)[at.x * im.channels + channel] =
        static_cast<T>(std::is_integral_v<T> ? rint(mean) : mean);
}

/* Every tap is weighted, in double, and the conversions bound it. */
template <class T>
__global__ void area_naive(ResizeImages stack, ResizeGrid grid)
{
    const ResizeImages im = stack.from(blockIdx.z);
    int2 at = resize_pixel_of_thread(grid);
    if (at.x >= im.width || at.y >= im.height)
        return;
    Span columns = load_table<Span>(grid.columns, at.x), rows = load_table<Span>(grid.rows, at.y);
    for (int c = 0; c < im.channels; c++) {
        double sum = 0;
        for (unsigned j = 0; j < rows.count; j++) {
            const T *row = row_address(reinterpret_cast<const T *>(im.src), rows.first + j, im.src_pitch);
            for (unsigned i = 0; i < columns.count; i++)
                sum += static_cast<double>(rows.weight(j, im.height)) * columns.weight(i, im.width) *
                       row[(columns.first + i) * im.channels + c];
        }
        store_mean<T>(im, grid, at, c, sum);
    }
}

/* On u8, four pixels of a row at a time. The four stay inside the row, and those outside the span weigh 0. */
template <int channels>
__device__ void add_runs(const ResizeImages &im, const Span &columns, const Span &rows,
                         uint64_t (&sum)[channels])
{
#pragma unroll 1
    for (unsigned done = 0; done < columns.count; done += 4) {
        const unsigned first = min(columns.first + done, im.src_width - 4U);
        unsigned weights[2] = {};
#pragma unroll
        for (unsigned i = 0; i < 4; i++)
            if (unsigned t = first + i - columns.first; t >= done && t < columns.count)
                weights[i / 2] |= columns.weight(t, im.width) << i % 2 * 16;
#pragma unroll 1
        for (unsigned top = 0; top < rows.count; top += 4) {
            ByteRun<4, channels> runs[4];
#pragma unroll
            for (unsigned j = 0; j < 4; j++)
                runs[j].load(row_address(im.src + first * channels, rows.first + min(top + j, rows.count - 1),
                                         im.src_pitch));
#pragma unroll
            for (unsigned j = 0; j < 4; j++) {
                const unsigned weight = top + j < rows.count ? rows.weight(top + j, im.height) : 0;
#pragma unroll
                for (int c = 0; c < channels; c++)
                    sum[c] += uint64_t(weight) * unsigned(runs[j].sum(c, weights, 0));
            }
        }
    }
}

/* All channels go together, integers stay integers, and the taps inside a span, which share one weight, are
 * only added. One load an element bounds it. */
template <class T, int channels, class Sum>
__device__ void add_elements(const ResizeImages &im, const Span &columns, const Span &rows,
                             Sum (&sum)[channels])
{
    const T *corner = reinterpret_cast<const T *>(im.src) + columns.first * channels;
    unsigned last = columns.count - 1;
#pragma unroll 1
    for (unsigned j = 0; j < rows.count; j++) {
        const T *row = row_address(corner, rows.first + j, im.src_pitch);
        Sum ends[channels], inside[channels] = {};
#pragma unroll
        for (int c = 0; c < channels; c++) {
            T head = __ldg(row + c), tail = __ldg(row + last * channels + c);
            ends[c] = Sum(columns.head) * head + (last ? Sum(columns.tail) * tail : 0);
        }
#pragma unroll 2
        for (unsigned i = 1; i < last; i++)
#pragma unroll
            for (int c = 0; c < channels; c++)
                inside[c] += __ldg(row + i * channels + c);
#pragma unroll
        for (int c = 0; c < channels; c++)
            sum[c] += (ends[c] + inside[c] * static_cast<unsigned>(im.width)) * rows.weight(j, im.height);
    }
}

template <class T, int channels, bool by_runs>
__global__ void area_tuned(ResizeImages stack, ResizeGrid grid)
{
    const ResizeImages im = stack.from(blockIdx.z);
    int2 at = resize_pixel_of_thread(grid);
    if (at.x >= im.width || at.y >= im.height)
        return;
    Span columns = load_table<Span>(grid.columns, at.x), rows = load_table<Span>(grid.rows, at.y);
    std::conditional_t<std::is_integral_v<T>, uint64_t, double> sum[channels] = {};
    if (!by_runs || !im.has_inner(rows.first, rows.first + rows.count - 1))
        add_elements<T>(im, columns, rows, sum);
    else if constexpr (by_runs)
        add_runs(im, columns, rows, sum);
#pragma unroll
    for (int c = 0; c < channels; c++)
        store_mean<T>(im, grid, at, c, static_cast<double>(sum[c]));
}

template <class T, bool by_runs = false>
ResizeKernel kernel_for(const lks_resize_options &o)
{
    const ResizeKernel tuned[] = {area_tuned<T, 1, by_runs>, area_tuned<T, 2, by_runs>,
                                  area_tuned<T, 3, by_runs>, area_tuned<T, 4, by_runs>};
    return o.kernel == LKS_RESIZE_KERNEL_NAIVE ? area_naive<T> : tuned[o.channels - 1];
}

lks_status upload_spans(DeviceMemory *table, int64_t source, int64_t output)
{
    std::vector<Span> spans(output);
    for (int64_t x = 0; x < output; x++) {
        resize_span span = resize_span_at(source, output, x);
        spans[x] = {unsigned(span.first), unsigned(span.count), unsigned(span.head), unsigned(span.tail)};
    }
    return table->upload(spans.data(), spans.size() * sizeof spans[0]);
}

} // namespace

lks_status resize_plan_area(lks_resize_cuda *plan)
{
    const lks_resize_options &o = plan->options;
    /* A run's weights have 16 bits and a sign, and it pays only where its four pixels are mostly wanted. */
    const bool by_runs = o.type == LKS_U8 && o.width <= INT16_MAX && o.src_width >= 4 &&
                         o.src_width > 2 * o.width && o.src_height > 2 * o.height;
    resize_plan_pixels(plan, by_runs             ? kernel_for<uint8_t, true>(o)
                             : o.type == LKS_U8  ? kernel_for<uint8_t>(o)
                             : o.type == LKS_U16 ? kernel_for<uint16_t>(o)
                                                 : kernel_for<float>(o));
    plan->grid.area_reciprocal = resize_area_reciprocal(&o);
    TRY(upload_spans(&plan->columns, o.src_width, o.width));
    return upload_spans(&plan->rows, o.src_height, o.height);
}
