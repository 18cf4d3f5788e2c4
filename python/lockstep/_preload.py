"""Importing the large libraries that the plug-ins will want, without running the plug-ins.

A plug-in may start CUDA or a pool of threads as it is imported, and neither survives a fork. These libraries don't.
"""

import ast
import contextlib
import importlib
import os
from collections.abc import Iterator
from pathlib import Path

# What a name in a plug-in, or in a module beside it, leads it to import.
_MODULES = {
    "torch": ["torch", "torch.utils._python_dispatch"],
    "torch.compile": ["torch._dynamo", "torch._inductor.compile_fx"],
    "torch._dynamo": ["torch._dynamo", "torch._inductor.compile_fx"],
    "triton": ["triton", "triton.language"],
    "cupy": ["cupy"],
    "scipy": ["scipy"],
    "numba": ["numba"],
}


def _names(tree: ast.AST, has_gpu: bool) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                yield from (name for alias in node.names for name in (alias.name, alias.name.partition(".")[0]))
            case ast.ImportFrom(module=str(module)):
                yield from (module, module.partition(".")[0])
            case ast.Attribute(value=ast.Name(id=module)):
                yield f"{module}.{node.attr}"
            case ast.Call():
                words = {k.arg: k.value.value for k in node.keywords if isinstance(k.value, ast.Constant)}
                if has_gpu or (words.get("device") != "cuda" and words.get("arrays") != "cupy"):
                    yield str(words.get("arrays"))


def _mentioned(path: Path, folder: Path, has_gpu: bool, found: set[str]) -> None:
    try:
        tree = ast.parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError):  # it is reported when it is loaded
        return
    for name in set(_names(tree, has_gpu)) - found:
        found.add(name)
        for neighbour in (name.replace(".", "/") + ".py", name.replace(".", "/") + "/__init__.py"):
            _mentioned(folder / neighbour, folder, has_gpu, found)


def preload(scripts: list[Path], has_gpu: bool) -> None:
    found: set[str] = set()
    for script in scripts:
        _mentioned(script, script.parent, has_gpu, found)
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # asking whether there is a GPU then does not start CUDA
    for module in (module for name, modules in _MODULES.items() if name in found for module in modules):
        with contextlib.suppress(Exception):  # likewise
            importlib.import_module(module)
    del os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"]
    if "triton" in found:
        with contextlib.suppress(Exception):  # it hashes all of Triton, at each process's first launch
            importlib.import_module("triton.runtime.cache").triton_key()
