/* A and its adjoint over all angles, for the methods that are built from them. */
#ifndef ACCEL_TOMOGRAPHY_OPERATORS_CUH
#define ACCEL_TOMOGRAPHY_OPERATORS_CUH

#include "accel/tomography/method.cuh"

/* LANES slices' values at one position, moved as one. */
template <int LANES>
struct alignas(LANES * sizeof(float)) Lanes {
    float at[LANES];
};

/* A quad's kernel takes about twice as long as a single slice's. */
inline bool use_quads(int slices)
{
    return slices > 2;
}

struct Projection {
    const float *slices;
    float *sinograms;
    void *workspace;                  /* projection_workspace_bytes */
    const float *measured, *row_sums; /* if set, the result is (measured - A slices) / row_sums */
};

size_t projection_workspace_bytes(const Scan &scan, int slices);
void project(const Scan &scan, const Projection &job, int slices, cudaStream_t stream);
/* [angles][bins] */
void sum_rows(const Scan &scan, float *row_sums, cudaStream_t stream);

struct BackProjection {
    const float *sinograms;
    int64_t pitch; /* from angle to angle */
    float *slices;
    const float *column_sums; /* if set, relax A' sinograms / column_sums is added to the slices */
    float relax;
};

void back_project(const Scan &scan, const BackProjection &job, int slices, cudaStream_t stream);

#endif
