"""What a timed call carries of Lockstep's own, and how its clock agrees with triton.testing.do_bench."""

import functools
import sys
from pathlib import Path

import torch
import triton.testing

import lockstep

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples"))
import triton_softmax  # noqa: E402


def overhead() -> None:
    @lockstep.case(x=lockstep.inout("f32[16]"))
    def nothing(x: object) -> None:
        pass

    (timed,) = nothing.sweep(warm=True).problems
    print(f"A timed call of an empty function takes {timed['seconds'] * 1e6:.2f} us.", flush=True)


def agreement() -> None:
    result = triton_softmax.softmax.sweep("fresh", at="rows=cols=256,1024,4096").require()
    print(f"{'softmax':12}{'Lockstep':>12}{'do_bench':>12}{'difference':>12}")
    for timed in (problem for problem in result.problems if problem["variant"] == "fresh"):
        shape = timed["params"]["rows"], timed["params"]["cols"]
        call = functools.partial(triton_softmax.fresh, torch.randn(shape, device="cuda"))
        ours, theirs = timed["seconds"] * 1e6, triton.testing.do_bench(call, return_mode="median") * 1e3
        print(f"{shape[0]} x {shape[1]}".ljust(12) + f"{ours:9.2f} us{theirs:9.2f} us{ours - theirs:+9.2f} us")


if __name__ == "__main__":
    overhead()
    agreement()
