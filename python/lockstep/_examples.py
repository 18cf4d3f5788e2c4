"""A case from example arguments: they give the types, and the reference shows what else it will take."""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._arguments import bind, parameters_of
from ._arrays import Library, is_real, library, library_of, type_name
from ._cases import Case, Variant, name_of
from ._commands import OPTIONS, run_case
from ._layout import try_reference
from ._results import Result
from ._specs import Array, Choice, Function, Size

_VARIANT_OPTIONS = {field.name for field in dataclasses.fields(Variant) if field.init} - {"function", "name"}


def array_like(example: Any, extents: tuple[str, ...]) -> Array:
    """An input of that type, whose axes lie in memory in the same order, and are padded if the example's are."""
    arrays = library_of(example)
    assert arrays
    type, strides, shape = type_name(example.dtype), arrays.strides(example), tuple(example.shape)
    moving = [axis for axis in range(len(shape)) if shape[axis] > 1 and strides[axis]]
    by_stride = iter(sorted(moving, key=lambda axis: -abs(strides[axis])))
    order = tuple(next(by_stride) if axis in moving else axis for axis in range(len(shape)))
    padded = len(moving) > 1 and max(abs(strides[axis]) * shape[axis] for axis in moving) > math.prod(shape)
    stepped = min((abs(strides[axis]) for axis in moving), default=1) > 1
    array = Array("input", type, extents, order=order or None, strided=padded, stepped=stepped)
    if is_real(type) or type == "bool":
        return array
    lo, hi = int(example.min()), int(example.max())
    return dataclasses.replace(array, range=(lo, hi)) if lo < hi else array


def _finite_share(results: Mapping[str, Any]) -> float:
    arrays = [source.to_numpy(v) if (source := library_of(v)) else v for v in results.values()]
    return min((float(np.isfinite(array).mean()) for array in arrays if np.size(array)), default=1)


def makes_sense(case: Case, values: Mapping[str, Any]) -> bool:
    """Does the reference give a finite answer on inputs as the case would have them generated?"""
    try:
        return _finite_share(try_reference(case, values)[0]) == 1
    except Exception:
        return False


class Example:
    """A generator that gives the example's values where they are asked for, or are the only ones that will do."""

    def __init__(self, values: Any, always: bool) -> None:
        self.values, self.always = values, always

    def __call__(self, data: Any, inputs: str) -> Any:
        return self.values if self.always or inputs == "example" else None


def _readings(example: Any, array: Array) -> Iterator[Array]:
    """From the freest to the strictest: any values, those within the example's range, and the example's own."""
    source = library_of(example)
    assert source
    values = np.array(source.to_numpy(example))
    if array.range or is_real(array.type) or array.type == "bool":
        yield dataclasses.replace(array, generator=Example(values, always=False))
    finite = values[np.isfinite(values)].real
    if is_real(array.type) and finite.size and finite.min() < finite.max():
        span = float(finite.min()), float(finite.max())
        yield dataclasses.replace(array, range=span, generator=Example(values, always=False))
    yield dataclasses.replace(array, generator=Example(values, always=True))


def _free_the_values(case: Case, examples: Mapping[str, Any], values: Mapping[str, Any]) -> None:
    readings = {name: list(_readings(examples[name], array)) for name, array in case.arrays.items()}
    case.arrays = {name: each[-1] for name, each in readings.items()}
    try_reference(case, values)  # what it raises on the example itself is the user's to see
    for name, each in readings.items():
        for case.arrays[name] in each:
            if case.arrays[name] is each[-1] or makes_sense(case, values):
                break


