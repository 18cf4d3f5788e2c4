import shutil
import subprocess
import sys
import unittest

import numpy as np
import pytest

import lockstep

DOUBLE = """
@lockstep.case(x="f32[n]", n=(1, 40))
def double(x):
    return 2 * x
"""


def test_the_example_works_under_each_command(folder, examples):
    example = shutil.copy(examples / "softmax.py", folder.path)
    swept = folder.run("sweep", example, "softmax/wide", "rows=4", "cols=64,128")
    assert swept.status == 0 and all(r["seconds"] > 0 for r in swept.results("softmax/wide"))
    shutil.copy(folder.path / "results.jsonl", folder.path / "swept.jsonl")
    assert folder.run("diff", "swept.jsonl", "swept.jsonl").status == 0
    assert folder.run("plot", "swept.jsonl", "-o", "report").status == 0
    assert "wide" in (folder.path / "report" / "index.html").read_text()
    assert folder.run("trace", example, "softmax/wide", "rows=4", "cols=64").status == 0
    np.save(folder.path / "x.npy", np.log([[1, 3], [1, 1]], dtype="f4"))
    assert folder.run("run", example, "softmax/wide", "x=x.npy", "out=out.npy").status == 0
    np.testing.assert_allclose(np.load(folder.path / "out.npy"), [[0.25, 0.75], [0.5, 0.5]], rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def broken(:", "SyntaxError"),
        ("import no_such_module", "No module named 'no_such_module'"),
        ("raise SystemExit(0)", "SystemExit"),
        ("", "adds no case"),
        (DOUBLE + "double.check()", "__main__"),
        (DOUBLE.replace("return ", ""), "returns nothing"),
    ],
)
def test_a_file_that_is_no_plugin_says_why(folder, text, words):
    run = folder.run("check", folder.plugin(text))
    assert run.status == 2 and words in run.text


def test_a_shape_that_the_probes_missed_is_an_error_and_no_pass(folder):
    run = folder.run("check", folder.plugin(DOUBLE.replace("2 * x", "x[:100]")), "n=101")
    assert run.status != 0 and "returns=" in run.text


def test_compiling_is_no_hang_and_a_loop_is(folder):
    (folder.path / "triton" / "compiler").mkdir(parents=True)
    folder.write("triton/compiler/slow.py", "import functools, time\nbuild = functools.cache(lambda: time.sleep(2))")
    plugin = folder.plugin(
        DOUBLE + "import os, runpy, time\n"
        "build = runpy.run_path(os.path.abspath('triton/compiler/slow.py'))['build']\n"
        "double.variant(lambda x: build() or 2 * x, name='compiles')\n"
        "double.variant(lambda x: time.sleep(60), name='hangs')\n"
    )
    run = folder.run("check", plugin, "double/compiles", "double/hangs", "n=1", "--timeout", 1)
    assert run.verdicts("double/compiles") == {"pass"} and run.verdicts("double/hangs") == {"timeout"}


def test_python_and_c_take_each_others_variants(folder):
    folder.write(
        "port.c",
        """
        #include <lockstep.h>
        static int scale(lks_problem *p)
        {
            for (int64_t i = 0; i < lks_int(p, "n"); i++)
                ((float *)lks_data(p, "out"))[i] = 2 * ((float *)lks_data(p, "x"))[i];
            return 0;
        }
        static void describe(lks_problem *p)
        {
            lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
            lks_output(p, "out", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
        }
        LKS_PLUGIN(registry)
        {
            lks_add_variant(lks_find_case(registry, "double"), "c", LKS_HOST, scale);
            lks_add_size(lks_add_case(registry, "theirs", describe, scale), "n", 1, 40);
        }
        """,
    )
    folder.write(
        "guest.py",
        """
        import lockstep
        lockstep.find_case("theirs").variant(lambda x: x + x, name="right")
        lockstep.find_case("theirs").variant(lambda x: x * x, name="wrong")
        lockstep.find_case("gemm").variant(lambda a, b, alpha: alpha * (a @ b), name="numpy")
        """,
    )
    run = folder.run("check", folder.plugin(DOUBLE), "port.c", "guest.py", "double/c", "theirs", "gemm/numpy", "n=7")
    assert run.verdicts("double/c") == run.verdicts("theirs/right") == run.verdicts("gemm/numpy") == {"pass"}
    assert run.verdicts("theirs/wrong") == {"fail"}


def test_check_raises_with_the_diagnosis():
    case = lockstep.case(x="f32[n]", n=(1, 8), name="negate")(lambda x: -x)
    case.variant(np.negative)
    case.variant(np.positive)
    assert case.check("negative", n=[3, 4]).problems[-1]["params"] == {"n": 4}
    with pytest.raises(AssertionError, match=r'FAIL +negate/positive(.|\n)*replay +at="n=\d", seed=7'):
        case.check("positive", seed=7)


def test_a_case_that_can_only_be_skipped_is_no_pass():
    def decline(x):
        raise lockstep.Unsupported("never")

    case = lockstep.case(x="f32[4]")(np.sin)
    case.variant(decline)
    with pytest.raises(unittest.SkipTest, match="never"):
        case.check()


def test_the_example_is_a_pytest_file(folder, examples):
    text = (examples / "softmax.py").read_text().replace("softmax.check()", "softmax.check('wide', rows=3, cols=5)")
    folder.write("test_right.py", text)
    folder.write("test_wrong.py", text.replace('.astype("f4")', '.astype("f4")[::-1]'))
    package = lockstep.__path__[0].removesuffix("lockstep")
    words = [sys.executable, "-m", "pytest", "-o", f"pythonpath={package}"]
    done = subprocess.run(words, cwd=folder.path, capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout and "test_wrong.py softmax/wide rows=" in done.stdout


def test_diff_judges_two_scripts_on_one_machine(folder):
    for name, factor in (("old", 2), ("new", 3)):
        port = f"@double.variant\ndef port(x):\n    return {factor} * x\n"
        (folder.path / f"{name}.py").write_text(f"import lockstep\n{DOUBLE}{port}")
    run = folder.run("diff", "old.py", "new.py", "n=8")
    assert run.status == 1 and "double/port" in run.text and "machines differ" not in run.text
