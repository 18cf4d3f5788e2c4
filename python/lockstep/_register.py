"""Telling the engine of the cases that a plug-in has declared, through the calls that a C plug-in makes."""

import functools
import os
from typing import Any

import numpy as np

from . import _native
from ._arguments import bind, parameters_of, results_of
from ._arrays import TYPES, library_of
from ._calls import add_variant
from ._cases import Case, Unsupported, Variant
from ._layout import Buffer, allows, generate, host_library, stored_shape, type_code, usual_arguments
from ._problems import Problems, callback, explain, keep, view
from ._specs import Choice, Integer, Parameter, Real, Size, Values, choice_word, evaluate, word_for

_FLAGS = ("peer", "preferred", "takes_pitch", "unit_scale", "one_setup", "trusted")
_MOST_AXES = 6


class Registration(Problems):
    """A case, and how much of it the engine has been told."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.engine = _native.engine()
        self.variants_added = 0
        self.generators: dict[str, Any] = {}

    def update(self, registry: Any) -> None:
        is_guest = bool(self.handle) or not self.case.reference
        if is_guest:
            self.handle = self.engine.lks_find_case(registry, self.case.name.encode())
        else:
            self._add_case(registry)
        for variant in self.case.variants[self.variants_added :]:
            add = functools.partial(
                self.engine.lks_add_variant, self.handle, variant.name.encode(), self._backend(variant)
            )
            self._declare(add_variant(self, variant, add), variant, is_guest)
        self.variants_added = len(self.case.variants)

    def _backend(self, variant: Variant) -> Any:
        return self.engine.LKS_CUDA if variant.device == "cuda" else self.engine.LKS_HOST

    def _add_case(self, registry: Any) -> None:
        case, engine = self.case, self.engine
        assert case.reference

        def add_case(run: Any) -> Any:
            self.handle = engine.lks_add_case(
                registry, case.name.encode(), callback("lks_describe_fn", self._describe), run
            )
            return engine.lks_reference(self.handle)

        add_variant(self, case.reference, add_case)
        c = self.handle
        engine.lks_move_reference(c, self._backend(case.reference))
        for name, parameter in case.parameters.items():
            self._add_parameter(name.encode(), parameter)
        for name, parameter in case.parameters.items():
            if isinstance(parameter, Size | Real) and parameter.follows:
                engine.lks_follow(c, name.encode(), parameter.follows[0].encode(), *parameter.follows[1:])
        self._declare(engine.lks_reference(c), case.reference, is_guest=False)
        for add, problems in ((engine.lks_add_check, case.checks), (engine.lks_add_sweep, case.sweeps)):
            for words in [problems] if isinstance(problems, str) else problems:
                add(c, words.encode())
        if case.promise_alignment:
            engine.lks_promise_alignment(c, case.promise_alignment)
        for name, kind in (
            ("oracle", "lks_oracle_fn"),
            ("error_model", "lks_error_model_fn"),
            ("inspector", "lks_run_fn"),
        ):
            if name in case.callbacks:
                getattr(engine, f"lks_set_{name}")(c, callback(kind, getattr(self, f"_{name}")))

    def _add_parameter(self, name: bytes, parameter: Parameter) -> None:
        engine, c = self.engine, self.handle
        match parameter:
            case Size() | Integer():
                add = engine.lks_add_size if isinstance(parameter, Size) else engine.lks_add_int
                add(c, name, parameter.lo, parameter.hi)
                if parameter.default is not None:
                    engine.lks_set_default(c, name, parameter.default)
            case Real():
                engine.lks_add_real(c, name, word_for(list(parameter.values)).encode())
            case Choice():
                engine.lks_add_choice(c, name, ",".join(map(choice_word, parameter.values)).encode())

    def _declare(self, v: Any, variant: Variant, is_guest: bool) -> None:
        engine = self.engine
        engine.lks_add_flags(
            v, sum(getattr(engine, f"LKS_{flag.upper()}") for flag in _FLAGS if getattr(variant, flag))
        )
        taken = [p.name for p in parameters_of(variant.function)]
        options = [name for name in self.parameters() if is_guest and (self.case.reference or name in taken)]
        for name, values in {**dict.fromkeys(options, "*"), **variant.accept}.items():
            engine.lks_accept(v, name.encode(), word_for(values).encode())
        for name, multiple in variant.require_multiple.items():
            engine.lks_require_multiple(v, name.encode(), multiple)
        for name, values in variant.tuning.items():
            engine.lks_add_tuning(v, name.encode(), word_for(values).encode())
        for name, type in variant.stored_types().items():
            engine.lks_store_as(v, name.encode() if name else _native.interface().NULL, TYPES[type].code)
        if variant.require_alignment:
            engine.lks_require_alignment(v, variant.require_alignment)
        if variant.precision:
            engine.lks_set_precision(v, getattr(engine, f"LKS_PRECISION_{variant.precision.upper()}"))
        if variant.model:
            engine.lks_set_model(v, variant.model[0].encode(), variant.model[1])

    def _describe(self, p: Any) -> None:
        case, engine, values = self.case, self.engine, self.values(p)
        if not allows(case, values):
            raise Unsupported(f"it needs {case.where}")
        for name, buffer in self.layout(p).buffers.items():
            self._add_buffer(p, name, buffer, values)
        engine.lks_set_work(p, evaluate(case.flops, values), evaluate(case.bytes, values))
        engine.lks_set_oracle_cost(p, evaluate(case.oracle_cost, values))
        if case.rate:
            engine.lks_set_rate(p, case.rate[0].encode(), evaluate(case.rate[1], values))
        if case.split:
            engine.lks_allow_split(p, case.split[0].encode(), case.split[1])

    def _add_buffer(self, p: Any, name: str, buffer: Buffer, values: Values) -> None:
        engine, spec, shape = self.engine, buffer.spec, stored_shape(buffer)
        if len(shape) > _MOST_AXES:
            raise ValueError(f"{name} has {len(shape)} axes, and an array may have {_MOST_AXES}")
        extents = [*shape, *[1] * (_MOST_AXES - len(shape))]
        b = getattr(engine, f"lks_{spec.role}")(p, name.encode(), type_code(buffer), [len(shape), extents])
        if spec.range or (buffer.type == "bool" and spec.role in ("input", "inout")):
            engine.lks_set_range(b, *spec.range or (0, 1))
        if spec.generator:
            if name not in self.generators:
                self.generators[name] = keep("lks_generator_fn", functools.partial(self._generate, name))
            engine.lks_set_generator(b, self.generators[name])
        if spec.strided:
            engine.lks_allow_pitch(b, max(len(shape) - 2, 0))
        if spec.tolerance:
            engine.lks_set_tolerance(b, *spec.tolerance)
        for wanted, declare in (
            (spec.special, engine.lks_allow_special),
            (spec.constant, engine.lks_set_constant),
            (spec.optional, engine.lks_set_optional),
            (evaluate(spec.unread, values), engine.lks_set_unread),
            (spec.unwritten, engine.lks_allow_unwritten),
        ):
            if wanted:
                declare(b)

    def _generate(self, name: str, p: Any, data: Any, seed: int) -> None:
        """A generator has no way to fail, and its input must not be used, so the judge ends."""
        try:
            buffer = self.layout(p).buffers[name]
            generate(self.case, buffer.spec, view(host_library(self.case), data, buffer), self.values(p), seed)
        except BaseException as error:
            print(f"the generator of {name} failed: {explain(error)}", flush=True)
            os._exit(1)

    def _ask(self, p: Any, name: str) -> Any:
        inputs = self.views(p, self.layout(p), host_library(self.case))
        offered = {**self.values(p), **self.case.constants, **inputs}
        if_needed = {"roundoff": self.engine.lks_declared_roundoff(p)}
        return bind(self.case.callbacks[name], offered, usual_arguments(self.case), if_needed)[0]()

    def _figures(self, p: Any, name: str, output: Any, lanes_alike: bool = False) -> Any:
        """What the callback returns for one output, as doubles in the order of memory."""
        layout, results = self.layout(p), results_of(self._ask(p, name))
        written = layout.returned or [name for name, b in layout.buffers.items() if b.spec.role == "inout"]
        if set(results) != set(written):
            results = dict(zip(written, results.values(), strict=True))
        buffer, value = layout.buffers[_native.text(output)], results[_native.text(output)]
        source = library_of(value)
        value = np.broadcast_to(source.to_numpy(value) if source else value, buffer.shape).transpose(buffer.spec.order)
        if buffer.type[0] != "c":
            return np.ravel(value).astype("f8")
        return np.ravel(value * (1 + 1j) if lanes_alike else value).astype("c16").view("f8")

    def _oracle(self, p: Any, output: Any, count: int, index: Any, value: Any) -> None:
        ffi = _native.interface()
        positions = np.frombuffer(ffi.buffer(index, 8 * count), "i8")
        ffi.memmove(value, self._figures(p, "oracle", output)[positions], 8 * count)

    def _error_model(self, p: Any, output: Any, bound: Any) -> None:
        figures = self._figures(p, "error_model", output, lanes_alike=True)
        _native.interface().memmove(bound, figures, figures.nbytes)

    def _inspector(self, p: Any) -> None:
        self._ask(p, "inspector")
