/* clang-tidy 14 includes this header, which CUDA no longer has. It also lacks these intrinsics. */
__device__ float __ldcg(const float *from);
template <class T>
__device__ T __ldcs(const T *from);
__device__ void __stcs(float *to, float value);
__device__ void __stcg(float *to, float value);
template <class... Arguments>
__device__ void __nv_tex_surf_handler(const char *operation, Arguments... arguments);
