"""Describing a Python case's problems to the engine, and answering for its generators, oracle and checkers."""

import functools
import math
import os
from typing import Any

import numpy as np

from . import _native
from ._arguments import bind, results_of
from ._arrays import library_of
from ._cases import Case, Unsupported, Variant
from ._layout import Buffer, generate, host_library, stored_shape, type_code, usual_arguments
from ._problems import Mismatch, Problems, callback, explain, keep, note, view
from ._specs import Function, Values, evaluate

_MOST_AXES = 6
# An array's options, by the call of lockstep.h that each stands for.
_FLAGS = {
    "special": "allow_special",
    "constant": "set_constant",
    "optional": "set_optional",
    "unread": "set_unread",
    "unwritten": "allow_unwritten",
    "zeroed": "set_zeroed",
}
_AXES = {"any_order": "allow_any_order", "any_sign": "allow_any_sign"}
_RELATIONS = {
    "alias": "allow_alias",
    "order_with": "order_with",
    "any_tie": "allow_any_tie",
    "valid_count": "set_valid_count",
    "random": "allow_random",
}


def require(variant: Variant, values: Values) -> None:
    if not evaluate(variant.condition or True, values):
        raise Unsupported(f"it needs {variant.condition}")


class Description(Problems):
    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.engine = _native.engine()
        self._callbacks: dict[tuple[str, str], Any] = {}

    def describe(self, p: Any) -> None:
        case, engine, values = self.case, self.engine, self.values(p)
        assert case.reference
        require(case.reference, values)
        try:
            buffers = self.layout(p).buffers
        except Exception as error:
            note(f"problems are left out where the reference or a generator raises {type(error).__name__}")
            raise
        handles = {name: self._add_buffer(p, name, buffer) for name, buffer in buffers.items()}
        for name, buffer in buffers.items():
            self._declare_options(handles[name], name, buffer, values)
            self._declare_relations(handles, name, buffer)
        engine.lks_set_work(p, evaluate(case.flops, values), evaluate(case.bytes, values))
        engine.lks_set_oracle_cost(p, evaluate(case.oracle_cost, values))
        if case.rate:
            engine.lks_set_rate(p, case.rate[0].encode(), evaluate(case.rate[1], values))
        if case.split:
            engine.lks_allow_split(p, case.split[0].encode(), case.split[1])

    def _add_buffer(self, p: Any, name: str, buffer: Buffer) -> Any:
        shape = stored_shape(buffer)
        if len(shape) > _MOST_AXES:
            raise ValueError(f"{name} has {len(shape)} axes, and an array may have {_MOST_AXES}")
        extents = [*shape, *[1] * (_MOST_AXES - len(shape))]
        add = getattr(self.engine, f"lks_{buffer.spec.role}")
        return add(p, name.encode(), type_code(buffer), [len(shape), extents])

    def _callback(self, wrap: Any, kind: str, name: str) -> Any:
        if (kind, name) not in self._callbacks:
            self._callbacks[kind, name] = wrap(f"lks_{kind}_fn", functools.partial(getattr(self, f"_{kind}"), name))
        return self._callbacks[kind, name]

    def _declare_options(self, b: Any, name: str, buffer: Buffer, values: Values) -> None:
        engine, spec = self.engine, buffer.spec
        if spec.range or (buffer.type == "bool" and spec.role in ("input", "inout")):
            engine.lks_set_range(b, *spec.range or (0, 1))
        if spec.generator:
            engine.lks_set_generator(b, self._callback(keep, "generator", name))
        if spec.checker:
            engine.lks_set_checker(b, self._callback(callback, "checker", name))
        if spec.residual:
            engine.lks_set_residual(b, self._callback(keep, "residual", name), spec.residual[1])
        if spec.strided or spec.stepped:
            engine.lks_allow_pitch(b, max(len(stored_shape(buffer)) - 2, 0))
        if spec.tolerance:
            engine.lks_set_tolerance(b, *spec.tolerance)
        if spec.error:
            engine.lks_allow_error(b, spec.error)
        for option, call in _FLAGS.items():
            if evaluate(getattr(spec, option), values):
                getattr(engine, f"lks_{call}")(b)
        for option, call in _AXES.items():
            if (axis := getattr(spec, option)) is not None:
                getattr(engine, f"lks_{call}")(
                    b, list(spec.order or range(len(buffer.shape))).index(range(len(buffer.shape))[axis])
                )

    def _declare_relations(self, handles: Values, name: str, buffer: Buffer) -> None:
        def handle(other: str) -> Any:
            if other not in handles:
                raise ValueError(f"{name} refers to {other}, and the arrays are {', '.join(handles)}")
            return handles[other]

        for option, call in _RELATIONS.items():
            others = getattr(buffer.spec, option) or ()
            for other in [others] if isinstance(others, str) else others:
                getattr(self.engine, f"lks_{call}")(handles[name], handle(other))
        if buffer.spec.field:
            self.engine.lks_set_field(handles[name], handle(buffer.spec.field[0]), buffer.spec.field[1])

    def _generator(self, name: str, p: Any, data: Any, seed: int) -> None:
        """A generator has no way to fail, and its input must not be used, so the judge ends."""
        try:
            layout, host = self.layout(p), host_library(self.case)
            inputs = self.views(p, layout, host) | {name: view(host, data, layout.buffers[name])}
            generate(self.case, name, inputs, self.values(p), seed)
        except BaseException as error:
            print(f"the generator of {name} failed: {explain(error)}", flush=True)
            os._exit(1)

    def _ask(self, p: Any, function: Function, **more: Any) -> Any:
        arrays = self.views(p, self.layout(p), host_library(self.case))
        offered = {**self.values(p), **self.case.constants, **arrays, **more}
        if_needed = {"roundoff": self.engine.lks_declared_roundoff(p)}
        return bind(function, offered, list(more) or usual_arguments(self.case), if_needed)[0]()

    def _checker(self, name: str, p: Any, answer: Any, expected: Any) -> None:
        buffer, host = self.layout(p).buffers[name], host_library(self.case)
        assert buffer.spec.checker
        said = self._ask(
            p, buffer.spec.checker, answer=view(host, answer, buffer), expected=view(host, expected, buffer)
        )
        if said is not None and not said:
            raise Mismatch("its checker refuses it")

    def _residual(self, name: str, p: Any, answer: Any) -> float:
        buffer = self.layout(p).buffers[name]
        try:
            assert buffer.spec.residual
            return float(self._ask(p, buffer.spec.residual[0], answer=view(host_library(self.case), answer, buffer)))
        except BaseException as error:
            print(f"the residual of {name} failed: {explain(error)}", flush=True)
            return math.nan

    def _figures(self, p: Any, kind: str, output: Any) -> Any:
        """What that callback returns for one output, as doubles in the order of memory."""
        layout, results = self.layout(p), results_of(self._ask(p, self.case.callbacks[kind]))
        written = layout.returned or [name for name, b in layout.buffers.items() if b.spec.role == "inout"]
        if set(results) != set(written):
            results = dict(zip(written, results.values(), strict=True))
        buffer, value = layout.buffers[_native.text(output)], results[_native.text(output)]
        source = library_of(value)
        value = np.broadcast_to(source.to_numpy(value) if source else value, buffer.shape).transpose(buffer.spec.order)
        if buffer.type[0] != "c":
            return np.ravel(value).astype("f8")
        return np.ravel(value if kind == "oracle" else value * (1 + 1j)).astype("c16").view("f8")

    def oracle(self, p: Any, output: Any, count: int, index: Any, value: Any) -> None:
        ffi = _native.interface()
        positions = np.frombuffer(ffi.buffer(index, 8 * count), "i8")
        ffi.memmove(value, self._figures(p, "oracle", output)[positions], 8 * count)

    def error_model(self, p: Any, output: Any, bound: Any) -> None:
        figures = self._figures(p, "error_model", output)
        _native.interface().memmove(bound, figures, figures.nbytes)

    def inspector(self, p: Any) -> None:
        self._ask(p, self.case.callbacks["inspector"])
