"""A problem's arrays. The outputs' types and shapes are learnt by calling the reference."""

import dataclasses
import itertools
import math
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ._arguments import bind, parameters_of, results_of
from ._arrays import TYPES, Library, Shape, is_real, library, library_of, type_name
from ._cases import Case
from ._specs import Array, Size, Values, evaluate

# Far enough to show an extent that stops growing, and near enough for a quadratic reference to be quick.
_LARGEST_PROBE = 2053


class Buffer(NamedTuple):
    type: str
    shape: Shape
    spec: Array


class Layout(NamedTuple):
    buffers: dict[str, Buffer]
    returned: list[str]  # in the order in which the reference returns them
    gradients: dict[str, str]  # the array that holds the gradient of an input or an output


class Behaviour(NamedTuple):
    """What a call of the reference shows."""

    types: dict[str, str]  # of what it returns
    extents: dict[str, tuple[Any, ...]]  # numbers, or once they are fitted the names of sizes too
    in_place: frozenset[str]


def host_library(case: Case) -> Library:
    """What generators, oracles and the like are given."""
    return library("torch" if case.reference and case.reference.arrays == "torch" else "numpy", "cpu")


def usual_arguments(case: Case) -> list[str]:
    """What a function gets by position: the reference's own arguments, or else the inputs in their order."""
    assert case.reference
    known = {*case.arrays, *case.parameters, *case.constants}
    named = [p.name for p in parameters_of(case.reference.function) if p.name in known]
    inputs = [name for name, array in case.arrays.items() if array.role in ("input", "inout")]
    return named if set(named) >= {*inputs, *case.constants} else inputs + list(case.constants)


def generate(case: Case, spec: Array, data: Any, values: Values, seed: int) -> None:
    assert spec.generator
    offered = {**values, "data": data, "seed": seed, "rng": np.random.default_rng(seed)}
    made = bind(spec.generator, offered, ["data"])[0]()
    if made is not None and made is not data:
        host = host_library(case)
        host.copy(data, host.take(made, type_name(data.dtype)).reshape(data.shape))


def sample_input(case: Case, spec: Array, values: Values) -> Any:
    """Values like those that the engine will give, on the host."""
    type, shape, rng = spec.type_in(values), spec.shape_in(values), np.random.default_rng(0)
    lo, hi = spec.range or ((-1, 1) if is_real(type) else (0, 1) if type == "bool" else (1, 100))
    raw = rng.uniform(lo, hi, shape) if is_real(type) else rng.integers(int(lo), int(hi), shape, endpoint=True)
    data = host_library(case).take(np.asarray(raw), type)
    if spec.generator:
        generate(case, spec, data, values, 0)
    return data


def try_reference(case: Case, values: Values) -> tuple[dict[str, Any], frozenset[str]]:
    """Its results by name, and the inputs that it works on in place."""
    assert case.reference
    arrays = library(case.reference.arrays, case.reference.device)
    inputs = {name: arrays.take(sample_input(case, spec, values)) for name, spec in case.arrays.items()}
    before = {name: arrays.to_numpy(array).tobytes() for name, array in inputs.items()}
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        offered = {**values, **case.constants, **inputs}
        returned = results_of(bind(case.reference.function, offered, usual_arguments(case))[0]())
    changed = {name for name, array in inputs.items() if arrays.to_numpy(array).tobytes() != before[name]}
    in_place = {name for name, spec in case.arrays.items() if spec.role == "inout"}
    in_place |= {name for name in changed if case.arrays[name].role == "input"}
    if not returned and not in_place:
        raise TypeError('the reference returns nothing; declare what it writes, as out="f32[n]" or lockstep.inout')
    same = {id(inputs[name]): name for name in in_place}
    return {same.get(id(value), name): value for name, value in returned.items()}, frozenset(in_place)


def _behaviour(case: Case, values: Values) -> Behaviour:
    results, in_place = try_reference(case, values)
    for name, value in results.items():
        if not library_of(value) and not isinstance(value, int | float | complex):
            raise TypeError(f"the reference returns a {type(value).__name__}, which is no array or number")
        results[name] = value if library_of(value) else np.asarray(value)
    types = {name: type_name(value.dtype) for name, value in results.items()}
    return Behaviour(types, {name: tuple(value.shape) for name, value in results.items()}, in_place)


def allows(case: Case, values: Values) -> bool:
    return not case.where or bool(evaluate(case.where, values))


