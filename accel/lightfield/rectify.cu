/* A thread has a rectified pixel. Reading and saving the frames takes far longer than this does. */
#include "accel/runtime/each.cuh"
#include "common/lightfield/rectify.h"

static __global__ void rectify(int64_t count, lf_rectification r, const float *raw, float *image)
{
    EACH_INDEX (i, count) {
        int64_t frame = i;
        int x = take_axis(frame, int(r.x.rectified)), y = take_axis(frame, int(r.y.rectified));
        image[i] = lf_rectified_pixel(&r, raw, frame, y, x);
    }
}

lks_status lf_cuda_rectify(const lf_rectification *r, const float *raw, float *image, void *stream)
{
    return launch_each(rectify, r->frames * r->y.rectified * r->x.rectified,
                       static_cast<cudaStream_t>(stream), *r, raw, image);
}
