import html

import numpy as np
import pytest

import lockstep

rng = np.random.default_rng(0)


def test_closures_are_judged_and_the_result_can_be_read():
    weights = rng.standard_normal((6, 3), "f4")

    def relu_layer(x, bias):
        return np.maximum(x @ weights + bias, 0)

    def right(x, bias):
        return (np.einsum("ij,jk", x, weights) + bias).clip(0)

    def drops_odd_rows(x, bias):
        out = np.empty((len(x), 3), "f4")
        out[: len(x) // 2 * 2] = right(x, bias)[: len(x) // 2 * 2]
        return out

    result = lockstep.check(relu_layer, right, drops_odd_rows, x=rng.random((8, 6), "f4"), bias=2.5)
    assert not result and result.status == 1
    (failure,) = result.failures
    assert failure["variant"] == "drops_odd_rows" and failure["params"]["x_0"] % 2 == 1
    passed = [r["params"] for r in result.problems if r["variant"] == "right" and r["verdict"] == "pass"]
    assert {"x_0": 8, "x_1": 6, "inputs": "example"} in passed and {p["x_1"] for p in passed} == {6}
    shown = result._repr_html_()
    assert html.escape(failure["finding"]["cause"]) in shown and "<iframe" in shown


def test_a_positive_example_does_not_hide_a_missing_relu():
    x = rng.random(5, "f4")
    assert not lockstep.check(lambda x: np.maximum(x, 0), lambda x: x + 0, x=x)
    assert lockstep.check(lambda x: np.maximum(x, 0), lambda x: x + 0, x=x, vary=False)


def test_inputs_stay_within_what_the_reference_takes():
    a = rng.standard_normal((4, 4))
    spd = a @ a.T + 4 * np.eye(4)
    assert lockstep.check(lambda a: np.linalg.cholesky(a), lambda a: np.linalg.cholesky(a.T.copy()), a=spd)
    assert lockstep.check(lambda x: np.log(x), lambda x: np.log2(x) * np.log(2), x=1 + rng.random(9))


def test_the_example_keeps_its_order_in_memory():
    assert not lockstep.check(lambda x: x.ravel(), lambda x: x.ravel("K"), x=rng.random((3, 5), "f4").T, vary=False)


def test_a_sweep_has_times_and_charts():
    result = lockstep.sweep(lambda x: 2 * x, lambda x: x + x, x=np.ones(64, "f4"), at="x_0=32,64")
    assert result and all(r["seconds"] > 0 for r in result.problems)
    assert "data:image/svg+xml" in result.page()


def test_what_the_reference_raises_on_the_example_comes_through():
    with pytest.raises(ZeroDivisionError):
        lockstep.check(lambda x: 1 // 0, abs, x=np.ones(3))


def test_the_example_keeps_its_step():
    def as_if_dense(x):
        return 2 * np.lib.stride_tricks.as_strided(x, x.shape, (4,))

    result = lockstep.check(lambda x: 2 * x, lambda x: x + x, as_if_dense, x=rng.random(16, "f4")[::2], vary=False)
    assert [failure["variant"] for failure in result.failures] == ["as_if_dense"]


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="esp, sead: that is no option"):
        lockstep.check(lambda x, eps=0.1: x + eps, lambda x: x + 0.1, x=np.ones(3), esp=1, sead=1, jobs=1)
