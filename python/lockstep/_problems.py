"""The engine's problem, as a callback sees it: its parameters as values, and its buffers as arrays."""

import contextvars
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable
from typing import Any

from . import _native
from ._arrays import TYPE_OF_CODE, TYPES, Library, dense_strides
from ._cases import Case, Unsupported
from ._layout import Buffer, Layout, Layouts, stored_shape
from ._specs import Array, Choice, Role

_running: contextvars.ContextVar[Any] = contextvars.ContextVar("problem", default=None)
_NOT_THE_USERS = (str(_native.PACKAGE) + os.sep, "<frozen")
_LIBRARIES = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))


class Mismatch(Exception):
    """What a function returned can't be its outputs."""


def note(text: str) -> None:
    """A line for the user, from inside a reference or a variant. It is kept in the results."""
    if _running.get():
        _native.engine().lks_note(_running.get(), b"%s", c_text(text))


def stage(name: str | None) -> None:
    """Names the work up to the next call, for `lockstep trace`. Outside Lockstep it does nothing."""
    if _running.get():
        _native.engine().lks_stage(_running.get(), name.encode() if name else _native.interface().NULL)


def c_text(text: str) -> Any:
    return _native.interface().new("char[]", text.encode(errors="replace"))


_shown: set[str] = set()


def explain(error: BaseException) -> str:
    """One line, with the user's own frames. The whole traceback is printed, once for each place."""
    if isinstance(error, Mismatch):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_NOT_THE_USERS)]
    own = [frame for frame in report.stack if not frame.filename.startswith(_LIBRARIES)]
    places = ", from ".join(f"{os.path.basename(f.filename)}:{f.lineno} in {f.name}" for f in own[:-4:-1])
    if places not in _shown and report.stack:
        _shown.add(places)
        print("".join(report.format()), end="", file=sys.stderr, flush=True)
    message = " ".join(str(error).split())
    return f"{type(error).__name__}: {message[:240]}" + (f" (at {places})" if places else "")


def give_reason(p: Any, error: BaseException) -> int:
    """An exception as a callback's return value."""
    engine = _native.engine()
    if isinstance(error, Unsupported):
        return int(engine.lks_skip(p, b"%s", c_text(str(error))))
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        status = {"code": engine.LKS_ERROR_MEMORY, "message": f"out of memory: {error}".encode()[:200]}
        return int(engine.lks_forward(p, status))
    return int(engine.lks_fail(p, b"%s", c_text(explain(error))))


_callbacks: list[Any] = []  # the engine calls them for as long as it runs


def keep(kind: str, function: Callable[..., Any]) -> Any:
    _callbacks.append(_native.interface().callback(f"{kind} *", function))
    return _callbacks[-1]


def callback(kind: str, function: Callable[..., None]) -> Any:
    """A C function of that type, whose first argument is the problem."""
    has_status = _native.interface().typeof(f"{kind} *").result.kind != "void"

    def guarded(p: Any, *more: Any) -> int | None:
        _running.set(p)
        try:
            function(p, *more)
            status = 0
        except BaseException as error:
            status = give_reason(p, error)
        return status if has_status else None

    return keep(kind, guarded)


class Problems:
    """Reads the problems of one case."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.layouts = Layouts(case) if case.reference else None
        self.handle: Any = None  # its lks_case

    def parameters(self) -> dict[str, Any]:
        """The lks_parameter_facts of each."""
        found: dict[str, Any] = {}
        ffi, engine = _native.interface(), _native.engine()
        while engine.lks_parameter_at(self.handle, len(found), facts := ffi.new("lks_parameter_facts *")):
            found[_native.text(facts.name)] = facts
        return found

    def values(self, p: Any) -> dict[str, Any]:
        engine, values = _native.engine(), {}
        for name, facts in self.parameters().items():
            declared = self.case.parameters.get(name)
            if isinstance(declared, Choice):
                values[name] = declared.values[engine.lks_int(p, facts.name)]
            elif facts.is_choice:
                values[name] = _native.text(engine.lks_choice(p, facts.name))
            else:
                values[name] = (engine.lks_real if facts.is_real else engine.lks_int)(p, facts.name)
        return values

    def buffers(self, p: Any) -> dict[str, Any]:
        """The lks_buffer_facts of each."""
        found: dict[str, Any] = {}
        while _native.engine().lks_buffer_at(p, len(found), facts := _native.interface().new("lks_buffer_facts *")):
            found[_native.text(facts.name)] = facts
        return found

    def layout(self, p: Any) -> Layout:
        if self.layouts:
            return self.layouts(self.values(p))
        roles: list[Role] = ["scratch", "input", "output", "inout"]
        buffers = {}
        for name, facts in self.buffers(p).items():
            if facts.is_empty:
                raise Unsupported(f"{name} is empty")
            spec = Array(roles[facts.is_read + 2 * facts.is_written], TYPE_OF_CODE[facts.type], ())
            buffers[name] = Buffer(spec.type, tuple(facts.shape.extent[0 : facts.shape.rank]), spec)
        return Layout(buffers, [name for name, buffer in buffers.items() if buffer.spec.role == "output"], {})

    def views(self, p: Any, layout: Layout, arrays: Library, as_stored: bool = False) -> dict[str, Any]:
        """Each buffer that has data in this callback."""
        engine, views = _native.engine(), {}
        for name, facts in self.buffers(p).items():
            buffer, data = layout.buffers[name], engine.lks_data(p, facts.name)
            if as_stored and facts.stored != TYPES[buffer.type].code:
                buffer = buffer._replace(type=TYPE_OF_CODE[facts.stored])
            if data or 0 in buffer.shape:
                views[name] = view(arrays, data, buffer, facts.pitch_axis, engine.lks_pitch(p, facts.name))
        return views


def view(arrays: Library, data: Any, buffer: Buffer, pitch_axis: int = 0, pitch: int = 0) -> Any:
    shape = stored_shape(buffer)
    strides = dense_strides(shape)
    if pitch:
        strides[: pitch_axis + 1] = [pitch * rows for rows in dense_strides(shape[: pitch_axis + 1])]
    order = list(buffer.spec.order or range(len(buffer.shape)))
    address = int(_native.interface().cast("uintptr_t", data))
    return arrays.view(address, buffer.type, buffer.shape, [strides[order.index(axis)] for axis in range(len(order))])
