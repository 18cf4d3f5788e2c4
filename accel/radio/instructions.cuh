/* The PTX that the correlator needs, with what stands in for it before sm_80 and before sm_75. */
#ifndef ACCEL_RADIO_INSTRUCTIONS_CUH
#define ACCEL_RADIO_INSTRUCTIONS_CUH

#include "accel/runtime/shared_memory.cuh"

#include <cstdint>

/* 16 bytes from global to shared memory, or zeros if `from` is not valid. */
__device__ inline void start_copy(uint8_t *to, const uint8_t *from, bool valid)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
                 "r"(valid ? 16 : 0)
                 : "memory");
#else
    *reinterpret_cast<uint4 *>(to) = valid ? *reinterpret_cast<const uint4 *>(from) : uint4{};
#endif
}

__device__ inline void close_copy_group()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int Pending>
__device__ inline void await_copy_groups()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

/* Lane t names the 16 bytes of time t. Lane 4g + c receives bytes 2g (`even`) and 2g + 1 (`odd`) of the eight
 * times that are 2c or 2c + 1 modulo 8: tensor core fragments, but for an order in time that no sum minds. */
__device__ inline void load_transposed(const uint8_t *row, unsigned (&even)[2], unsigned (&odd)[2])
{
    unsigned x[4];
#if __CUDA_ARCH__ >= 750
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                 : "r"(shared_address(row))
                 : "memory");
#else
    int lane = threadIdx.x % 32;
    auto pair_at = [&](int time) -> unsigned {
        const uint8_t *bytes = row + __shfl_sync(~0u, shared_address(row), time) - shared_address(row);
        return reinterpret_cast<const uint16_t *>(bytes)[lane / 4];
    };
    for (int i = 0; i < 4; i++)
        x[i] = pair_at(8 * i + lane % 4 * 2) | pair_at(8 * i + lane % 4 * 2 + 1) << 16;
#endif
    for (int half = 0; half < 2; half++) {
        even[half] = __byte_perm(x[2 * half], x[2 * half + 1], 0x6420);
        odd[half] = __byte_perm(x[2 * half], x[2 * half + 1], 0x7531);
    }
}

__device__ inline char4 as_bytes(unsigned word)
{
    return make_char4(word, word >> 8, word >> 16, word >> 24);
}

/* sum += a b', on signed bytes: a is two sets of 8 x 32, and b is 8 x 32. */
__device__ inline void multiply_add(int (&sum)[4], const unsigned (&a)[2][2], const unsigned (&b)[2])
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
        : "r"(a[0][0]), "r"(a[1][0]), "r"(a[0][1]), "r"(a[1][1]), "r"(b[0]), "r"(b[1]));
#elif __CUDA_ARCH__ >= 750
    for (int set = 0; set < 2; set++)
        for (int half = 0; half < 2; half++)
            asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+r"(sum[2 * set]), "+r"(sum[2 * set + 1])
                : "r"(a[set][half]), "r"(b[half]));
#else
    /* Lane 4g + c holds a quarter of row g of both operands, and sums row g of a with rows 2c and 2c + 1 of
     * b. */
    int lane = threadIdx.x % 32;
#pragma unroll 1
    for (int quarter = 0; quarter < 4; quarter++)
        for (int half = 0; half < 2; half++)
            for (int i = 0; i < 4; i++) {
                char4 x = as_bytes(__shfl_sync(~0u, a[i / 2][half], lane / 4 * 4 + quarter));
                char4 y = as_bytes(__shfl_sync(~0u, b[half], (lane % 4 * 2 + i % 2) * 4 + quarter));
                sum[i] += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
            }
#endif
}

#endif
