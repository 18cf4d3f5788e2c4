"""A judge or a runner: the engine's loop, with Python files for plug-ins."""

import ctypes
import gc
import importlib.machinery
import importlib.util
import os
import sys
import threading
import time
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from . import _cases, _kernelbench, _native
from ._problems import c_text, explain
from ._register import Registration

# While one of these is on the stack, something is being compiled or tuned.
_COMPILERS = (
    "/triton/compiler/",
    "/triton/runtime/build.py",
    "/triton/testing.py",
    "/torch/_dynamo/convert_frame.py",
    "/torch/_inductor/compile_fx.py",
    "/torch/_inductor/runtime/benchmarking.py",
    "/torch/utils/cpp_extension.py",
    "/cupy/cuda/compiler.py",
    "/numba/core/compiler.py",
    "<frozen importlib",
)
_MOST_COMPILING_SECONDS = 1800  # at a stretch; beyond that, the compiler has hung


def _is_compiling() -> bool:
    frame: Any = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame and not any(place in frame.f_code.co_filename for place in _COMPILERS):
        frame = frame.f_back
    return frame is not None


def _excuse_compiling() -> None:
    last = since = time.monotonic()
    while True:
        time.sleep(0.25)
        now = time.monotonic()
        if not _is_compiling():
            since = now
        elif now - since < _MOST_COMPILING_SECONDS:
            _native.engine().lks_excuse_time(now - last)
        last = now


def _import(path: Path) -> ModuleType:
    """As `import` would from the file's folder, so that its neighbours, and it, can be imported by name."""
    sys.path.insert(0, str(path.parent))
    earlier = sys.modules.get(path.stem)
    if earlier and getattr(earlier, "__file__", None) == str(path):
        return earlier
    name = f"{path.stem}_plugin" if earlier or path.stem in sys.stdlib_module_names else path.stem
    name = name.replace(".", "_")
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.argv = [str(path)]
    exec(compile(path.read_bytes(), path, "exec"), vars(module))  # cached bytecode may hide a recent edit
    return module


def serve(socket: int, has_compiled_plugins: bool) -> NoReturn:
    ffi, engine = _native.interface(), _native.engine()
    if has_compiled_plugins:  # which look for lockstep.h's functions in the process
        ctypes.CDLL(_native.worker_path(), os.RTLD_GLOBAL)
    np.seterr(all="ignore")  # inputs are meant to reach the ends of their range
    cases = _cases.collected = []
    registrations: list[Registration] = []
    complaints = []

    def load(registry: Any, path: Any) -> Any:
        try:
            declared = len(cases)
            module = _import(Path(_native.text(path)))
            if len(cases) == declared:
                _kernelbench.adopt(module)
            registrations.extend(map(Registration, cases[len(registrations) :]))
            for registration in registrations:
                registration.update(registry)
            gc.freeze()
            return ffi.NULL
        except BaseException as error:
            complaints.append(c_text(explain(error)))
            return complaints[-1]

    threading.Thread(target=_excuse_compiling, daemon=True).start()
    status = engine.lks_serve(socket, ffi.callback("lks_script_fn *", load))
    sys.stdout.flush()
    os._exit(status)