class Layouts:
    """Calling the reference for each problem that is planned would be slow. So it is called on a few small ones,
    and where each extent is then a constant or a size, that is taken to hold. Every later call verifies it."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.sizes = {name: p for name, p in case.parameters.items() if isinstance(p, Size) and p.lo < p.hi}
        self.rules: dict[str, Behaviour | None] = {}
        self.seen: dict[str, Behaviour] = {}

    def _probes(self) -> Iterator[dict[str, int]]:
        assert self.case.reference
        multiples = self.case.reference.require_multiple

        def point(wanted: Iterator[int]) -> dict[str, int]:
            steps = {name: multiples.get(name, 1) for name in self.sizes}
            return {
                name: math.ceil(min(size.lo + next(wanted), size.hi) / steps[name]) * steps[name]
                for name, size in self.sizes.items()
            }

        small = point(itertools.count(4, 2))
        yield from (small, point(itertools.count(2 * len(small) + 5, -2)))
        for end in (0, _LARGEST_PROBE):
            yield from ({**small, name: value} for name, value in point(itertools.repeat(end)).items())

    def _fit(self, values: Values) -> Behaviour | None:
        points = [point for point in self._probes() if allows(self.case, {**values, **point})]
        if not self.sizes or any(len({point[name] for point in points}) < 2 for name in self.sizes):
            return None
        try:
            seen = [_behaviour(self.case, {**values, **point}) for point in points]
        except Exception:  # if that matters, it comes again with a real problem
            return None
        if any(b.types != seen[0].types for b in seen):
            return None
        rules: dict[tuple[int, ...], Any] = {tuple(point[name] for point in points): name for name in self.sizes}
        extents = {}
        for name in seen[0].types:
            columns = list(itertools.zip_longest(*(b.extents[name] for b in seen)))
            extents[name] = tuple(column[0] if len(set(column)) == 1 else rules.get(column) for column in columns)
            if None in extents[name]:
                return None
        return Behaviour(seen[0].types, extents, frozenset().union(*(b.in_place for b in seen)))

    def _behaviour(self, values: Values) -> Behaviour:
        options = repr([value for name, value in values.items() if name not in self.sizes])
        if options not in self.rules:
            self.rules[options] = self._fit(values)
        if not self.rules[options] and repr(values) not in self.seen:
            self.seen[repr(values)] = _behaviour(self.case, values)
        return self.rules[options] or self.seen[repr(values)]

    def __call__(self, values: Values) -> Layout:
        buffers = {name: Buffer(a.type_in(values), a.shape_in(values), a) for name, a in self.case.arrays.items()}
        returned = [name for name, array in self.case.arrays.items() if array.role == "output"]
        if not returned:
            behaviour = self._behaviour(values)
            returned = list(behaviour.types)
            for name in behaviour.in_place:
                buffers[name] = buffers[name]._replace(spec=dataclasses.replace(buffers[name].spec, role="inout"))
            for name in (name for name in returned if name not in behaviour.in_place):
                if name in buffers:
                    raise TypeError(f"{name} is the name both of an input and of what the reference returns")
                shape = tuple(values[e] if isinstance(e, str) else e for e in behaviour.extents[name])
                buffers[name] = Buffer(behaviour.types[name], shape, Array("output", behaviour.types[name], ()))
        return Layout(buffers, returned, self._add_gradients(buffers, returned))

    def _add_gradients(self, buffers: dict[str, Buffer], returned: list[str]) -> dict[str, str]:
        """That of each output is one more input, and that of each input one more output."""
        wanted = self.case.gradients
        if not wanted:
            return {}
        inputs = [name for name, b in buffers.items() if b.spec.role == "input"] if wanted is True else list(wanted)
        gradients = {name: f"grad_{name}" for name in returned + inputs if is_real(buffers[name].type)}
        for name, gradient in gradients.items():
            of = buffers[name]
            buffers[gradient] = of._replace(spec=Array("input" if name in returned else "output", of.type, ()))
        return gradients


def stored_shape(buffer: Buffer) -> Shape:
    """As the engine has it: in the order of memory, and with at least one axis."""
    order = buffer.spec.order or range(len(buffer.shape))
    return tuple(buffer.shape[axis] for axis in order) or (1,)


def type_code(buffer: Buffer) -> int:
    return TYPES[buffer.type].code
