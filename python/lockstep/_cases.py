"""Cases and their variants, as the user declares them. Nothing here touches the engine."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from . import _specs
from ._arrays import LIBRARIES, TYPES
from ._specs import Array, Choice, Function, Parameter

if TYPE_CHECKING:
    from ._results import Result

F = TypeVar("F", bound=Function)

# In a worker, the cases that the plug-ins have declared or added to. Elsewhere nothing needs to keep them.
collected: list[Case] | None = None


class Unsupported(Exception):
    """Raise it in a variant to skip the problem, with the reason."""


@dataclasses.dataclass(kw_only=True)
class Variant:
    """A function, and what it declares. docs/python.md explains each field."""

    function: Function
    name: str
    arrays: str = "numpy"
    device: str = ""
    tuning: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    accept: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    require_multiple: Mapping[str, int] = dataclasses.field(default_factory=dict)
    require_power_of_two: Sequence[str] = ()
    condition: str | None = None
    require_alignment: int | None = None
    precision: str | None = None
    store_as: str | Mapping[str, str] | None = None
    model: tuple[str, float] | None = None
    setup: Function | None = None
    teardown: Function | None = None
    peer: bool = False
    preferred: bool = False
    takes_pitch: bool = False
    unit_scale: bool = False
    one_setup: bool = False
    trusted: bool = False
    origin: str | None = dataclasses.field(default=None, init=False)  # the module whose import added it

    def __post_init__(self) -> None:
        devices = {"numpy": ["cpu"], "torch": ["cpu", "cuda"], "cupy": ["cuda"]}.get(self.arrays)
        if not devices:
            raise ValueError(f"arrays={self.arrays!r} must be one of {', '.join(LIBRARIES)}")
        self.device = self.device or devices[0]
        if self.device not in devices:
            raise ValueError(f"{self.arrays} arrays can't be on device={self.device!r}, only on {' or '.join(devices)}")
        if self.precision not in (None, "f32", "tf32", "f16", "bf16"):
            raise ValueError(f"precision={self.precision!r} must be f32, tf32, f16 or bf16")
        if not set(self.stored_types().values()) <= {"f32", "f16", "bf16"}:
            raise ValueError(f"store_as={self.store_as!r} must be f32, f16 or bf16")

    def stored_types(self) -> Mapping[Any, str]:
        """By array; None stands for all that are real."""
        return {None: self.store_as} if isinstance(self.store_as, str) else self.store_as or {}


def _module_being_imported() -> str | None:
    """That of the nearest caller outside this package, if it is the module's own top level."""
    frame: Any = inspect.currentframe()
    while frame.f_globals is globals():
        frame = frame.f_back
    return frame.f_globals.get("__name__") if frame.f_code.co_name == "<module>" else None


def _leave_as_drawn() -> None:
    """Tells the engine that an input has a structure, which another generator gives it."""


def name_of(function: Function) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


