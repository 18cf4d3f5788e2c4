"""Four Triton kernels against a PyTorch reference: lockstep check triton_softmax.py."""

import torch
import triton
import triton.language as tl

import lockstep


@lockstep.case(x="f32[rows, cols]", rows=(1, 512), cols=(1, 2048), arrays="torch")
def softmax(x):
    return x.softmax(1)


@triton.jit
def whole_row(x, out, cols, BLOCK: tl.constexpr):
    at = tl.program_id(0) * cols + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < cols
    v = tl.load(x + at, inside, other=-float("inf")).to(tl.float32)
    e = tl.exp(v - tl.max(v, 0))
    tl.store(out + at, e / tl.sum(e, 0), inside)


@triton.jit
def in_pieces(x, out, cols, BLOCK: tl.constexpr):
    row = tl.program_id(0) * cols
    top, total = -float("inf"), 0.0
    for start in range(0, cols, BLOCK):
        i = start + tl.arange(0, BLOCK)
        v = tl.load(x + row + i, i < cols, other=-float("inf"))
        higher = tl.maximum(top, tl.max(v, 0))
        total = total * tl.exp(top - higher) + tl.sum(tl.exp(v - higher), 0)
        top = higher
    for start in range(0, cols, BLOCK):
        i = start + tl.arange(0, BLOCK)
        tl.store(out + row + i, tl.exp(tl.load(x + row + i, i < cols) - top) / total, i < cols)


def launch(x, out):
    rows, cols = x.shape
    block = triton.next_power_of_2(cols)
    whole_row[(rows,)](x, out, cols, block, num_warps=min(max(block // 512, 4), 32))


@softmax.variant(arrays="torch", device="cuda")
def fresh(x):
    out = torch.empty_like(x)
    launch(x, out)
    return out


@softmax.variant(arrays="torch", device="cuda")
def into(x, out):
    launch(x, out)


@softmax.variant(arrays="torch", device="cuda", store_as="bf16")
def narrow(x):
    return fresh(x)


@softmax.variant(arrays="torch", device="cuda", tuning={"block": [1024]})
def online(x, block):
    out = torch.empty_like(x)
    in_pieces[(len(x),)](x, out, x.shape[1], block)
    return out
