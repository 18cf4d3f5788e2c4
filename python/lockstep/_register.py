"""Telling the engine of the cases that a plug-in has declared, through the calls that a C plug-in makes."""

import functools
from typing import Any

from . import _native
from ._arguments import parameters_of
from ._arrays import TYPES
from ._calls import add_variant, tuning_of
from ._cases import Case, Variant
from ._description import Description, require
from ._problems import callback
from ._specs import Choice, Integer, Parameter, Real, Size, choice_word, word_for

_FLAGS = ("peer", "preferred", "takes_pitch", "unit_scale", "one_setup", "trusted")


class Registration(Description):
    """A case, and how much of it the engine has been told."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.variants_added = 0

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
                registry, case.name.encode(), callback("lks_describe_fn", self.describe), run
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
                getattr(engine, f"lks_set_{name}")(c, callback(kind, getattr(self, name)))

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
        for name in variant.require_power_of_two:
            engine.lks_require_power_of_two(v, name.encode())
        if variant.condition:
            engine.lks_set_condition(
                v, callback("lks_run_fn", lambda p: require(variant, self.values(p) | tuning_of(p, variant)))
            )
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
