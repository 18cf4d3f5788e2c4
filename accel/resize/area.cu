/* The area method, a pixel a thread. Whole weights make the sums of an integer image exact, in any order and
 * in either double or 64-bit integers, so both kernels and the CPU get the same pixel. */
#include "accel/resize/arithmetic.cuh"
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
__global__ void area_naive(ResizeImages im, ResizeGrid grid)
{
    int2 at = resize_pixel_of_thread();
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

/* All channels go together, integers stay integers, and the taps inside a span, which share one weight, are
 * only added. One load an element bounds it. */
template <class T, int channels>
__global__ void area_tuned(ResizeImages im, ResizeGrid grid)
{
    using Sum = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;
    int2 at = resize_pixel_of_thread();
    if (at.x >= im.width || at.y >= im.height)
        return;
    Span columns = load_table<Span>(grid.columns, at.x), rows = load_table<Span>(grid.rows, at.y);
    const T *corner = reinterpret_cast<const T *>(im.src) + columns.first * channels;
    unsigned last = columns.count - 1;
    Sum sum[channels] = {};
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
#pragma unroll
    for (int c = 0; c < channels; c++)
        store_mean<T>(im, grid, at, c, static_cast<double>(sum[c]));
}

template <class T>
ResizeKernel kernel_for(const lks_resize_options &o)
{
    const ResizeKernel tuned[] = {area_tuned<T, 1>, area_tuned<T, 2>, area_tuned<T, 3>, area_tuned<T, 4>};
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
    resize_plan_pixels(plan, o.type == LKS_U8    ? kernel_for<uint8_t>(o)
                             : o.type == LKS_U16 ? kernel_for<uint16_t>(o)
                                                 : kernel_for<float>(o));
    plan->grid.area_reciprocal = resize_area_reciprocal(&o);
    TRY(upload_spans(&plan->columns, o.src_width, o.width));
    return upload_spans(&plan->rows, o.src_height, o.height);
}