@dataclasses.dataclass(eq=False)
class Case:
    """A computation: its reference, which calling the case calls, and the variants to be judged against it."""

    name: str
    reference: Variant | None = None  # None for a case of C's, to which this only adds variants
    arrays: dict[str, Array] = dataclasses.field(default_factory=dict)
    parameters: dict[str, Parameter] = dataclasses.field(default_factory=dict)
    _: dataclasses.KW_ONLY
    constants: dict[str, Any] = dataclasses.field(default_factory=dict)
    checks: Sequence[str] = ()
    sweeps: Sequence[str] = ()
    flops: str | float = 0
    bytes: str | float = 0
    rate: tuple[str, str | float] | None = None
    oracle_cost: str | float = 0
    split: tuple[str, int] | None = None
    promise_alignment: int | None = None
    gradients: bool | Sequence[str] = False
    variants: list[Variant] = dataclasses.field(default_factory=list, init=False)
    callbacks: dict[str, Function] = dataclasses.field(default_factory=dict, init=False)
    learnt: dict[str, Array] = dataclasses.field(default_factory=dict, init=False)  # options for such outputs

    def __post_init__(self) -> None:
        self.learnt = {name: self.arrays.pop(name) for name, array in list(self.arrays.items()) if not array.type}
        for name, array in self.arrays.items():
            choice = self.parameters.get(array.type)
            if array.type not in TYPES and not (isinstance(choice, Choice) and set(choice.values) <= set(TYPES)):
                raise ValueError(f"{name}'s type, {array.type}, must be one of {', '.join(TYPES)}, or a list of them")
            for size in set().union(*map(_specs.names_in, array.extents)) - set(self.parameters):
                raise ValueError(f"{name}'s shape names {size}, which needs a range, such as {size}=(1, 1024)")
        if self.gradients and self.reference and self.reference.arrays != "torch":
            raise ValueError('gradients need arrays="torch"')
        self.collect()

    def collect(self) -> None:
        if collected is not None and self not in collected:
            collected.append(self)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not self.reference:
            raise TypeError(f"{self.name}'s reference is not written in Python")
        return self.reference.function(*args, **kwargs)

    @overload
    def variant(self, function: F, /, **options: Any) -> F: ...
    @overload
    def variant(self, /, **options: Any) -> Callable[[F], F]: ...
    def variant(self, function: Function | None = None, /, **options: Any) -> Any:
        """Adds a function to be judged, and leaves it as it is. The options are Variant's fields."""
        if function is None:
            return lambda later: self.variant(later, **options)
        options.setdefault("name", name_of(function))
        added = Variant(function=function, **options)
        added.origin = _module_being_imported()
        if self.gradients and added.arrays != "torch":
            raise ValueError(f'{self.name} judges gradients, so {added.name} needs arrays="torch"')
        self.variants = [v for v in self.variants if v.name != added.name or collected is not None] + [added]
        self.collect()
        return function

    def oracle(self, function: F) -> F:
        """The definition, against which the reference too is judged. It takes and returns what that does."""
        self.callbacks["oracle"] = function
        return function

    def error_model(self, function: F) -> F:
        """Returns how far each element of each output may be from the truth, in place of the measured allowance."""
        self.callbacks["error_model"] = function
        return function

    def generator(self, function: F) -> F:
        """Makes several inputs together: it changes them in place, or returns a dictionary of them."""
        names = [name for name, array in self.arrays.items() if array.role in ("input", "inout")]
        for name in names:
            own = function if name == names[-1] else self.arrays[name].generator or _leave_as_drawn
            self.arrays[name] = dataclasses.replace(self.arrays[name], generator=own)
        return function

    def checker(self, function: F | str, output: str = "out") -> Any:
        """Judges an output's `answer` in place of the comparison, by returning false or raising an exception.

        It may also take `expected`, the inputs and the other outputs. @case.checker("out1") names the output.
        """
        if isinstance(function, str):
            return lambda later: self.checker(later, function)
        among = self.arrays if output in self.arrays else self.learnt
        among[output] = dataclasses.replace(among.get(output, _specs.output()), checker=function)
        return function

    def inspector(self, function: F) -> F:
        """Looks over the inputs of `lockstep run`, and raises an exception to refuse them."""
        self.callbacks["inspector"] = function
        return function

    def check(self, *variants: str, **options: Any) -> Result:
        """Judges the variants, or those named, and raises AssertionError with the diagnosis if one is wrong.

        If this machine can judge none it raises unittest.SkipTest, which pytest too reports as a skip.
        """
        from ._commands import run_case

        __tracebackhide__ = True
        return run_case("check", self, variants, options).require()

    def sweep(self, *variants: str, **options: Any) -> Result:
        """Checks and times the variants over a range of sizes."""
        from ._commands import run_case

        return run_case("sweep", self, variants, options)


_CASE_OPTIONS = {f.name for f in dataclasses.fields(Case) if f.kw_only and f.init}
_REFERENCE_OPTIONS = {
    "arrays",
    "device",
    "accept",
    "require_multiple",
    "require_power_of_two",
    "condition",
    "unit_scale",
}


def case(**keywords: Any) -> Callable[[Function], Case]:
    """Makes a function the reference of a case. Each keyword declares an array or a parameter, or is an option.

    >>> @case(x="f32[rows, cols]", rows=(1, 512), cols=(1, 2048))
    ... def row_sums(x):
    ...     return x.sum(1)
    """
    name, returns = keywords.pop("name", None), keywords.pop("returns", ())
    options = {key: keywords.pop(key) for key in _CASE_OPTIONS & set(keywords)}
    reference = {key: keywords.pop(key) for key in _REFERENCE_OPTIONS & set(keywords)}
    declared = {key: _specs.declared_as(key, value) for key, value in keywords.items()}
    forms = returns if isinstance(returns, tuple | list) else [returns]
    for key, form in zip(output_names(len(forms)), forms, strict=True):
        declared[key] = _specs.output(form) if isinstance(form, str) else form

    def decorate(function: Function) -> Case:
        return Case(
            name or name_of(function),
            Variant(function=function, name="reference", **reference),
            {key: value for key, value in declared.items() if isinstance(value, Array)},
            {key: value for key, value in declared.items() if not isinstance(value, Array)},
            **options,
        )

    return decorate


def find_case(name: str) -> Case:
    """A built-in case, or one from a plug-in named earlier, to add variants to."""
    earlier = [case for case in collected or [] if case.name == name]
    return earlier[-1] if earlier else Case(name)


def output_names(count: int) -> list[str]:
    return ["out"] if count == 1 else [f"out{i}" for i in range(count)]
