import os
import subprocess
import sys
from unittest import mock

import pytest

import lockstep

pytest.importorskip("torch")

MODEL = """
import torch

class Model(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.linear = torch.nn.Linear(width, 3)
        self.dropout = torch.nn.Dropout()

    def forward(self, x, upper, scale):
        return scale * self.dropout(self.linear(x.relu() @ upper))

def get_inputs():
    return [torch.rand(5, 4), torch.randn(4, 4).triu(), 2.0]

def get_init_inputs():
    return [4]
"""
MODEL_NEW = """
import torch

class ModelNew(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.drawn_first = torch.nn.Parameter(torch.randn(7))
        self.linear = torch.nn.Linear(width, 3)

    def forward(self, x, upper, scale):
        return scale * (x.relu() @ upper.triu() @ self.linear.weight.T + self.linear.bias)
"""


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def run(request, shared_folder, plugins):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    with mock.patch.dict(os.environ, TORCH_DEVICE="cuda" if request.param == "gpu" else "cpu"):
        return shared_folder.run("check", plugins / "torch_ports.py", "n=3,200", "--seed", 1)


@pytest.mark.parametrize("target", ["cube/right", "cube/bf16", "cube/numpy", "total/right", "square/right"])
def test_right_ports_pass(run, target):
    assert run.verdicts(target) == {"pass"}


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("cube/secretly_bf16", "out["),
        ("cube/unwritten", "never written"),
        ("cube/accumulates", "uncleared"),
        ("cube/miscompiled", "sign"),
        ("total/wrong", "out["),
        ("square/wrong", "grad_x["),
    ],
)
def test_wrong_ports_fail_for_their_own_reason(run, target, words):
    assert words in " ".join(map(str, run.finding(target).values()))


def test_kernelbench_files_are_judged_unedited(folder):
    folder.write("problem.py", MODEL)
    folder.write("right.py", MODEL_NEW)
    folder.write("no_relu.py", MODEL_NEW.replace(".relu()", ""))
    folder.write("both.py", MODEL + MODEL_NEW)
    run = folder.run("sweep", "both.py", "problem.py", "right.py", "no_relu.py")
    assert run.verdicts("problem/right") == run.verdicts("both/ModelNew") == {"pass"}
    assert run.results("both/ModelNew")[0]["seconds"] > 0
    assert run.verdicts("problem/no_relu") == {"fail"}


def test_a_port_may_rename_the_weights_of_a_norm_but_not_ignore_them(folder):
    template = """
        import torch

        class {0}(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.{1} = torch.nn.LayerNorm(8)

            def forward(self, x):
                return {2}

        def get_inputs():
            return [torch.randn(3, 8)]
    """
    folder.write("problem.py", template.format("Model", "norm", "self.norm(x)"))
    folder.write("renamed.py", template.format("ModelNew", "mine", "self.mine(x)"))
    folder.write("ignores.py", template.format("ModelNew", "norm", "torch.layer_norm(x, [8])"))
    run = folder.run("check", "problem.py", "renamed.py", "ignores.py")
    assert run.verdicts("problem/renamed") == {"pass"} and run.verdicts("problem/ignores") == {"fail"}


def run_script(folder, text):
    folder.write("script.py", text)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([os.path.dirname(lockstep.__path__[0]), *sys.path])}
    subprocess.run([sys.executable, "script.py"], cwd=folder.path, env=environment, check=True)


def test_a_script_sends_modules_and_compiled_functions(folder):
    run_script(
        folder,
        """
        import lockstep, torch
        layer = torch.nn.Linear(4, 2)
        port = torch.compile(lambda x: x @ layer.weight.T + layer.bias, backend="eager", dynamic=True)
        result = lockstep.check(layer, port, lambda x: x @ layer.weight.T, input=torch.randn(3, 4), vary=False)
        assert [failure["variant"] for failure in result.failures] == ["port2"], result
        """,
    )


def test_gpu_faults_are_caught_and_cost_one_verdict(gpu, folder, plugins):
    run = folder.run("check", plugins / "gpu_ports.py", "n=33,100")
    for right in ("reference", "right", "joined_stream", "cupy_right"):
        assert run.verdicts(f"double/{right}") == {"pass"}
    assert "past the end of an array that it allocated" in run.finding("double/unmasked_store")["what"]
    assert "past the end of an array that it allocated" in run.finding("double/cupy_overruns")["what"]
    assert "past the end" in run.finding("double/unmasked_load")["cause"]
    assert [r["verdict"] for r in run.results("double/faults")] == ["crash", "pass"]


def test_gpu_kernels_are_sent_from_a_notebook(gpu, folder):
    run_script(
        folder,
        '''
        import linecache
        cell = """
        import lockstep, torch, triton, triton.language as tl

        @triton.jit
        def twice(v):
            return 2 * v

        @triton.autotune([triton.Config({"B": 64}), triton.Config({"B": 128})], key=[])
        @triton.jit
        def kernel(x, out, n, B: tl.constexpr):
            i = tl.program_id(0) * B + tl.arange(0, B)
            tl.store(out + i, twice(tl.load(x + i, i < n)), i < n)

        def port(x):
            out = torch.empty_like(x)
            kernel[lambda meta: (triton.cdiv(len(x), meta["B"]),)](x, out, len(x))
            return out

        x = torch.randn(100, device="cuda")
        port(x)
        lockstep.check(lambda x: 2 * x, port, x=x, vary=False).require()
        """
        linecache.cache["/gone/1.py"] = (len(cell), None, cell.splitlines(True), "/gone/1.py")
        exec(compile(cell, "/gone/1.py", "exec"))
        ''',
    )
