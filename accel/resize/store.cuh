/* Storing a warp's 512 bytes in 16-byte pieces, wherever they start and however few of them are wanted. */
#ifndef ACCEL_RESIZE_STORE_CUH
#define ACCEL_RESIZE_STORE_CUH

#include <cstdint>
#include <cuda_runtime.h>

constexpr int WARP_BYTES = 32 * sizeof(uint4);

__device__ inline uint4 shuffle(uint4 v, int lane)
{
    return make_uint4(__shfl_sync(~0U, v.x, lane), __shfl_sync(~0U, v.y, lane), __shfl_sync(~0U, v.z, lane),
                      __shfl_sync(~0U, v.w, lane));
}

/* Moves the warp's bytes up by 1 to 15 places. Those that fall off the end come round to lane 0. */
__device__ inline uint4 rotate_bytes(uint4 mine, int places, int lane)
{
    uint4 before = shuffle(mine, (lane + 31) % 32);
    unsigned w[8] = {before.x, before.y, before.z, before.w, mine.x, mine.y, mine.z, mine.w};
    int skip = 16 - places;
#pragma unroll
    for (int i = 0; i < 6; i++)
        w[i] = skip & 8 ? w[i + 2] : w[i];
#pragma unroll
    for (int i = 0; i < 5; i++)
        w[i] = skip & 4 ? w[i + 1] : w[i];
    unsigned bits = skip % 4 * 8;
    return make_uint4(__funnelshift_r(w[0], w[1], bits), __funnelshift_r(w[1], w[2], bits),
                      __funnelshift_r(w[2], w[3], bits), __funnelshift_r(w[3], w[4], bits));
}

/* Sixteen lanes store a byte each of one lane's piece, where it is wanted. */
__device__ inline void store_part(char *to, int wanted, uint4 pieces, int owner, int misalignment, int lane)
{
    uint4 piece = shuffle(pieces, owner);
    unsigned word = lane & 8 ? (lane & 4 ? piece.w : piece.z) : (lane & 4 ? piece.y : piece.x);
    int at = (owner * 16 + lane - misalignment) & (WARP_BYTES - 1);
    if (lane < 16 && at < wanted)
        to[at] = static_cast<char>(word >> (lane % 4 * 8));
}

/* Lane L holds bytes 16 L onward. The whole warp must call. */
__device__ inline void store_warp(char *to, int wanted, uint4 piece, int lane)
{
    int misalignment = static_cast<int>(reinterpret_cast<uintptr_t>(to) % 16);
    if (misalignment) {
        piece = rotate_bytes(piece, misalignment, lane);
        store_part(to, wanted, piece, 0, misalignment, lane);
    }
    int at = lane * 16 - misalignment, end = wanted + misalignment;
    if (at >= 0 && at + 16 <= wanted)
        *reinterpret_cast<uint4 *>(to + at) = piece;
    if (end % 16 && end < WARP_BYTES)
        store_part(to, wanted, piece, end / 16, misalignment, lane);
}

#endif
