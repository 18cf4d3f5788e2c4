"""NumPy, PyTorch and CuPy behind one interface: viewing, making and copying arrays, and choosing a stream."""

import functools
import importlib
import sys
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

Shape = tuple[int, ...]


class Type(NamedTuple):
    code: int  # its lks_type
    size: int
    word: str  # what the array libraries call it


TYPES = {
    "u8": Type(1, 1, "uint8"),
    "i8": Type(2, 1, "int8"),
    "u16": Type(3, 2, "uint16"),
    "i16": Type(4, 2, "int16"),
    "u32": Type(5, 4, "uint32"),
    "i32": Type(6, 4, "int32"),
    "u64": Type(7, 8, "uint64"),
    "i64": Type(8, 8, "int64"),
    "f16": Type(9, 2, "float16"),
    "bf16": Type(10, 2, "bfloat16"),
    "f32": Type(11, 4, "float32"),
    "f64": Type(12, 8, "float64"),
    "c64": Type(13, 8, "complex64"),
    "c128": Type(14, 16, "complex128"),
    "bool": Type(1, 1, "bool"),
}
TYPE_OF_CODE = {t.code: name for name, t in TYPES.items() if name != "bool"}
_TYPE_OF_WORD = {t.word: name for name, t in TYPES.items()}


def is_real(type: str) -> bool:
    return TYPES[type].code >= TYPES["f16"].code


@functools.cache
def type_name(dtype: Any) -> str:
    """Lockstep's name for any library's dtype."""
    try:
        return _TYPE_OF_WORD[str(dtype).removeprefix("torch.")]
    except KeyError:
        raise TypeError(f"Lockstep has no type for {dtype}; it has {', '.join(TYPES)}") from None


def dense_strides(shape: Sequence[int]) -> list[int]:
    strides = [1] * len(shape)
    for axis in reversed(range(len(shape) - 1)):
        strides[axis] = strides[axis + 1] * shape[axis + 1]
    return strides


