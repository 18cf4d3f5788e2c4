#include "accel/peers/npp.h"

#include "accel/peers/npp_context.cuh"

#include <climits>
#include <nppi_geometry_transforms.h>

namespace
{

template <class T>
using Resize = NppStatus (*)(const T *, int, NppiSize, NppiRect, T *, int, NppiSize, NppiRect, int,
                             NppStreamContext);

template <class T>
lks_status call(Resize<T> one, Resize<T> three, Resize<T> four, const lks_resize_options &o, const void *src,
                int src_pitch, void *dst, int dst_pitch, const NppStreamContext &context)
{
    Resize<T> resize = o.channels == 1 ? one : o.channels == 3 ? three : four;
    int mode = o.method == LKS_RESIZE_NEAREST ? NPPI_INTER_NN
               : o.method == LKS_RESIZE_CUBIC ? NPPI_INTER_CUBIC
                                              : NPPI_INTER_LINEAR;
    NppiSize from = {int(o.src_width), int(o.src_height)}, to = {int(o.width), int(o.height)};
    NppStatus status =
        resize(static_cast<const T *>(src), src_pitch, from, {0, 0, from.width, from.height},
               static_cast<T *>(dst), dst_pitch, to, {0, 0, to.width, to.height}, mode, context);
    if (status == NPP_NOT_EVEN_STEP_ERROR || status == NPP_ALIGNMENT_ERROR)
        return failure(LKS_ERROR_UNAVAILABLE, "NPP needs rows that are aligned to whole pixels");
    return status < NPP_SUCCESS ? failure(LKS_ERROR_FAILED, "NPP returned %d", int(status)) : success();
}

} // namespace

lks_status npp_resize(const lks_resize_options *options, const void *src, int64_t src_pitch, void *dst,
                      int64_t dst_pitch, void *stream)
{
    const lks_resize_options &o = *options;
    if (o.channels == 2 || o.method == LKS_RESIZE_AREA)
        return failure(LKS_ERROR_UNAVAILABLE, "NPP has no such resize");
    if (src_pitch * o.src_height > INT_MAX || dst_pitch * o.height > INT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "NPP takes images below 2 GB");
    NppStreamContext context;
    TRY(npp_context(static_cast<cudaStream_t>(stream), &context));
    int from = int(src_pitch), to = int(dst_pitch);
    if (o.type == LKS_U8)
        return call<Npp8u>(nppiResize_8u_C1R_Ctx, nppiResize_8u_C3R_Ctx, nppiResize_8u_C4R_Ctx, o, src, from,
                           dst, to, context);
    if (o.type == LKS_U16)
        return call<Npp16u>(nppiResize_16u_C1R_Ctx, nppiResize_16u_C3R_Ctx, nppiResize_16u_C4R_Ctx, o, src,
                            from, dst, to, context);
    return call<Npp32f>(nppiResize_32f_C1R_Ctx, nppiResize_32f_C3R_Ctx, nppiResize_32f_C4R_Ctx, o, src, from,
                        dst, to, context);
}
