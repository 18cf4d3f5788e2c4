/* What the plan asks of a method, and the PSF that it hands to it. */
#ifndef ACCEL_LIGHTFIELD_PROJECTOR_CUH
#define ACCEL_LIGHTFIELD_PROJECTOR_CUH

#include "accel/runtime/cuda_status.cuh"
#include "common/lightfield/arguments.h"

#include <memory>

struct PsfPlane {
    int reach = 0;
    float largest = 0; /* of the taps' magnitudes */
    DeviceMemory taps; /* [N][N][2 reach + 1][2 reach + 1] */
};

/* A plan's own copy, with each plane cropped to its support. A stored adjoint becomes the PSF whose exact
 * adjoint it is. */
struct DevicePsf {
    lf_psf_facts facts = {};
    std::unique_ptr<PsfPlane[]> planes[2];

    lks_status load(const lks_lightfield_options &o, const float *psf, const float *psf_adjoint);

    const PsfPlane &plane(int z, bool back) const
    {
        return planes[back && facts.stored_adjoint][z];
    }
};

class Projector
{
  public:
    int most_frames = 0; /* in a call */
    lf_summary summary = {};

    virtual ~Projector() = default;
    /* `limit` covers the PSF and what deconvolution keeps, too. The PSF outlives the projector. */
    virtual lks_status open(const lks_lightfield_options &o, const DevicePsf &psf, double limit) = 0;
    virtual lks_status project(int frames, const float *volume, float *image, cudaStream_t stream) = 0;
    virtual lks_status backproject(int frames, const float *image, float *volume, cudaStream_t stream) = 0;
};

/* NULL if memory ran out. */
Projector *new_polyphase_projector();
Projector *new_tiled_projector();

#endif
