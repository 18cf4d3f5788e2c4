/* A pixel a thread. Each thread fetches its own taps and every source element that they touch, and stores
 * one element at a time: instructions bound it, long before memory does. */
#ifndef ACCEL_RESIZE_NAIVE_CUH
#define ACCEL_RESIZE_NAIVE_CUH

#include "accel/resize/arithmetic.cuh"
#include "accel/resize/plan.cuh"

template <class A>
__global__ void resize_pixels(ResizeImages stack, ResizeGrid grid)
{
    using T = typename A::Element;
    using Table = Taps<typename A::Weight>;
    const ResizeImages im = stack.from(blockIdx.z);
    int2 at = resize_pixel_of_thread(grid);
    if (at.x >= im.width || at.y >= im.height)
        return;
    Table column = static_cast<const Table *>(grid.columns)[at.x],
          row = static_cast<const Table *>(grid.rows)[at.y];
    T *out = reinterpret_cast<T *>(row_address(im.dst, at.y, im.dst_pitch));
    for (int c = 0; c < im.channels; c++) {
        typename A::Line lines[A::taps];
#pragma unroll
        for (int j = 0; j < A::taps; j++) {
            const T *source = reinterpret_cast<const T *>(
                row_address(im.src, clamp_index(row.first + j, im.src_height), im.src_pitch));
            T p[A::taps];
#pragma unroll
            for (int i = 0; i < A::taps; i++)
                p[i] = source[clamp_index(column.first + i, im.src_width) * im.channels + c];
            lines[j] = A::across(p, column.weight);
        }
        out[at.x * im.channels + c] = A::down(lines, row.weight);
    }
}

#endif
