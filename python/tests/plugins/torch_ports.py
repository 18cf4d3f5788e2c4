"""Right and wrong PyTorch ports, on the device that TORCH_DEVICE names. test_torch.py says which is which."""

import functools
import os

import torch

import lockstep

ON = {"arrays": "torch", "device": os.environ["TORCH_DEVICE"]}


@lockstep.case(x="f32[n]", n=(1, 300), **ON)
def cube(x):
    return x**3


port = functools.partial(cube.variant, **ON)
port(lambda x: x * x * x, name="right")
port(lambda x: x.float().pow(3).bfloat16(), name="bf16", store_as="bf16")
port(lambda x: x.bfloat16().pow(3).float(), name="secretly_bf16")
cube.variant(lambda x: x * x * x, name="numpy")


@port
def unwritten(x):
    out = torch.empty_like(x)
    out[:-1] = x[:-1] ** 3
    return out


@port
def accumulates(x):
    return x.new_empty(x.shape).add_(x**3)


def wrong_compiler(graph, inputs):
    return lambda *arguments: [-result for result in graph(*arguments)]


port(torch.compile(lambda x: x**3, backend=wrong_compiler, dynamic=True), name="miscompiled")


@lockstep.case(x="bf16[n]", n=(1, 300), **ON)
def total(x):
    return x.float().sum().bfloat16()


total.variant(lambda x: x.flip(0).double().sum().bfloat16(), name="right", **ON)
total.variant(lambda x: x[1:].sum(), name="wrong", **ON)


@lockstep.case(x="f32[n]", n=(1, 300), gradients=True, **ON)
def square(x):
    return x * x


class Square(torch.autograd.Function):
    @staticmethod
    def forward(context, x, slope):
        context.save_for_backward(x * slope)
        return x * x

    @staticmethod
    def backward(context, gradient):
        return gradient * context.saved_tensors[0], None


square.variant(lambda x: Square.apply(x, 2), name="right", **ON)
square.variant(lambda x: Square.apply(x, 1), name="wrong", **ON)
