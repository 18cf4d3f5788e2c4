"""Cases with more than one right answer, or with rules on their inputs. Each has a right port and a wrong one."""

import numpy as np

import lockstep

N = (1, 12)


def ports(case, right, wrong, **options):
    case.variant(right, name="right", **options)
    case.variant(wrong, name="wrong")


@lockstep.case(x=lockstep.input("i32[n]", range=(0, 3)), out=lockstep.output(any_tie="x"), n=N)
def ties(x):
    return np.argmax(x, keepdims=True)


ports(ties, lambda x: len(x) - 1 - np.argmax(x[::-1], keepdims=True), lambda x: np.argmin(x, keepdims=True))


@lockstep.case(x="f32[n]", out=lockstep.output(any_order=-1), n=N)
def unordered(x):
    return 2 * x


ports(unordered, lambda x: 2 * np.sort(x), lambda x: 2 * np.maximum.accumulate(x))


@lockstep.case(x=lockstep.input("f64[n]", range=(1, 4)), n=N)
def root(x):
    return np.sqrt(x)


@root.checker
def squares_back(answer, x):
    np.testing.assert_allclose(answer**2, x)


ports(root, lambda x: -np.sqrt(x), lambda x: x / 2)


@lockstep.case(
    x=lockstep.input("f64[n]", range=(1, 4)),
    out=lockstep.output(residual=(lambda answer, x: abs(answer * x - 1).max(), 1e-3)),
    n=N,
)
def inverse(x):
    return 1 / x


ports(inverse, lambda x: 1.0001 / x, lambda x: 1.01 / x)


@lockstep.case(a="i32[n]", b="i32[n]", n=N)
def together(a, b):
    return abs(a - b)


@together.generator
def ordered(rng, n):
    b = rng.integers(0, 9, n)
    return {"a": b + rng.integers(1, 9, n), "b": b}


ports(together, lambda a, b: a - b, lambda a, b: b - a)


@lockstep.case(x="f32[n]", out=lockstep.output("f32[n]", alias="x"), n=N)
def aliased(x):
    return 2 * x


@aliased.variant(name="wrong")
def reads_after_writing(x, out):
    out[:] = x / 2
    out += 1.5 * x


aliased.variant(lambda x, out: np.add(x, x, out=out), name="right")


@lockstep.case(x="f32[n]", out=lockstep.output("f32[n]", zeroed=True), n=(0, 12))
def maybe_empty(x):
    return 2 * x


@maybe_empty.variant(name="right", condition="n % 3 == 0")
def accumulates(x, out):
    assert len(x) % 3 == 0
    out += 2 * x


maybe_empty.variant(lambda x: 2 * x + 0 * x[0], name="wrong")


@lockstep.case(
    structs=lockstep.scratch("u8[n, 16]"),
    position=lockstep.inout("f32[n, 2]", field=("structs", 0)),
    speed=lockstep.input("f32[n]", field=("structs", 12)),
    n=N,
)
def fields(position, speed):
    position += speed[:, None]


def mover(column):
    def move(structs):
        floats = structs.view("f4")
        floats[:, :2] += floats[:, column, None]

    return move


ports(fields, mover(3), mover(2))
