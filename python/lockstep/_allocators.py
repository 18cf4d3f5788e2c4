"""During a watched call, each library takes new arrays from the engine, which guards and poisons them."""

import contextlib
import ctypes
import functools
import importlib
import sys
import weakref
from collections.abc import Iterator
from typing import Any

from . import _native
from ._arrays import TYPES, Library, type_name


class _Block:
    """The engine's memory, for as long as an array refers to this."""

    def __init__(self, memory: Any) -> None:
        self.address = int(_native.interface().cast("uintptr_t", memory))
        weakref.finalize(self, _native.engine().lks_release, memory)


def _allocate(size: int, type: str) -> _Block | None:
    memory = _native.engine().lks_allocate(size, TYPES[type].code)
    return _Block(memory) if memory else None


class _NumPyHandler(ctypes.Structure):
    """PyDataMem_Handler, from NumPy's C interface."""

    _fields_ = (("name", ctypes.c_char * 127), ("version", ctypes.c_uint8), ("allocator", ctypes.c_void_p * 5))


@functools.cache
def _numpy_hook() -> tuple[Any, ...]:
    """PyDataMem_SetHandler, the capsule to give it, and what that points to."""
    set_handler_slot = 304  # permanent, in the table of NumPy's C interface
    python, name = ctypes.pythonapi, b"mem_handler"
    pointer_of = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p), ctypes.py_object, ctypes.c_char_p)
    capsule_of = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    core = importlib.import_module("numpy._core._multiarray_umath")
    table = pointer_of(("PyCapsule_GetPointer", python))(core._ARRAY_API, None)
    allocator = int(_native.interface().cast("uintptr_t", _native.engine().lks_guarded_allocator()))
    handler = _NumPyHandler(b"lockstep", 1, (ctypes.c_void_p * 5).from_address(allocator))
    capsule = capsule_of(("PyCapsule_New", python))(ctypes.addressof(handler), name, None)
    return ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(table[set_handler_slot]), capsule, handler, name


@contextlib.contextmanager
def _watch_numpy(arrays: Library) -> Iterator[None]:
    set_handler, capsule, *_ = _numpy_hook()
    usual = set_handler(capsule)
    try:
        yield
    finally:
        set_handler(usual)


def _watch_cupy(arrays: Library) -> Any:
    cuda = arrays.module.cuda
    usual = cuda.get_allocator()

    def allocate(size: int) -> Any:
        block = None if cuda.get_current_stream().is_capturing() else _allocate(size, "u8")
        return cuda.MemoryPointer(cuda.UnownedMemory(block.address, size, block), 0) if block else usual(size)

    return cuda.using_allocator(allocate)


# The operators whose result a kernel is then handed to write into. PyTorch's others write their own.
_UNSET = {"empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"}
_SET = {"clone"} | {form.format(fill) for fill in ("zeros", "ones", "full") for form in ("{}", "{}_like", "new_{}")}


def _rehouse(arrays: Library, tensor: Any, keep_values: bool) -> Any:
    torch = arrays.module
    if type(tensor) is not torch.Tensor or tensor.device.type != arrays.device or tensor.layout != torch.strided:
        return tensor
    if arrays.device == "cuda" and torch.cuda.is_current_stream_capturing():
        return tensor
    try:
        name = type_name(tensor.dtype)
    except TypeError:
        return tensor
    block = _allocate(tensor.untyped_storage().nbytes(), name)
    if not block:
        return tensor
    guarded = arrays.view(block.address, name, tuple(tensor.shape), tensor.stride(), block)
    return guarded.copy_(tensor) if keep_values else guarded


@functools.cache
def _torch_mode(arrays: Library, has_dynamo: bool) -> Any:
    """A dispatch mode also sees what a C++ extension allocates, on either device."""
    base: Any = importlib.import_module("torch.utils._python_dispatch").TorchDispatchMode

    class Guarding(base):  # type: ignore[misc]
        supports_higher_order_operators = True

        def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            result = operator(*args, **kwargs or {})
            name = operator.__name__.partition(".")[0]
            return _rehouse(arrays, result, name in _SET) if name in _UNSET or name in _SET else result

        @classmethod
        def ignore_compile_internals(cls) -> bool:
            """Or torch.compile would give up, and the eager code would be judged in its place."""
            return True

        @classmethod
        def _should_skip_dynamo(cls) -> bool:
            """Hiding from it imports it, which takes seconds."""
            return has_dynamo

    return Guarding


def _watch_torch(arrays: Library) -> Any:
    return _torch_mode(arrays, "torch._dynamo" in sys.modules)()


def watch(arrays: Library) -> Any:
    """A context manager."""
    watchers: dict[str, Any] = {"numpy": _watch_numpy, "torch": _watch_torch, "cupy": _watch_cupy}
    return watchers[arrays.name](arrays)
