"""What only a GPU can get wrong, in Triton and CuPy."""

import cupy
import torch
import triton
import triton.language as tl

import lockstep


@lockstep.case(x="f32[n]", n=(1, 300), arrays="cupy")
def double(x):
    return 2 * x


@triton.jit
def kernel(x, out, n, loaded, stored):
    i = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(out + i, 2 * tl.load(x + i, i < loaded, 0), i < stored)


def launcher(past_load, past_store):
    def launch(x, n):
        out = torch.empty_like(x)
        kernel[(n // 64 + 1,)](x, out, n, n + past_load, n + past_store)
        return out

    return launch


for name, reach in {"right": (0, 0), "unmasked_load": (64, 0), "unmasked_store": (0, 64)}.items():
    double.variant(launcher(*reach), name=name, arrays="torch", device="cuda")


@double.variant(arrays="torch", device="cuda")
def faults(x, n):
    return x[torch.full((n,), n, device="cuda")] if n == 33 else 2 * x


@double.variant(arrays="torch", device="cuda", setup=lambda: torch.cuda.Stream())
def joined_stream(x, state):
    state.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(state):
        out = torch.add(x, x, out=torch.empty_like(x))
    torch.cuda.current_stream().wait_stream(state)
    return out


overrun = cupy.RawKernel(
    'extern "C" __global__ void f(float *x, float *out, int n) { int i = threadIdx.x; out[i] = i < n ? 2 * x[i] : 0; }',
    "f",
)


@double.variant(arrays="cupy")
def cupy_overruns(x, n):
    out = cupy.empty_like(x)
    overrun((1,), (512,), (x, out, cupy.int32(n)))
    return out


double.variant(lambda x: x + x, name="cupy_right", arrays="cupy")
