"""Taking a case that exists only in this process to the workers, as a pickle and a plug-in that opens it."""

import importlib.machinery
import importlib.util
import inspect
import linecache
import pickle
import sys
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ._cases import Case


def _jit(function: FunctionType, lines: list[str], options: dict[str, Any]) -> Any:
    """Triton reads a kernel's source, which a notebook keeps in its own process alone."""
    name = function.__code__.co_filename
    linecache.cache[name] = (sum(map(len, lines)), None, lines, name)
    return importlib.import_module("triton").jit(function, **options)


def _compile(function: Any, options: dict[str, Any]) -> Any:
    return importlib.import_module("torch").compile(function, **options)


def _extension(name: str, path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    return sys.modules.get(name) or importlib.util.module_from_spec(spec)


def _is_loose_extension(value: object) -> bool:
    """As load_inline makes: compiled, and not to be found by its name."""
    if not isinstance(value, ModuleType) or not isinstance(value.__loader__, importlib.machinery.ExtensionFileLoader):
        return False
    return "." not in value.__name__ and not importlib.machinery.PathFinder.find_spec(value.__name__)


def _compile_options(compiled: FunctionType) -> dict[str, Any]:
    """torch.compile keeps them only in the context that its wrapper closes over."""
    context = inspect.getclosurevars(compiled).nonlocals["self"]
    backend = context.callback
    while hasattr(backend, "_torchdynamo_orig_backend"):
        backend = backend._torchdynamo_orig_backend
    if type(backend).__name__ == "_TorchCompileInductorWrapper":
        return {"options": backend.config, "dynamic": backend.dynamic}
    return {"backend": backend.compiler_fn, "dynamic": backend.dynamic, **backend.kwargs}


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind.__name__ == "JITFunction" and kind.__module__.startswith("triton."):
            options = {"do_not_specialize": value.do_not_specialize, "noinline": value.noinline}
            home, name = inspect.getmodule(value.fn), value.__name__
            if home and home.__name__ != "__main__" and id(vars(home).get(name)) == id(value):
                return getattr, (home, name)
            return _jit, (value.fn, linecache.getlines(value.fn.__code__.co_filename), options)
        if kind is FunctionType and value.__code__.co_name == "compile_wrapper":
            return _compile, (value._torchdynamo_orig_callable, _compile_options(value))
        if kind.__name__ == "OptimizedModule" and kind.__module__.startswith("torch."):
            return _compile, (value._orig_mod, _compile_options(value.forward))
        if _is_loose_extension(value):
            return _extension, (value.__name__, value.__file__)
        if kind is BuiltinFunctionType and _is_loose_extension(module := sys.modules.get(value.__module__)):
            return getattr, (module, value.__name__)
        return super().reducer_override(value)


def _home(case: Case) -> ModuleType | None:
    """The module in which the case is a global, if importing that makes the case as it is now."""
    functions = [variant.function for variant in ([case.reference] if case.reference else []) + case.variants]
    module = inspect.getmodule(functions[0]) if functions else None
    if not module or module.__name__ == "__main__" or module.__package__ or not getattr(module, "__file__", None):
        return None
    is_global = any(value is case for value in vars(module).values())
    return module if is_global and all(v.origin == module.__name__ for v in case.variants) else None


def plugin_for(case: Case, folder: Path) -> Path:
    if home := _home(case):
        return Path(str(home.__file__))
    with open(folder / "case.pickle", "wb") as file:
        try:
            _Pickler(file).dump(case)
        except (TypeError, AttributeError, KeyError, pickle.PicklingError) as error:
            raise TypeError(
                f"{case.name} can't be sent to Lockstep's processes ({error}). Make that object inside the function "
                "that uses it, or declare the case in a file of its own"
            ) from error
    used = {variant.arrays for variant in (case.reference, *case.variants) if variant}
    used |= {"triton", "torch._dynamo"} if "torch" in used else set()
    imports = "".join(f"import {name}\n" for name in sorted(used) if name in sys.modules)  # to be preloaded
    (folder / "session.py").write_text(f"{imports}from lockstep._shipping import receive\nreceive(__file__)\n")
    return folder / "session.py"


def receive(plugin: str) -> None:
    with open(Path(plugin).with_name("case.pickle"), "rb") as file:
        pickle.load(file).collect()
