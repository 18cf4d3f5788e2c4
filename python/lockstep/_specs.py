"""What a case may say of each of its arrays and parameters."""

import ast
import dataclasses
import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from ._arrays import TYPES, Shape

Function = Callable[..., Any]
Values = Mapping[str, Any]
Role = Literal["input", "output", "inout", "scratch"]

_IN_FORMULAS = {"min": min, "max": max, "abs": abs, "ceil": math.ceil, "floor": math.floor, "log2": math.log2}


@functools.cache
def _compiled(formula: str) -> Any:
    return compile(formula, formula, "eval")


def evaluate(formula: str | float, values: Values) -> Any:
    """A number, or the value of an expression in a problem's parameters."""
    if callable(formula):
        raise TypeError('a condition or an amount is written as text, such as "n > 8", and not as a function')
    return eval(_compiled(formula), {**_IN_FORMULAS, **values}) if isinstance(formula, str) else formula


def names_in(formula: str) -> set[str]:
    return set(_compiled(formula).co_names) - set(_IN_FORMULAS)


@dataclasses.dataclass(frozen=True)
class Array:
    """Made by input, output, inout or scratch."""

    role: Role
    type: str  # a type's name, or that of a choice among them
    extents: tuple[str, ...]
    _: dataclasses.KW_ONLY
    range: tuple[float, float] | None = None
    generator: Function | None = None
    special: bool = False
    constant: bool = False
    optional: bool = False
    unread: bool | str = False
    strided: bool = False
    stepped: bool = False
    order: tuple[int, ...] | None = None
    unwritten: bool = False
    tolerance: tuple[float, float] | None = None
    error: float | None = None
    zeroed: bool = False
    alias: str | Sequence[str] = ()
    field: tuple[str, int] | None = None
    # Of an output with more than one right answer:
    any_order: int | None = None
    any_sign: int | None = None
    order_with: str | None = None
    any_tie: str | None = None
    valid_count: str | None = None
    random: str | None = None
    residual: tuple[Function, float] | None = None
    checker: Function | None = None

    def __post_init__(self) -> None:
        if self.order and sorted(self.order) != list(range(len(self.extents))):
            raise ValueError(f"order={self.order} must name each of the {len(self.extents)} axes once")

    def type_in(self, values: Values) -> str:
        return self.type if self.type in TYPES else str(values[self.type])

    def shape_in(self, values: Values) -> Shape:
        return tuple(int(evaluate(extent, values)) for extent in self.extents)


def _parse(text: str) -> tuple[str, tuple[str, ...]]:
    try:
        tree = ast.parse(text.strip().replace("[]", "[()]"), mode="eval").body
    except SyntaxError:
        tree = None
    if not isinstance(tree, ast.Subscript) or not isinstance(tree.value, ast.Name):
        raise ValueError(f'{text!r} is no array: write a type and a shape, such as "f32[rows, cols]"')
    extents = tree.slice.elts if isinstance(tree.slice, ast.Tuple) else [tree.slice]
    return tree.value.id, tuple(map(ast.unparse, extents))


def input(form: str, **options: Any) -> Array:
    """An array that is only read, such as "f32[rows, cols]". docs/python.md lists the options."""
    return Array("input", *_parse(form), **options)


def output(form: str | None = None, **options: Any) -> Array:
    """An array that is written into, or returned. With no form, the options are for one that is learnt."""
    return Array("output", *_parse(form), **options) if form else Array("output", "", (), **options)


def inout(form: str, **options: Any) -> Array:
    """An array that is updated in place."""
    return Array("inout", *_parse(form), **options)


def scratch(form: str, **options: Any) -> Array:
    """Working space, which holds rubbish at each call and is not compared."""
    return Array("scratch", *_parse(form), **options)


@dataclasses.dataclass(frozen=True)
class Size:
    """An extent. `lo` to `hi` is what is tried by default, and no limit. `follows` is (size, scale, offset)."""

    lo: int
    hi: int
    _: dataclasses.KW_ONLY
    default: int | None = None
    follows: tuple[str, float, float] | None = None


@dataclasses.dataclass(frozen=True)
class Integer:
    """An option from `lo` to `hi`, both included."""

    lo: int
    hi: int
    _: dataclasses.KW_ONLY
    default: int | None = None


@dataclasses.dataclass(frozen=True)
class Real:
    """Any finite number. `values` are those that a check tries, and the first is the default."""

    values: Sequence[float]
    _: dataclasses.KW_ONLY
    follows: tuple[str, float, float] | None = None


@dataclasses.dataclass(frozen=True)
class Choice:
    """One of any values, of which the first is the default."""

    values: Sequence[Any]


Parameter = Size | Integer | Real | Choice


def word_for(value: object) -> str:
    """A value, a list of them or a range, as the command line has it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | range):
        return ",".join(map(word_for, value))
    if isinstance(value, tuple) and len(value) == 2:
        return f"{value[0]}..{value[1]}"
    return str(value)


def choice_word(value: object) -> str:
    return "x".join(map(str, value)) if isinstance(value, tuple) else word_for(value)


def declared_as(name: str, value: object) -> Array | Parameter:
    """What a keyword of lockstep.case stands for."""
    match value:
        case Array() | Size() | Integer() | Real() | Choice():
            return value
        case str():
            return output(value) if name == "out" else input(value)
        case tuple([int(lo), int(hi)]):
            return Size(lo, hi)
        case range(step=1):
            return Integer(value.start, value.stop - 1)
        case bool():
            return Choice([value])
        case int():
            return Size(value, value) if value > 0 else Integer(value, value)
        case float():
            return Real([value])
        case list([_, *_]) | range():
            values = list(value)
            is_real = float in map(type, values) and set(map(type, values)) <= {int, float}
            return Real(values) if is_real else Choice(values)
    raise TypeError(
        f'{name}={value!r}: give an array as "f32[n]", a size as (lo, hi), an integer as a range, or a list of values'
    )
