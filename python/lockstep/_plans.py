"""The built-in cases as functions on the caller's arrays, and as plans that can be kept."""

import functools
import math
import os
import threading
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._arrays import TYPE_OF_CODE, TYPES, Library, Shape, dense_strides, library, library_of, type_name
from ._specs import word_for

_MOST_AXES = 6
_KEPT_PLANS = 4  # by the functions, so that a loop over a few of them plans once

opening = threading.Lock()
os.register_at_fork(before=opening.acquire, after_in_parent=opening.release, after_in_child=opening.release)
_notes = threading.local()


@functools.cache
def _listen() -> Any:
    hear = _native.interface().callback("void(const char *)", lambda t: _notes.__dict__.setdefault(_native.text(t)))
    _native.engine().lks_hear_notes(hear)
    return hear


def finish(status: Any) -> None:
    """Raises the status, or else gives what the engine noted on this thread as warnings."""
    notes = list(_notes.__dict__)
    _notes.__dict__.clear()
    _native.raise_for(status)
    for note in notes:
        if not note.startswith("plan: "):  # which says what was chosen, and warns of nothing
            warnings.warn(note, stacklevel=4)


def c_words(parameters: Mapping[str, Any]) -> list[Any]:
    ffi = _native.interface()
    _listen()
    return [ffi.new("char[]", os.fsencode(f"{name}={word_for(v)}")) for name, v in parameters.items()] + [ffi.NULL]


def as_array(value: Any) -> Any:
    """Another library's array is viewed through DLPack: by NumPy, or on a GPU by CuPy."""
    if library_of(value) or not hasattr(value, "__dlpack__"):
        return value
    is_on_host = value.__dlpack_device__()[0] == 1
    return library(*("numpy", "cpu") if is_on_host else ("cupy", "cuda")).module.from_dlpack(value)


def common_library(arrays: Mapping[str, Any]) -> Library:
    """That of the first. They must all be on its device."""
    first = None
    for name, array in arrays.items():
        own = library_of(array)
        if not own or own.device not in ("cpu", "cuda"):
            raise TypeError(f"{name} must be a NumPy, PyTorch or CuPy array, and is {type(array).__name__}")
        if first and own.device != first.device:
            raise ValueError(f"{name} is on {own.device}, and {next(iter(arrays))} is on {first.device}")
        first = first or own
    if not first:
        raise TypeError("it needs at least one array")
    return first


def _squeezed(shape: Iterable[int]) -> list[int]:
    return [extent for extent in shape if extent != 1]


def locate(name: str, array: Any, type: str, shape: Shape, device: str, pitch_axis: int = -1) -> tuple[int, int]:
    """The array's address and its pitch, or 0 if it is dense, once it is seen to be what the plan takes."""
    arrays = library_of(array)
    if not arrays or arrays.device != device:
        raise TypeError(f"{name} must be a NumPy, PyTorch or CuPy array on {device}")
    if type_name(array.dtype) != type:
        raise TypeError(f"{name} must be {TYPES[type].word}, and is {str(array.dtype).removeprefix('torch.')}")
    if array.shape != shape and _squeezed(array.shape) != _squeezed(shape):
        raise ValueError(f"{name} must have the shape {shape}, and has {tuple(array.shape)}")
    address = arrays.plain_address(name, array)
    if arrays.is_dense(array):
        return address, 0
    strides, dense = list(arrays.strides(array)), dense_strides(array.shape)
    steps_right = all(s == d or n == 1 for s, d, n in list(zip(strides, dense, array.shape, strict=True))[1:])
    if pitch_axis == 0 and array.shape[0] == shape[0] and steps_right and strides[0] > dense[0]:
        return address, strides[0]
    raise ValueError(f"{name} must be contiguous, since it is not copied; make a contiguous copy of it first")


