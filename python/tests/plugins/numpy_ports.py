"""Right and wrong NumPy ports, for each way of declaring a case. test_declaring.py says which is which."""

import collections
import ctypes
import os

import numpy as np

import lockstep

N = (1, 40)


@lockstep.case(x="f32[n]", n=N)
def double(x):
    return 2 * x


@double.variant
def into(x, out):
    np.add(x, x, out=out)


@double.variant(tuning={"block": [4, 16]})
def tuned(x, block):
    return np.concatenate([2 * x[i : i + block] for i in range(0, len(x), block)])


@double.variant(store_as="f16")
def half(x):
    assert x.dtype == np.float16
    return x + x


@double.variant(require_multiple={"n": 4}, accept={"n": (8, 32)})
def fours(x):
    assert 8 <= len(x) <= 32
    return (2 * x.reshape(-1, 4)).ravel()


@double.variant(setup=lambda n: np.full(n, 2, "f4"), teardown=lambda state: state.fill(0))
def planned(renamed, state):
    return renamed * state


@double.variant
def declines(x):
    raise lockstep.Unsupported("not today")


@double.variant
def unwritten(x):
    out = np.empty_like(x)
    out[:-1] = 2 * x[:-1]
    return out


@double.variant
def overruns(x):
    out = np.zeros(len(x), "f4")
    out += 2 * x
    ctypes.memset(out.ctypes.data + out.nbytes, 0, 4)
    return out


@double.variant
def overwrites(x):
    x *= 2
    return x


@double.variant
def raises(x):
    return 2 * x + 0 * x[5]


@double.variant
def aborts(x):
    return os.abort() if len(x) == 2 else 2 * x


@double.variant
def widens(x):
    return 2 * x.astype("f8")


@double.variant
def broadcasts(x):
    return 2 * x[None]


@double.variant
def forgets(x):
    pass


Extremes = collections.namedtuple("Extremes", "place total")


@lockstep.case(x="i32[n]", n=N)
def pair(x):
    return Extremes(x.argmax(), float(x.astype("f8").sum()))


pair.variant(lambda x: (int(np.argmax(x)), np.sum(x, dtype="f8")), name="right")
pair.variant(lambda x: (x.argmin(), np.sum(x, dtype="f8")), name="wrong")


@lockstep.case(x="f32[n]", y="f32[n]", n=N, a=[0.5, -2.0])
def axpy(a, x, y):
    y += a * x


axpy.variant(lambda a, x, y: y + a * x, name="fresh")
axpy.variant(lambda x, y: y + 0.5 * x, name="ignores_a")


@lockstep.case(
    x="dtype[n]", h="dtype[k]", n=(1, 12), k=(1, 4), dtype=["f32", "f64"], flip=[False, True], condition="k <= n"
)
def slide(x, h, flip):
    return np.correlate(x, h[::-1] if flip else h, "valid")


slide.variant(lambda x, h, flip: np.convolve(x, h if flip else h[::-1], "valid"), name="right")
slide.variant(lambda x, h: np.correlate(x, h, "valid"), name="never_flips")


@lockstep.case(x=lockstep.input("f32[rows, cols]", strided=True, order=(1, 0)), rows=(1, 5), cols=(1, 5))
def viewed(x):
    return x > 0


viewed.variant(lambda x: ~(x <= 0), name="right")


@viewed.variant
def assumes_dense(x):
    return np.lib.stride_tricks.as_strided(x, strides=(4, 4 * len(x))) > 0


@lockstep.case(
    x=lockstep.input("f32[n]", range=(1, 2)),
    at=lockstep.input("i64[n]", generator=lambda rng, n: rng.permutation(n)),
    work=lockstep.scratch("f32[n]"),
    out="f32[n]",
    n=N,
)
def scatter(x, at, out):
    out[at] = np.log(x)


@scatter.oracle
def exact(x, at):
    return np.log(x.astype("f8"))[np.argsort(at)]


@scatter.variant
def through_scratch(x, at, work, out):
    np.log(x, out=work)
    out[at] = work


@lockstep.case(x="f32[n]", n=N)
def rough(x):
    return x + 1


rough.error_model(lambda x: 0.01)
rough.variant(lambda x: x + 1.005, name="within", unit_scale=True)
rough.variant(lambda x: x + 1.02, name="beyond", unit_scale=True)


@lockstep.case(x="f32[n]", n=N)
def misdefined(x):
    return x + 1


misdefined.oracle(lambda x: x.astype("f8") - 1)


@lockstep.case(x="f32[n]", n=(1, 4))
def underflows(x):
    """On small inputs the tenth power is 0, so nothing can be judged there."""
    return np.abs(x**10) ** np.float32(0.1)


underflows.variant(np.abs, name="right")
