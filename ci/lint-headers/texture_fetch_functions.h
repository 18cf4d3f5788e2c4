/* clang-tidy 14 includes this header, which CUDA no longer has. It also lacks these intrinsics. */
__device__ float __ldcg(const float *from);
__device__ unsigned __ldcs(const unsigned *from);
__device__ uint4 __ldcs(const uint4 *from);
__device__ void __stcg(float *to, float value);
template <class... Arguments>
__device__ void __nv_tex_surf_handler(const char *operation, Arguments... arguments);