def check_apart(name: str, output: Any, inputs: Mapping[str, Any]) -> None:
    """An output must be writable, and lie apart from the inputs."""

    def span(array: Any) -> range:
        arrays = library_of(array)
        assert arrays
        last = sum((extent - 1) * stride for extent, stride in zip(array.shape, arrays.strides(array), strict=True))
        return range(arrays.address(array), arrays.address(array) + (last + 1) * array.itemsize)

    if not getattr(getattr(output, "flags", None), "writeable", True):
        raise ValueError(f"{name} is read-only")
    own = span(output)
    for other, array in inputs.items():
        if max(own.start, span(array).start) < min(own.stop, span(array).stop):
            raise ValueError(f"{name} overlaps {other}")


class Plan:
    """An algorithm, set up for arrays like those that it was made with. It takes one call at a time.

    Call it with any of its inputs by name; the others stay as they were given. On a GPU, work is queued on the
    library's current stream, and calls from different streams must be ordered by the caller. A PSF is read at the
    first call, and again whenever a call names one.
    """

    def __init__(self, algorithm: "Algorithm", inputs: Mapping[str, Any], parameters: Mapping[str, Any]) -> None:
        ffi, engine = _native.interface(), _native.engine()
        self.algorithm, self.inputs, self._arrays = algorithm, dict(inputs), common_library(inputs)
        names = [ffi.new("char[]", name.encode()) for name in inputs]
        forms = [[c_name, *_form(*item)] for c_name, item in zip(names, inputs.items(), strict=True)]
        where = engine.LKS_CUDA if self._arrays.device == "cuda" else engine.LKS_HOST
        handle = ffi.new("lks_problem **")
        with opening:
            status = engine.lks_open_plan(
                algorithm.case.encode(), where, c_words(parameters), len(forms), forms, handle
            )
        self._handle = ffi.gc(handle[0], engine.lks_close_plan) if handle[0] else None
        _notes.__dict__.clear()  # of conversions, which are not made here
        _native.raise_for(status)
        self._lock = threading.Lock()
        self._buffers: dict[str, tuple[str, Shape, str, int]] = {}
        self._defaults: dict[str, Any] = {}
        self._constants: set[str] = set()
        while engine.lks_buffer_at(self._handle, len(self._buffers), facts := ffi.new("lks_buffer_facts *")):
            self._add_buffer(facts)
        for name, array in inputs.items():
            locate(name, array, *self._buffers[name])

    def _add_buffer(self, facts: Any) -> None:
        name, type = _native.text(facts.name), TYPE_OF_CODE[facts.type]
        shape = tuple(facts.shape.extent[0 : facts.shape.rank])
        if facts.is_constant:
            self._constants.add(name)
        if facts.is_optional and name not in self.inputs:
            host = library("numpy", "cpu").empty(shape, type)
            data = _native.interface().from_buffer(host)
            finish(_native.engine().lks_default_input(self._handle, len(self._buffers), data))
            self._defaults[name] = self._arrays.take(host)
        self._buffers[name] = type, shape, self._arrays.device, facts.pitch_axis if facts.is_pitched else -1

    def __call__(self, *arrays: Any, **named: Any) -> Any:
        given = {name: as_array(array) for name, array in self.algorithm.named(arrays, named).items()}
        for name in given.keys() - self._buffers.keys():
            raise TypeError(f"this plan takes {', '.join(self._buffers)}, and no {name}")
        return self.run({**self.inputs, **given}, inspect=not self._constants.isdisjoint(given))

    def run(self, given: dict[str, Any], inspect: bool) -> Any:
        given = {**self._defaults, **given}
        arrays, name = library_of(given[self.algorithm.inputs[0]]) or self._arrays, self.algorithm.output
        output, is_callers = given.get(name), name in given
        if not is_callers:
            output = given[name] = arrays.empty(self._buffers[name][1], self._buffers[name][0])
        places = [locate(n, given[n], *form) if n in given else (0, 0) for n, form in self._buffers.items()]
        if is_callers:  # gemm alone may update an input in place
            check_apart(name, output, {n: a for n, a in given.items() if n != name and (n != "c" or a is not output)})
        addresses, pitches = zip(*places, strict=True)
        with self._lock:
            finish(_native.engine().lks_run_plan(self._handle, addresses, pitches, arrays.stream(), inspect))
        return output


