/* What a plan runs. A stack is done a group of slices at a time, so that working memory does not grow with
 * it. */
#ifndef ACCEL_TOMOGRAPHY_METHOD_CUH
#define ACCEL_TOMOGRAPHY_METHOD_CUH

#include "accel/runtime/cuda_status.cuh"
#include "accel/runtime/stage.cuh"
#include "accel/tomography/joseph.cuh"

#include <cstdlib>
#include <new>

/* The slices that share one thread's geometry, in the kernels for stacks. */
constexpr int QUAD = 4;

class Method
{
  public:
    lks_ct_options options = {}; /* with the widened detector */
    Scan scan = {};
    size_t conditioning_bytes = 0; /* that the plan needs for each slice of a group */
    int group = 1;                 /* the most slices that `run` takes */

    virtual ~Method() = default;
    /* Called with all of those set but `group`, which it sets. */
    virtual lks_status create() = 0;
    /* The work that depends on the angles alone, once for a stack. */
    virtual void prepare(cudaStream_t)
    {
    }
    /* Launch errors are left for the plan to collect. */
    virtual lks_status run(const float *in, float *out, int slices, cudaStream_t stream) = 0;

  protected:
    /* As many whole quads as fit half a gigabyte, and no more than an even split of the stack needs. */
    void choose_group(size_t bytes_a_slice);

    size_t slice_bytes() const
    {
        return sizeof(float) * scan.side * scan.side;
    }

    size_t sinogram_bytes() const
    {
        return sizeof(float) * scan.angles * scan.bins;
    }
};

/* Each is null if memory ran out. */
Method *new_projection();
Method *new_back_projection();
Method *new_texture_back_projection();
Method *new_fbp();
Method *new_dfi();
Method *new_sirt();
Method *new_sart_by_launches();
Method *new_resident_sart();

/* Whether new_resident_sart can do slices of this side on the current device. */
bool resident_sart_fits(int side);

inline unsigned blocks_for(int64_t items, int64_t a_block)
{
    return static_cast<unsigned>((items + a_block - 1) / a_block);
}

/* Takes over a table from malloc, which may have failed. */
template <class Entry>
lks_status upload_table(Entry *table, int64_t count, DeviceMemory *memory)
{
    lks_status status = table ? memory->upload(table, count * sizeof *table) : out_of_memory("a table");
    free(table);
    return status;
}

#endif
