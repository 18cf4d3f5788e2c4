"""What triton.testing.do_bench makes of the kernel that python.sh has Lockstep time."""

import functools
import importlib
import sys

import torch
import triton.testing

sys.path.insert(0, "examples")
fresh = importlib.import_module("triton_softmax").fresh
for side in map(int, sys.argv[1].split(",")):
    call = functools.partial(fresh, torch.randn(side, side, device="cuda"))
    print(f"do_bench, rows=cols={side}: {triton.testing.do_bench(call, return_mode='median') * 1e3:.2f} us")