def _form(name: str, array: Any) -> tuple[int, Any]:
    shape = tuple(array.shape)
    if not 1 <= len(shape) <= _MOST_AXES or not math.prod(shape):
        raise ValueError(f"{name} has the shape {shape}, and must have 1 to {_MOST_AXES} axes, none of them empty")
    return TYPES[type_name(array.dtype)].code, [len(shape), [*shape, *[1] * (_MOST_AXES - len(shape))]]


class Algorithm:
    """A built-in case as a function, with the names that `lockstep list` shows. Sizes follow from the arrays.

    It returns its output, in the first input's library and on its device, or writes into an array of that name.
    """

    def __init__(self, case: str, inputs: tuple[str, ...], output: str) -> None:
        self.case, self.inputs, self.output = case, inputs, output
        self._recent = threading.local()

    def __repr__(self) -> str:
        return f"lockstep.{self.case.replace('-', '_')}({', '.join(self.inputs)}, ...) -> {self.output}"

    def named(self, arrays: tuple[Any, ...], named: Mapping[str, Any]) -> dict[str, Any]:
        if len(arrays) > len(self.inputs) or named.keys() & set(self.inputs[: len(arrays)]):
            raise TypeError(f"{self!r} takes each of those arrays once, and all else by name")
        return {name: v for name, v in (*zip(self.inputs, arrays, strict=False), *named.items()) if v is not None}

    def _sort(self, arrays: tuple[Any, ...], named: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The inputs, with the main one first, and the rest."""
        rest = {name: as_array(value) for name, value in self.named(arrays, named).items()}
        if self.inputs[0] not in rest:
            raise TypeError(f"{self!r} needs {self.inputs[0]}")
        names = [name for name in self.inputs if name in rest]
        names += [n for n, v in rest.items() if n not in (*names, self.output) and library_of(v) and v.ndim]
        return {name: rest.pop(name) for name in names}, rest

    def plan(self, *arrays: Any, **named: Any) -> Plan:
        return Plan(self, *self._sort(arrays, named))

    def __call__(self, *arrays: Any, **named: Any) -> Any:
        inputs, parameters = self._sort(arrays, named)
        output = {self.output: parameters.pop(self.output)} if self.output in parameters else {}
        where = common_library(inputs)
        forms = [(name, tuple(array.shape), str(array.dtype)) for name, array in inputs.items()]
        key, recent = repr((forms, parameters, where.name, where.device, where.stream())), self._recent.__dict__
        plan = recent[key] = recent.pop(key, None) or Plan(self, inputs, parameters)
        plan.inputs = {}  # or the caller's arrays would be kept alive
        if len(recent) > _KEPT_PLANS:
            del recent[next(iter(recent))]
        return plan.run(inputs | output, inspect=True)


resize = Algorithm("resize", ("src",), "dst")
gemm = Algorithm("gemm", ("a", "b", "c"), "out")
fftconv = Algorithm("fftconv", ("x", "h"), "y")
correlate = Algorithm("correlate", ("voltages",), "visibilities")
sky_image = Algorithm("sky-image", ("voltages", "positions", "gains", "taps"), "image")
ct_project = Algorithm("ct-project", ("slice", "theta"), "sinogram")
ct_backproject = Algorithm("ct-backproject", ("sinogram", "theta"), "slice")
ct_reconstruct = Algorithm("ct-reconstruct", ("sinogram", "theta"), "slice")
lf_project = Algorithm("lf-project", ("volume", "psf"), "image")
lf_backproject = Algorithm("lf-backproject", ("image", "psf", "psf_adjoint"), "volume")
lf_deconvolve = Algorithm("lf-deconvolve", ("image", "psf", "psf_adjoint"), "volume")