class Library:
    """An array library, on one device. Strides are in elements."""

    name: str

    def __init__(self, device: str) -> None:
        self.device = device
        self.module: Any = importlib.import_module(self.name)

    def dtype(self, type: str) -> Any:
        if type != "bf16":
            return np.dtype(TYPES[type].word)
        try:
            return np.dtype(importlib.import_module("ml_dtypes").bfloat16)
        except ImportError:
            raise TypeError(f'{self.name} has no bf16: pip install ml_dtypes, or use arrays="torch"') from None

    def _exposed(self, address: int, size: int, owner: object) -> Any:
        protocol = "__cuda_array_interface__" if self.device == "cuda" else "__array_interface__"
        facts = {"shape": (size,), "typestr": "|u1", "data": (address if size else 0, False), "version": 3}
        return SimpleNamespace(owner=owner, **{protocol: facts})

    def view(self, address: int, type: str, shape: Shape, strides: Sequence[int], owner: object = None) -> Any:
        """An array over memory that is not the library's. It keeps `owner` alive."""
        if 0 in shape:
            return self.empty(shape, type)
        span = 1 + sum((extent - 1) * stride for extent, stride in zip(shape, strides, strict=True))
        return self._strided(self._exposed(address, span * TYPES[type].size, owner), type, shape, strides)

    def _strided(self, exposed: Any, type: str, shape: Shape, strides: Sequence[int]) -> Any:
        raise NotImplementedError

    def empty(self, shape: Shape, type: str) -> Any:
        return self.module.empty(shape, self.dtype(type))

    def take(self, array: Any, type: str | None = None) -> Any:
        """Any library's array, or a number, as one of this library's. It copies only if it must."""
        source = library_of(array)
        if source and source.name != self.name:
            type = type or type_name(array.dtype)
            array = source.to_numpy(array)
        return self.module.asarray(array, dtype=type and self.dtype(type))

    def to_numpy(self, array: Any) -> Any:
        """bf16 may be widened."""
        raise NotImplementedError

    def copy(self, to: Any, array: Any) -> None:
        to[...] = array

    def address(self, array: Any) -> int:
        raise NotImplementedError

    def strides(self, array: Any) -> Shape:
        return tuple(stride // array.itemsize for stride in array.strides)

    def is_dense(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def plain_address(self, name: str, array: Any) -> int:
        """Its address, unless what lies there is not simply its values, within this thread's reach."""
        return self.address(array)

    def stream(self) -> int:
        return 0

    def synchronize(self) -> None:
        """Waits for the current stream."""

    def use_stream(self, stream: int) -> None:
        pass


class NumPy(Library):
    name = "numpy"

    def _strided(self, exposed: Any, type: str, shape: Shape, strides: Sequence[int]) -> Any:
        steps = [stride * TYPES[type].size for stride in strides]
        return np.ndarray(shape, self.dtype(type), np.asarray(exposed), strides=steps)

    def to_numpy(self, array: Any) -> Any:
        return np.asarray(array, "f4" if str(array.dtype) == "bfloat16" else None)

    def address(self, array: Any) -> int:
        return int(array.__array_interface__["data"][0])

    def plain_address(self, name: str, array: Any) -> int:
        if not array.flags.aligned or hasattr(array, "mask"):
            raise ValueError(f"{name} is masked or misaligned; make a plain copy of it first")
        return self.address(array)


class CuPy(Library):
    name = "cupy"

    def _strided(self, exposed: Any, type: str, shape: Shape, strides: Sequence[int]) -> Any:
        steps = [stride * TYPES[type].size for stride in strides]
        return self.module.ndarray(shape, self.dtype(type), self.module.asarray(exposed).data, steps)

    def to_numpy(self, array: Any) -> Any:
        return array.get()

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def plain_address(self, name: str, array: Any) -> int:
        if array.device.id != self.module.cuda.runtime.getDevice():
            raise ValueError(f"{name} is on GPU {array.device.id}, which is not the current one")
        return self.address(array)

    def synchronize(self) -> None:
        self.module.cuda.get_current_stream().synchronize()

    def stream(self) -> int:
        return int(self.module.cuda.get_current_stream().ptr)

    def use_stream(self, stream: int) -> None:
        if stream != self.stream():
            self._stream = self.module.cuda.ExternalStream(stream)
            self._stream.use()


class Torch(Library):
    name = "torch"

    def dtype(self, type: str) -> Any:
        return getattr(self.module, TYPES[type].word)

    def _strided(self, exposed: Any, type: str, shape: Shape, strides: Sequence[int]) -> Any:
        torch = self.module
        memory = torch.as_tensor(exposed if self.device == "cuda" else np.asarray(exposed), device=self.device)
        return self.empty((0,), type).set_(memory.untyped_storage(), 0, shape, strides)

    def empty(self, shape: Shape, type: str) -> Any:
        return self.module.empty(shape, dtype=self.dtype(type), device=self.device)

    def take(self, array: Any, type: str | None = None) -> Any:
        if not isinstance(array, self.module.Tensor):
            source = library_of(array)
            type = type or (type_name(array.dtype) if source else None)
            array = self.module.from_numpy(np.array(source.to_numpy(array) if source else array))
        return array.detach().to(device=self.device, dtype=type and self.dtype(type))

    def to_numpy(self, array: Any) -> Any:
        return (array.float() if array.dtype == self.module.bfloat16 else array).numpy(force=True)

    def copy(self, to: Any, array: Any) -> None:
        to.detach().copy_(array)

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def strides(self, array: Any) -> Shape:
        return tuple(array.stride())

    def is_dense(self, array: Any) -> bool:
        return bool(array.is_contiguous())

    def plain_address(self, name: str, array: Any) -> int:
        if array.is_conj() or array.is_neg():
            raise ValueError(f"{name} is conjugated or negated lazily; clone it first")
        if array.is_cuda and array.get_device() != self.module.cuda.current_device():
            raise ValueError(f"{name} is on {array.device}, which is not the current GPU")
        return self.address(array)

    def synchronize(self) -> None:
        if self.device == "cuda":
            self.module.cuda.current_stream().synchronize()

    def stream(self) -> int:
        return int(self.module.cuda.current_stream().cuda_stream) if self.device == "cuda" else 0

    def use_stream(self, stream: int) -> None:
        if stream != self.stream():
            self.module.cuda.set_stream(self.module.cuda.ExternalStream(stream))


LIBRARIES: dict[str, type[Library]] = {"numpy": NumPy, "torch": Torch, "cupy": CuPy}


@functools.cache
def library(name: str, device: str) -> Library:
    return LIBRARIES[name](device)


def library_of(value: object) -> Library | None:
    """None for what is no array. No library is imported to find that out."""
    if isinstance(value, np.ndarray | np.generic):
        return library("numpy", "cpu")
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return library("torch", value.device.type)
    if (cupy := sys.modules.get("cupy")) and isinstance(value, cupy.ndarray):
        return library("cupy", "cuda")
    return None
