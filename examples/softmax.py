"""A case with a NumPy and a PyTorch variant: lockstep check softmax.py, or pytest softmax.py."""

import numpy as np

import lockstep


@lockstep.case(x="f32[rows, cols]", rows=(1, 512), cols=(1, 2048))
def softmax(x):
    e = np.exp(x - x.max(1, keepdims=True))
    return e / e.sum(1, keepdims=True)


@softmax.variant
def wide(x):
    e = np.exp(x.astype("f8") - x.max(1, keepdims=True))
    return (e / e.sum(1, keepdims=True)).astype("f4")


@softmax.variant(arrays="torch", device="cuda")
def eager(x):
    return x.softmax(1)


def test_softmax():
    softmax.check()
