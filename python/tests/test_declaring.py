import pytest

import lockstep


@pytest.fixture(scope="module")
def run(shared_folder, plugins):
    return shared_folder.run("check", plugins / "numpy_ports.py", "--seed", 1)


@pytest.mark.parametrize(
    "target",
    """double/reference double/into double/tuned double/half double/fours double/planned pair/right axpy/reference
    axpy/fresh slide/right viewed/right scatter/reference scatter/through_scratch rough/within
    underflows/right""".split(),
)
def test_right_ports_pass(run, target):
    assert run.verdicts(target) == {"pass"} or run.verdicts(target) == {"pass", "skip"}


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("double/unwritten", "never written"),
        ("double/overruns", "past the end of an array that it allocated"),
        ("double/overwrites", "overwrote its input x"),
        ("double/raises", "IndexError"),
        ("double/aborts", "SIGABRT"),
        ("double/widens", "out as f64, not f32"),
        ("double/broadcasts", "shape (1, 1), not (1,)"),
        ("double/forgets", "returned no arrays"),
        ("pair/wrong", "place"),
        ("axpy/ignores_a", "y["),
        ("slide/never_flips", "out["),
        ("viewed/assumes_dense", "padded rows"),
        ("rough/beyond", "out["),
        ("misdefined/reference", "off by a constant, +2"),
    ],
)
def test_wrong_ports_fail_for_their_own_reason(run, target, words):
    assert words in " ".join(map(str, run.finding(target).values()))


def test_an_exception_comes_with_its_traceback(run):
    assert "numpy_ports.py:" in run.finding("double/raises")["what"]
    assert "return 2 * x + 0 * x[5]" in run.text


def test_advice_is_spelt_in_python(run):
    assert 'x=lockstep.inout("...")' in run.finding("double/overwrites")["advice"]
    assert "lks_" not in run.text


def test_a_crash_costs_only_its_own_problem(run):
    assert [r["params"] for r in run.results("double/aborts") if r["verdict"] != "pass"] == [{"n": 2}]


def test_a_variant_may_decline(run):
    assert {r["reason"] for r in run.results("double/declines")} == {"not today"}


def test_every_tuning_and_option_is_tried(run):
    assert {r["tuning"]["block"] for r in run.results("double/tuned")} == {4, 16}
    tried = [r["params"] for r in run.results("slide/right")]
    assert {p["dtype"] for p in tried} == {"f32", "f64"} and {p["flip"] for p in tried} == {"no", "yes"}
    assert all(p["k"] <= p["n"] for p in tried)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"x": "f32[n]"}, "needs a range"),
        ({"x": "float[4]"}, "must be one of"),
        ({"x": "f32(4)"}, "is no array"),
        ({"x": "f32[4]", "arrays": "jax"}, "numpy, torch, cupy"),
        ({"x": "f32[4]", "device": "cuda"}, "only on cpu"),
        ({"x": "f32[4]", "gradients": True}, "torch"),
    ],
)
def test_a_mistake_is_refused_where_it_is_written(keywords, words):
    with pytest.raises(ValueError, match=words):
        lockstep.case(**keywords)(abs)


def test_a_case_is_still_its_function():
    assert lockstep.case(x="f32[4]")(abs)(-3) == 3


def test_sizes_at_which_the_reference_raises_are_counted_as_skipped(folder):
    plugin = folder.plugin("""
        @lockstep.case(x="f32[n]", n=(1, 100))
        def ramp(x):
            return x * np.arange(8, dtype="f4")[: len(x)]

        ramp.variant(lambda x: x * np.arange(len(x), dtype="f4"), name="port")
    """)
    run = folder.run("check", plugin, "n=7,9,11")
    assert {r["params"]["n"]: r["verdict"] for r in run.results("ramp/port")} == {7: "pass", 9: "skip", 11: "skip"}
    assert "raises ValueError" in run.text and "weak pass" in run.text


def test_a_function_as_a_condition_is_refused(folder):
    run = folder.run("check", folder.plugin('lockstep.case(x="f32[n]", n=(1, 9), condition=lambda n: n > 8)(abs)'))
    assert run.status == 2 and "is written as text" in run.text


def test_a_repeated_index_is_named(folder):
    plugin = folder.plugin("""
        @lockstep.case(x="f32[n]", n=(2, 9), out=lockstep.output(any_tie="x"))
        def order(x):
            return x.argsort()

        order.variant(lambda x: np.array([list(x).index(value) for value in sorted(x)]), name="first_equal")
    """)
    assert "repeats an earlier index" in folder.run("check", plugin, "n=9").finding("order/first_equal")["what"]
