/* Hopper's way between pixels and blocked spectra, in two passes whose DCTs are done in registers.
 *
 * Between the passes, a cell's terms are at its own jy. So those that are odd in the lenslet along y are not
 * yet reversed, as lf_cell_slot has them. Reversed, they would lie far from their neighbours in a sector of
 * memory. */
#ifndef ACCEL_LIGHTFIELD_LINES_CUH
#define ACCEL_LIGHTFIELD_LINES_CUH

#include "accel/lightfield/storage.cuh"
#include "accel/runtime/cuda_status.cuh"

/* Both passes take only batches of one class, in a layout for which this holds. */
bool fits_registers(const lf_layout &l);

/* The passes leave out the values of jy from this one on. They lie in a tile's margins, which hold no output,
 * nor any input if it is the only tile. */
inline int cells_in_use(const lf_axis &y, bool back)
{
    return back || y.tiles == 1 ? y.half - y.margin : y.half;
}

/* The cells' butterflies and the DCT along x, from pixels to the spectrum or back. */
lks_status prepare_lines(const lf_layout &l);
lks_status transform_lines(const lf_layout &l, const Batch &batch, float *pixels, bool back,
                           cudaStream_t stream);

/* The DCT along y, in place. */
lks_status transform_columns(const lf_layout &l, const Batch &batch, bool back, cudaStream_t stream);

#endif
