"""One computation in each of the ways that Python reaches a GPU. All of them are right."""

import functools

import cupy
import torch
import triton
import triton.language as tl
from torch.utils.cpp_extension import load_inline

import lockstep


@lockstep.case(
    x="f32[n]", y="f32[n]", n=(1, 1 << 20), sweeps=["n=4096,1048576,16777216"], arrays="torch", device="cuda"
)
def axpy(x, y):
    return 2 * x + y


on_gpu = functools.partial(axpy.variant, arrays="torch", device="cuda")


@triton.jit
def axpy_kernel(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, 2 * tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)


@on_gpu(name="triton")
def with_triton(x, y):
    out = torch.empty_like(x)
    axpy_kernel[(triton.cdiv(len(x), 1024),)](x, y, out, len(x), 1024)
    return out


on_gpu(torch.compile(lambda x, y: 2 * x + y, dynamic=True), name="compile")

KERNEL = """
extern "C" __global__ void axpy(const float *x, const float *y, float *out, int n)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n)
        out[i] = 2 * x[i] + y[i];
}
"""
raw_kernel = cupy.RawKernel(KERNEL, "axpy")


@axpy.variant(arrays="cupy", name="cupy")
def with_cupy(x, y, n):
    out = cupy.empty_like(x)
    raw_kernel(((n + 255) // 256,), (256,), (x, y, out, cupy.int32(n)))
    return out


LAUNCHER = """
void launch(const float *x, const float *y, float *out, int n) { axpy<<<(n + 255) / 256, 256>>>(x, y, out, n); }
"""
OPERATOR = """
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <torch/library.h>
void launch(const float *x, const float *y, float *out, int n);
TORCH_LIBRARY(inline_axpy, m)
{
    m.def("run", [](at::Tensor x, at::Tensor y) {
        at::Tensor out = at::empty_like(x);
        launch(x.data_ptr<float>(), y.data_ptr<float>(), out.data_ptr<float>(), x.numel());
        return out;
    });
}
"""


def build():
    load_inline("inline_axpy", OPERATOR, KERNEL + LAUNCHER, is_python_module=False, no_implicit_headers=True)
    return torch.ops.inline_axpy.run


@on_gpu(name="load_inline", setup=functools.cache(build))
def with_inline(x, y, state):
    return state(x, y)
