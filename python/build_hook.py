"""Builds the engine with make, and puts it in the wheel. make's variables, such as NVCC, come from the environment."""

import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ENGINE = [
    "lockstep",
    "lockstep-worker",
    "lockstep-worker.so",
    "include",
    "lib/liblockstep-cpu.so",
    "lib/liblockstep-cuda.so",
]


class Engine(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        subprocess.run(["make", "all"], cwd=self.root, check=True)
        if version == "editable":  # the package then uses the build where it lies
            return
        build = Path(self.root, os.environ.get("BUILD", "build"))
        build_data["force_include"].update({str(build / name): f"lockstep/native/{name}" for name in ENGINE})
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
