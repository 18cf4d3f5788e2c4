/* Lockstep's CUDA resize beside NPP's, on the same images. Each result is held to the naive kernel's. */
#include "accel/peers/npp.h"
#include "accel/peers/npp_context.cuh"
#include "benchmarks/cold_timer.cuh"

#include <cmath>
#include <nppi_geometry_transforms.h>

namespace
{

struct Work {
    int batch, src_width, src_height, width, height, channels;
    lks_type type;
    lks_resize_method method;
};

const lks_resize_method bilinear = LKS_RESIZE_BILINEAR, cubic = LKS_RESIZE_CUBIC;
const Work works[] = {{64, 500, 375, 224, 224, 3, LKS_U8, bilinear},
                      {63, 501, 377, 223, 225, 3, LKS_U8, bilinear},
                      {32, 1920, 1080, 640, 360, 3, LKS_U8, bilinear},
                      {31, 1919, 1081, 641, 359, 3, LKS_U8, bilinear},
                      {1, 1920, 1080, 3840, 2160, 3, LKS_U8, cubic},
                      {1, 1919, 1081, 3839, 2161, 3, LKS_U8, cubic},
                      {1, 1920, 1080, 3840, 2160, 3, LKS_U8, bilinear},
                      {1, 1919, 1081, 3839, 2161, 3, LKS_U8, bilinear},
                      {1, 512, 512, 8000, 4000, 1, LKS_U8, bilinear},
                      {1, 512, 512, 8000, 4000, 1, LKS_U8, LKS_RESIZE_NEAREST},
                      {1, 512, 512, 8000, 4000, 1, LKS_U8, cubic},
                      {1, 7680, 4320, 1920, 1080, 3, LKS_U8, bilinear},
                      {1, 7679, 4321, 1921, 1079, 3, LKS_U8, bilinear},
                      {1, 7680, 4320, 1920, 1080, 3, LKS_U8, LKS_RESIZE_AREA},
                      {1, 3840, 2160, 1280, 720, 3, LKS_U8, cubic},
                      {1, 3840, 2160, 1000, 563, 3, LKS_U8, LKS_RESIZE_AREA},
                      {1, 1920, 1080, 3840, 2160, 3, LKS_F32, bilinear},
                      {1, 7680, 4320, 1920, 1080, 3, LKS_F32, bilinear},
                      {1, 4096, 4096, 3000, 3000, 1, LKS_F32, bilinear},
                      {1, 4097, 4095, 3001, 2999, 1, LKS_F32, bilinear}};

template <class T>
double time_lockstep(const lks_resize_options &o, const Buffer<T> &src, const Buffer<T> &dst, int calls)
{
    lks_resize_cuda *plan = nullptr;
    must(lks_resize_cuda_create(&o, &plan));
    double time =
        cold_microseconds([&] { must(lks_resize_cuda_run(plan, src.data, 0, dst.data, 0, nullptr)); }, calls);
    lks_resize_cuda_destroy(plan);
    return time;
}

/* A batch goes through NPP's own call for one, and area through its supersampling. Both are of RGB bytes. */
template <class T>
double time_npp(const Work &w, const lks_resize_options &o, const Buffer<T> &src, const Buffer<T> &dst)
{
    const int src_pitch = int(sizeof(T)) * w.src_width * w.channels,
              pitch = int(sizeof(T)) * w.width * w.channels;
    if (w.batch == 1 && w.method != LKS_RESIZE_AREA)
        return cold_microseconds(
            [&] { must(npp_resize(&o, src.data, src_pitch, dst.data, pitch, nullptr)); });
    NppStreamContext context;
    must(npp_context(nullptr, &context));
    const NppiSize from = {w.src_width, w.src_height}, to = {w.width, w.height};
    const NppiRect all_from = {0, 0, from.width, from.height}, all_to = {0, 0, to.width, to.height};
    std::vector<NppiResizeBatchCXR> images(w.batch);
    for (int i = 0; i < w.batch; i++)
        images[i] = {src.data + i * src.count / w.batch, src_pitch, dst.data + i * dst.count / w.batch,
                     pitch};
    const Buffer<NppiResizeBatchCXR> list(w.batch);
    must(cudaMemcpy(list.data, images.data(), w.batch * sizeof images[0], cudaMemcpyHostToDevice));
    return cold_microseconds([&] {
        NppStatus status = w.batch > 1
                               ? nppiResizeBatch_8u_C3R_Ctx(from, all_from, to, all_to, NPPI_INTER_LINEAR,
                                                            list.data, w.batch, context)
                               : nppiResize_8u_C3R_Ctx(static_cast<const Npp8u *>(images[0].pSrc), src_pitch,
                                                       from, all_from, static_cast<Npp8u *>(images[0].pDst),
                                                       pitch, to, all_to, NPPI_INTER_SUPER, context);
        require(status >= NPP_SUCCESS, "NPP refused the resize");
    });
}

template <class T>
void compare(const Work &w)
{
    lks_resize_options o = {sizeof o,
                            w.src_width,
                            w.src_height,
                            w.width,
                            w.height,
                            w.channels,
                            w.type,
                            w.method,
                            LKS_RESIZE_KERNEL_NAIVE,
                            w.batch,
                            LKS_RESIZE_ALPHA_INDEPENDENT};
    const Buffer<T> src(size_t(w.batch) * w.src_height * w.src_width * w.channels),
        dst(size_t(w.batch) * w.height * w.width * w.channels);
    fill_with_noise(src, 0, 255.9F);
    time_lockstep(o, src, dst, 1);
    const std::vector<T> expected = dst.on_host();
    const double theirs = time_npp(w, o, src, dst);
    o.kernel = LKS_RESIZE_KERNEL_BEST;
    fill_with_noise(dst, 0, 255.9F);
    const double ours = time_lockstep(o, src, dst, COLD_CALLS);
    require(std::equal(expected.begin(), expected.end(), dst.on_host().begin(),
                       [](float a, float b) { return fabsf(a - b) < 1e-4F; }),
            "the tuned kernel disagrees with the naive one");
    const char *const methods[] = {"bilinear", "nearest", "cubic", "area"};
    printf("%2d of %4d x %4d to %4d x %4d, %d of %-3s %-8s  Lockstep %5.1f us  NPP %5.1f us  %.2fx\n",
           w.batch, w.src_width, w.src_height, w.width, w.height, w.channels, sizeof(T) == 1 ? "u8" : "f32",
           methods[w.method], ours, theirs, theirs / ours);
}

} // namespace

int main()
{
    for (const Work &w : works)
        (w.type == LKS_U8 ? compare<uint8_t> : compare<float>)(w);
}
