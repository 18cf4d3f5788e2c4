"""Ten wrong kernels, of the kinds that generated code has. A model wrote them for this comparison.

As a plug-in, it has Lockstep judge them. As a script, it judges each as its author might have: with
torch.testing.assert_close at its default tolerances, on five draws of torch.randn, at a round size and at a
ragged one.
"""

import torch
import triton
import triton.language as tl

import lockstep

SIZES = {"x": "f32[rows, cols]", "rows": (1, 256), "cols": (1, 2048), "arrays": "torch"}
GPU = {"arrays": "torch", "device": "cuda"}
BLOCK = tl.constexpr(256)


@lockstep.case(**SIZES)
def silu(x):
    return x * x.sigmoid()


@lockstep.case(**SIZES)
def row_max(x):
    return x.amax(1)


@lockstep.case(**SIZES)
def softmax(x):
    return x.softmax(1)


@lockstep.case(**SIZES)
def row_sum(x):
    return x.sum(1)


@triton.jit
def silu_kernel(x, out, n, MASK_LOAD: tl.constexpr, MASK_STORE: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    v = tl.load(x + i, i < n) if MASK_LOAD else tl.load(x + i)
    if MASK_STORE:
        tl.store(out + i, v * tl.sigmoid(v), i < n)
    else:
        tl.store(out + i, v * tl.sigmoid(v))


def launch_silu(x, out, blocks=None, mask_load=True, mask_store=True):
    silu_kernel[(blocks or triton.cdiv(x.numel(), BLOCK.value),)](x, out, x.numel(), mask_load, mask_store)
    return out


@silu.variant(**GPU)
def unmasked_store(x):
    return launch_silu(x, torch.empty_like(x), mask_store=False)


@silu.variant(**GPU)
def unmasked_load(x):
    return launch_silu(x, torch.empty_like(x), mask_load=False)


@silu.variant(**GPU)
def grid_rounded_down(x):
    return launch_silu(x, torch.empty_like(x), blocks=max(x.numel() // BLOCK.value, 1))


@silu.variant(**GPU)
def input_overwritten(x):
    return launch_silu(x, x)


@silu.variant(**GPU, setup=lambda: torch.cuda.Stream())
def side_stream(x, state):
    with torch.cuda.stream(state):
        return torch.nn.functional.silu(x)


answers = {}


@silu.variant(**GPU)
def cached_by_address(x):
    key = x.data_ptr(), x.shape
    if key not in answers:
        answers[key] = torch.nn.functional.silu(x)
    return answers[key]


@triton.jit
def max_kernel(x, out, cols, WIDTH: tl.constexpr):
    i = tl.arange(0, WIDTH)
    tl.store(out + tl.program_id(0), tl.max(tl.load(x + tl.program_id(0) * cols + i, i < cols, other=0), 0))


@row_max.variant(**GPU)
def padded_with_zero(x):
    out = x.new_empty(len(x))
    max_kernel[(len(x),)](x, out, x.shape[1], 2048)
    return out


@softmax.variant(**GPU)
def maximum_not_subtracted(x):
    e = x.exp()
    return e / e.sum(1, keepdim=True)


@softmax.variant(**GPU)
def half_precision_inside(x):
    e = (x - x.amax(1, keepdim=True)).exp().half().float()
    return e / e.sum(1, keepdim=True)


@triton.jit
def sum_kernel(x, out, cols, WIDTH: tl.constexpr):
    i = tl.arange(0, WIDTH)
    tl.atomic_add(out + tl.program_id(0), tl.sum(tl.load(x + tl.program_id(0) * cols + i, i < cols, other=0), 0))


@row_sum.variant(**GPU)
def atomics_into_empty(x):
    out = x.new_empty(len(x))
    sum_kernel[(len(x),)](x, out, x.shape[1], 2048)
    return out


def is_caught(case, variant, shape):
    state = [variant.setup()] if variant.setup else []
    answers.clear()
    torch.cuda.empty_cache()
    torch.manual_seed(0)
    try:
        for _ in range(5):
            x = torch.randn(shape, device="cuda")
            expected = case(x)
            torch.testing.assert_close(variant.function(x, *state), expected)
    except AssertionError:
        return "caught"
    return "missed"


if __name__ == "__main__":
    print(f"{'assert_close':40}256x1024  100x1001")
    for case in (silu, row_max, softmax, row_sum):
        for variant in case.variants:
            verdicts = [is_caught(case, variant, shape) for shape in ((256, 1024), (100, 1001))]
            print(f"{case.name + '/' + variant.name:40}{'    '.join(verdicts)}", flush=True)
