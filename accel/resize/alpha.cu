/* The passes before and after a resize of premultiplied floats. */
#include "accel/resize/plan.cuh"
#include "accel/runtime/each.cuh"
#include "common/resize/alpha.h"

namespace
{

__global__ void multiply(int64_t pixels, lks_resize_options o, const char *src, int64_t pitch, float *floats)
{
    EACH_INDEX (i, pixels)
        resize_multiply_pixel(o.type, o.channels, src + i / o.src_width * pitch, i % o.src_width,
                              floats + i * o.channels);
}

__global__ void divide(int64_t pixels, lks_resize_options o, const float *floats, char *dst, int64_t pitch)
{
    EACH_INDEX (i, pixels)
        resize_divide_pixel(o.type, o.channels, floats + i * o.channels, dst + i / o.width * pitch,
                            i % o.width);
}

} // namespace

lks_status resize_plan_alpha(lks_resize_cuda *plan)
{
    const lks_resize_options &o = plan->options, floats = resize_options_of_floats(o);
    const double pixel_bytes = double(resize_batch(&o)) * o.channels * sizeof(float),
                 from = pixel_bytes * double(o.src_height * o.src_width),
                 to = pixel_bytes * double(o.height * o.width);
    if (from + to > 0x1p53)
        return out_of_memory("the resize plan");
    lks_resize_cuda *inner = nullptr;
    TRY(lks_resize_cuda_create(&floats, &inner));
    plan->of_floats.reset(inner);
    TRY(plan->src_floats.allocate(size_t(from)));
    TRY(plan->dst_floats.allocate(size_t(to)));
    TRY(resize_load_kernel(multiply));
    return resize_load_kernel(divide);
}

lks_status resize_run_alpha(lks_resize_cuda *plan, const void *src, int64_t src_pitch, void *dst,
                            int64_t dst_pitch, cudaStream_t stream)
{
    const lks_resize_options &o = plan->options;
    float *from = plan->src_floats.as<float>(), *to = plan->dst_floats.as<float>();
    TRY(launch_each(multiply, resize_batch(&o) * o.src_height * o.src_width, stream, o,
                    static_cast<const char *>(src), src_pitch, from));
    TRY(lks_resize_cuda_run(plan->of_floats.get(), from, 0, to, 0, stream));
    return launch_each(divide, resize_batch(&o) * o.height * o.width, stream, o, to, static_cast<char *>(dst),
                       dst_pitch);
}