def _free_the_sizes(case: Case, values: Mapping[str, Any]) -> None:
    """A size stays as it is if the reference needs that, as when it closes over weights."""
    for name, size in case.parameters.items():
        if isinstance(size, Size) and makes_sense(case, {**values, name: size.hi - 1}):
            smaller = sorted({1, 2, 4, 8, size.hi // 2, size.hi - 1} & set(range(1, size.hi)))
            least = next(lo for lo in smaller if makes_sense(case, {**values, name: lo}))
            case.parameters[name] = Size(least, size.hi, default=size.hi)


def _size_names(examples: Mapping[str, Any]) -> dict[int, str]:
    """Equal extents are taken for one size, which is named after the first axis that has it."""
    names: dict[int, str] = {}
    for name, example in examples.items():
        for axis, extent in enumerate(example.shape):
            if extent > 1:
                names.setdefault(extent, f"{name}_{axis}")
    return names


def case_from_examples(reference: Function, arguments: Mapping[str, Any], vary: bool, **options: Any) -> Case:
    examples = {name: value for name, value in arguments.items() if library_of(value) and not np.isscalar(value)}
    if not examples:
        raise TypeError("give an example of each array that the reference takes, such as x=np.ones((64, 100), 'f4')")
    sources: list[Library] = [library_of(example) or library("numpy", "cpu") for example in examples.values()]
    if len(set(sources)) > 1:
        raise TypeError("the examples must be of one library, and on one device")
    names = _size_names(examples)
    case = Case(
        name_of(reference).replace("/", "_"),
        Variant(function=reference, name="reference", arrays=sources[0].name, device=sources[0].device),
        {name: array_like(x, tuple(names.get(n, str(n)) for n in x.shape)) for name, x in examples.items()},
        {name: Size(extent, extent) for extent, name in names.items()},
        constants={name: value for name, value in arguments.items() if name not in examples},
        **options,
    )
    sizes = {name: extent for extent, name in names.items()}
    case.parameters["inputs"] = Choice(["generated", "example"] if vary else ["example"])
    values: dict[str, Any] = {**sizes, "inputs": "generated"}
    _free_the_values(case, examples, values)
    if vary:
        _free_the_sizes(case, values)
        at_example = " and ".join(f"{name} == {extent}" for name, extent in sizes.items()) or "True"
        assert case.reference
        case.reference.condition = f"inputs == 'generated' or {at_example}"
        case.checks = [" ".join(f"{name}={extent}" for name, extent in sizes.items()) + " inputs=generated,example"]
    return case


def _refuse_unused(arguments: Mapping[str, Any], functions: tuple[Function, ...]) -> None:
    unused = set(arguments)
    for function in functions:
        with contextlib.suppress(TypeError):  # it also takes an output or a size
            unused -= bind(function, arguments, list(arguments))[1]
        unused -= {p.name for p in parameters_of(function)}
    if unused:
        raise TypeError(f"{', '.join(sorted(unused))}: that is no option, and no function takes it")


def _run(command: str, reference: Function, ports: tuple[Function, ...], keywords: dict[str, Any]) -> Result:
    if isinstance(reference, Case) and reference.reference:
        reference = reference.reference.function
    own = {p.name for p in parameters_of(reference)} | {name for name, value in keywords.items() if library_of(value)}

    def take(names: Any) -> dict[str, Any]:
        return {name: keywords.pop(name) for name in list(keywords) if name in names and name not in own}

    options, declared, vary = take((*OPTIONS, "at")), take(_VARIANT_OPTIONS), take(["vary"]).get("vary", True)
    gradients = take(["gradients"])
    if not ports:
        raise TypeError(f"lockstep.{command} takes a reference, and then at least one port")
    _refuse_unused(keywords, (reference, *ports))
    case = case_from_examples(reference, keywords, vary, **gradients)
    assert case.reference
    arrays = declared.pop("arrays", case.reference.arrays)
    device = declared.pop("device", case.reference.device if arrays == case.reference.arrays else "")
    for place, port in enumerate(ports, 1):
        name = name_of(port.func if isinstance(port, functools.partial) else port)
        taken = name in ("reference", "lambda", *(variant.name for variant in case.variants))
        case.variant(port, name=f"port{place}" if taken else name, arrays=arrays, device=device, **declared)
    return run_case(command, case, (), options)


def check(reference: Function, /, *ports: Function, **keywords: Any) -> Result:
    """Judges ports against a reference, given an example of each argument: check(reference, port, x=example).

    They are tried on the example, and unless vary=False on other values and on smaller sizes. Other keywords are
    a variant's declarations, such as device="cuda", and the command's options, such as seed=1.
    """
    return _run("check", reference, ports, keywords)


def sweep(reference: Function, /, *ports: Function, **keywords: Any) -> Result:
    """Like check, and also times them, at sizes that double up to the example's."""
    return _run("sweep", reference, ports, keywords)
