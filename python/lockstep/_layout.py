"""A problem's arrays. The outputs' types and shapes are learnt by calling the reference."""

import contextlib
import dataclasses
import functools
import itertools
import math
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ._arguments import bind, parameters_of, results_of
from ._arrays import TYPES, Library, Shape, is_real, library, library_of, type_name
from ._cases import Case, Unsupported
from ._specs import Array, Choice, Real, Size, Values, evaluate, output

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
    obstacle: Exception | None = None  # what the reference raised, so that its outputs are unknown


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


def generate(case: Case, name: str, inputs: Values, values: Values, seed: int) -> None:
    generator, host = case.arrays[name].generator, host_library(case)
    assert generator
    offered = {**values, **inputs, "data": inputs[name], "seed": seed, "rng": np.random.default_rng(seed)}
    made = bind(generator, offered, ["data"])[0]()
    for to, array in made.items() if isinstance(made, dict) else [(name, made)]:
        if array is not None and array is not inputs[to]:
            host.copy(inputs[to], host.take(array, type_name(inputs[to].dtype)).reshape(inputs[to].shape))


def sample_inputs(case: Case, values: Values) -> dict[str, Any]:
    """Values like those that the engine will give, on the host."""
    inputs, rng = {}, np.random.default_rng(0)
    for name, spec in case.arrays.items():
        type, shape = spec.type_in(values), spec.shape_in(values)
        lo, hi = spec.range or ((-1, 1) if is_real(type) else (0, 1) if type == "bool" else (1, 100))
        raw = rng.uniform(lo, hi, shape) if is_real(type) else rng.integers(int(lo), int(hi), shape, endpoint=True)
        inputs[name] = host_library(case).take(np.asarray(raw), type)
    for name in (name for name, spec in case.arrays.items() if spec.generator):
        generate(case, name, inputs, values, 0)
    return inputs


def try_reference(case: Case, values: Values) -> tuple[dict[str, Any], frozenset[str]]:
    """Its results by name, and the inputs that it works on in place."""
    assert case.reference
    arrays = library(case.reference.arrays, case.reference.device)
    inputs = {name: arrays.take(array) for name, array in sample_inputs(case, values).items()}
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
    assert case.reference
    return bool(evaluate(case.reference.condition or True, values))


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
        multiples, powers = self.case.reference.require_multiple, self.case.reference.require_power_of_two

        def fitted(name: str, value: int) -> int:
            value = math.ceil(value / multiples.get(name, 1)) * multiples.get(name, 1)
            return 1 << max(value - 1, 0).bit_length() if name in powers else value

        def point(wanted: Iterator[int]) -> dict[str, int]:
            return {name: fitted(name, min(size.lo + next(wanted), size.hi)) for name, size in self.sizes.items()}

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

    @functools.cached_property
    def _ever_works(self) -> bool:
        for end in (0, -1):
            values = {
                name: p.values[end] if isinstance(p, Choice | Real) else (p.lo, p.hi)[end]
                for name, p in self.case.parameters.items()
            }
            for point in self._probes():
                with contextlib.suppress(Exception):
                    return bool(_behaviour(self.case, values | point))
        return False

    def __call__(self, values: Values) -> Layout:
        buffers = {name: Buffer(a.type_in(values), a.shape_in(values), a) for name, a in self.case.arrays.items()}
        returned = [name for name, array in self.case.arrays.items() if array.role == "output"]
        if not returned:
            try:
                behaviour = self._behaviour(values)
            except Exception as error:
                if isinstance(error, Unsupported) or not self._ever_works:
                    raise
                # The engine leaves out what can't be described. With a token output, it counts a skip instead.
                return Layout({"out": Buffer("f32", (), output())}, ["out"], {}, error)
            returned = list(behaviour.types)
            for name in behaviour.in_place:
                buffers[name] = buffers[name]._replace(spec=dataclasses.replace(buffers[name].spec, role="inout"))
            for name in (name for name in returned if name not in behaviour.in_place):
                if name in buffers:
                    raise TypeError(f"{name} is the name both of an input and of what the reference returns")
                shape = tuple(values[e] if isinstance(e, str) else e for e in behaviour.extents[name])
                buffers[name] = Buffer(behaviour.types[name], shape, self.case.learnt.get(name, output()))
        for name in self.case.learnt.keys() - buffers.keys():
            raise TypeError(f"{name} is declared with no type, and the reference returns {', '.join(returned)}")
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
    """As the engine has it: in the order of memory, and with at least one axis. Stepped elements are rows of one."""
    order = buffer.spec.order or range(len(buffer.shape))
    return tuple(buffer.shape[axis] for axis in order) + (1,) * (buffer.spec.stepped or not buffer.shape)


def type_code(buffer: Buffer) -> int:
    return TYPES[buffer.type].code
