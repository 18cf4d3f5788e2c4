/* The CUDA plan: it picks a method, turns the angles into views, and feeds the method a conditioned group at
 * a time. */
#include "accel/tomography/conditioner.cuh"
#include "common/options.h"
#include "common/tomography/conditioning.h"

#include <memory>

struct lks_ct_cuda {
    lks_ct_options options; /* with the real detector */
    Conditioner conditioner;
    std::unique_ptr<Method> method;
    DeviceMemory views;
};

namespace
{

/* `order` may be null. */
__global__ void make_views(const double *theta, const int32_t *order, int angles, View *views)
{
    int step = blockIdx.x * blockDim.x + threadIdx.x;
    if (step >= angles)
        return;
    double degrees = degrees_of(theta, order ? order[step] : step, angles);
    View v;
    sincospi(fmod(degrees, 360.0) / 180, &v.sin, &v.cos);
    double m = fmax(fabs(v.cos), fabs(v.sin));
    v.by_rows = fabs(v.cos) >= fabs(v.sin);
    v.step = v.by_rows ? 1 / v.cos : -1 / v.sin;
    v.slope = v.by_rows ? v.sin / v.cos : v.cos / v.sin;
    v.gap = __double2uint_rn((1 - m) * 0x1p32);
    v.scale = static_cast<float>(0x1p-32 / (m * m));
    v.length = static_cast<float>(1 / m);
    views[step] = v;
}

Method *new_method(const lks_ct_options &o)
{
    switch (o.operation) {
    case LKS_CT_PROJECT:
        return new_projection();
    case LKS_CT_BACKPROJECT:
        return o.kernel == LKS_CT_KERNEL_TEXTURE ? new_texture_back_projection() : new_back_projection();
    case LKS_CT_FBP:
        return new_fbp();
    case LKS_CT_DFI:
        return new_dfi();
    case LKS_CT_SIRT:
        return new_sirt();
    default:
        return o.kernel == LKS_CT_KERNEL_BEST && resident_sart_fits(static_cast<int>(o.side))
                   ? new_resident_sart()
                   : new_sart_by_launches();
    }
}

} // namespace

void Method::choose_group(size_t bytes_a_slice)
{
    const int64_t budget = int64_t(512) << 20, most_in_a_grid = 32768;
    int64_t most =
        LESSER(budget / static_cast<int64_t>(GREATER(bytes_a_slice + conditioning_bytes, 1)), most_in_a_grid);
    most = GREATER(most / QUAD, 1) * QUAD;
    int64_t passes = (options.batch + most - 1) / most;
    int64_t quads = (options.batch + passes * QUAD - 1) / (passes * QUAD);
    group = static_cast<int>(LESSER(quads * QUAD, options.batch));
}

lks_status lks_ct_cuda_create(const lks_ct_options *options, lks_ct_cuda **result)
{
    if (!result)
        return bad_input("plan is NULL");
    *result = nullptr;
    TAKE_OPTIONS(lks_ct_options, options);
    TRY(ct_check_options(options));
    CUDA_TRY(cudaFree(nullptr), "opening the GPU");
    std::unique_ptr<lks_ct_cuda> plan(new (std::nothrow) lks_ct_cuda);
    if (plan)
        plan->method.reset(new_method(*options));
    if (!plan || !plan->method)
        return out_of_memory("the tomography plan");
    TRY(plan->views.allocate(options->angles * sizeof(View)));
    plan->options = ct_used_options(options);
    Method &method = *plan->method;
    method.options = ct_widened(&plan->options);
    method.conditioning_bytes = Conditioner::bytes_a_slice(plan->options);
    method.scan = {plan->views.as<View>(),
                   static_cast<int>(options->side),
                   static_cast<int>(options->angles),
                   static_cast<int>(method.options.bins),
                   method.options.center,
                   static_cast<double>(options->side - 1) / 2,
                   ct_least_pixel(&plan->options)};
    TRY(method.create());
    if (ct_is_conditioned(&plan->options))
        TRY(plan->conditioner.create(plan->options, method.group));
    *result = plan.release();
    return success();
}

lks_status lks_ct_cuda_run(lks_ct_cuda *plan, const float *in, const double *theta, float *out, void *stream)
{
    if (!plan)
        return bad_input("plan is NULL");
    Method &method = *plan->method;
    const lks_ct_options *o = &plan->options;
    TRY(ct_check_arrays(o, in, theta, out));
    auto *queue = static_cast<cudaStream_t>(stream);
    {
        Stage stage("geometry");
        make_views<<<blocks_for(o->angles, 64), 64, 0, queue>>>(theta, plan->conditioner.steps(),
                                                                method.scan.angles, plan->views.as<View>());
        plan->conditioner.weigh(theta, queue);
        method.prepare(queue);
    }
    for (int64_t first = 0; first < o->batch; first += method.group) {
        auto slices = static_cast<int>(LESSER(method.group, o->batch - first));
        const float *inputs = in + first * ct_input_elements(o);
        if (ct_is_conditioned(o))
            inputs = plan->conditioner.run(inputs, slices, queue);
        TRY(method.run(inputs, out + first * ct_output_elements(o), slices, queue));
        CUDA_TRY(cudaGetLastError(), "launching tomography's kernels");
    }
    return success();
}

void lks_ct_cuda_destroy(lks_ct_cuda *plan)
{
    delete plan;
}
