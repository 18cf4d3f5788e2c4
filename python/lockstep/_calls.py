"""Calling a reference or a variant on the engine's buffers, and putting what it returns into them."""

import contextlib
import importlib.util
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from . import _allocators, _native
from ._arguments import bind, results_of
from ._arrays import Library, is_real, library, library_of, type_name
from ._cases import Unsupported, Variant
from ._layout import usual_arguments
from ._problems import Mismatch, Problems, callback, explain, give_reason, keep

# torch.compile falls back to eager code, silently, after 8 shapes; a check tries far more.
_RECOMPILATIONS = 1000


def _library_for(variant: Variant) -> Library:
    if not importlib.util.find_spec(variant.arrays):
        raise Unsupported(f"{variant.arrays} is not installed for {sys.executable}")
    arrays = library(variant.arrays, variant.device)
    if variant.arrays == "torch" and variant.device == "cuda" and not arrays.module.cuda.is_available():
        raise Unsupported("this PyTorch can't use the GPU")
    if dynamo := sys.modules.get("torch._dynamo"):
        dynamo.config.cache_size_limit = dynamo.config.accumulated_cache_size_limit = _RECOMPILATIONS
    return arrays


@contextlib.contextmanager
def _keeping_flags() -> Iterator[None]:
    """The engine reads the processor's flags to learn whether data is beyond a reference's range, and NumPy clears
    them at each operation. So those that it saw are raised again, by products that have that effect."""
    factors = {"overflow": (1e300, 1e300), "underflow": (1e-300, 1e-300), "invalid value": (math.inf, 0.0)}
    seen: set[str] = set()
    with np.errstate(all="call", call=lambda kind, _: seen.add(kind)):
        yield
    for kind in seen & set(factors):
        math.prod(factors[kind])


def _stream_of(p: Any) -> int:
    return int(_native.interface().cast("uintptr_t", _native.engine().lks_stream(p)))


def tuning_of(p: Any, variant: Variant) -> dict[str, int]:
    return {name: _native.engine().lks_int(p, name.encode()) for name in variant.tuning}


class Call:
    """A function with its arguments, which are made once for each placing of the buffers."""

    def __init__(self, p: Any, problems: Problems, variant: Variant) -> None:
        self.variant, self.arrays = variant, _library_for(variant)
        self.arrays.use_stream(_stream_of(p))
        self.layout = layout = problems.layout(p)
        if layout.obstacle:
            raise Unsupported(f"the reference or a generator raises {explain(layout.obstacle)}")
        self.views = problems.views(p, layout, self.arrays, as_stored=True)
        case, values = problems.case, problems.values(p)
        learnt = [name for name in layout.returned if case.reference and name not in case.arrays]
        self.offered = {**values, **case.constants, **tuning_of(p, variant), **self.views}
        self.if_needed = {name: self.offered.pop(name) for name in learnt} | {"stream": _stream_of(p)}
        if len(learnt) > 1:
            self.if_needed["out"] = tuple(self.views[name] for name in learnt)
        read = [name for name, buffer in layout.buffers.items() if buffer.spec.role in ("input", "inout")]
        self.usual = usual_arguments(case) if case.reference else read
        if variant.setup:
            self.offered["state"] = bind(variant.setup, self.offered, if_needed=self.if_needed)[0]()
        self.function, given = bind(variant.function, self.offered, self.usual, self.if_needed)
        self.handed = given | set(learnt if "out" in given else ())
        self.returned: Any = None
        self.invoke: Callable[[], Any] = self.function
        if layout.gradients:
            self.leaves = [name for name in layout.gradients if name not in layout.returned]
            for name in self.leaves:
                self.views[name].requires_grad_()
            self.invoke = self._differentiate

    def _targets(self, results: dict[str, Any]) -> dict[str, Any]:
        """What was returned, by the buffer that it belongs in."""
        roles = {name: buffer.spec.role for name, buffer in self.layout.buffers.items()}
        gradients = self.layout.gradients.values()
        written = [name for name, role in roles.items() if role in ("output", "inout") and name not in gradients]
        outputs = [name for name in written if roles[name] == "output"]
        owed = [name for name in outputs if name not in self.handed]
        if set(owed) <= set(results) <= set(written):
            return results
        for names in (self.layout.returned, outputs, written, owed):
            if len(names) == len(results):
                return dict(zip(names, results.values(), strict=True))
        raise Mismatch(f"it returned {len(results) or 'no'} arrays, and its outputs are {', '.join(written)}")

    def _differentiate(self) -> dict[str, Any]:
        torch, gradients = self.arrays.module, self.layout.gradients
        with torch.enable_grad():
            results = self._targets(results_of(self.function()))
        outputs = [name for name in results if name in gradients and results[name].requires_grad]
        if not outputs:
            raise Mismatch("what it returned has no gradient: wrap the kernel in a torch.autograd.Function")
        found = torch.autograd.grad(
            [results[name] for name in outputs],
            [self.views[name] for name in self.leaves],
            [self.views[gradients[name]] for name in outputs],
            materialize_grads=True,
        )
        return results | {gradients[name]: gradient for name, gradient in zip(self.leaves, found, strict=True)}

    def _store(self, name: str, value: Any) -> None:
        to = self.views[name]
        if not library_of(value) and not isinstance(value, int | float | complex):
            raise Mismatch(f"it returned a {type(value).__name__} as {name}, which is no array or number")
        value, expected = self.arrays.take(value), type_name(to.dtype)
        got, is_number = type_name(value.dtype), to.ndim == 0
        if tuple(value.shape) != tuple(to.shape):
            hint = "; declare the outputs with returns=" if self.variant.name == "reference" else ""
            raise Mismatch(f"it returned {name} with the shape {tuple(value.shape)}, not {tuple(to.shape)}{hint}")
        if got != expected and not (is_number and is_real(got) == is_real(expected) and got[0] != "c"):
            narrower = got in ("f16", "bf16", "f32") and expected in ("f32", "f64")
            hint = f'; if that is meant: store_as={{"{name}": "{got}"}}' if narrower else ""
            raise Mismatch(f"it returned {name} as {got}, not {expected}{hint}")
        self.arrays.copy(to, value)

    def run(self, p: Any, watched: bool) -> None:
        self.arrays.use_stream(_stream_of(p))
        with _keeping_flags():
            with _allocators.watch(self.arrays) if watched else contextlib.nullcontext():
                self.returned = self.invoke()
            self.deliver()
        self.returned = None

    def deliver(self) -> None:
        returned = self.returned
        for name, value in (returned if self.layout.gradients else self._targets(results_of(returned))).items():
            if value is not self.views[name]:
                self._store(name, value)

    def close(self) -> None:
        if self.variant.teardown:
            bind(self.variant.teardown, self.offered, if_needed=self.if_needed)[0]()


def add_variant(problems: Problems, variant: Variant, add: Callable[[Any], Any]) -> Any:
    """`add` makes the engine's variant from a run callback. This gives it the other callbacks, and returns it."""
    ffi, engine = _native.interface(), _native.engine()
    state_of, kind_of = engine.lks_state, engine.lks_kind_of_call
    timed, watched = engine.LKS_CALL_TIMED, engine.LKS_CALL_WATCHED
    calls: dict[Any, Call] = {}

    def setup(p: Any) -> None:
        call = Call(p, problems, variant)
        state = ffi.cast("void *", id(call))
        calls[state] = call
        engine.lks_set_state(p, state)

    def run(p: Any) -> int:
        """A timed call is the user's function alone: no hook, and no copy of what it returns."""
        try:
            call, kind = calls[state_of(p)], kind_of(p)
            if kind == timed:
                call.returned = None  # so that its memory can be used again
                call.returned = call.invoke()
            else:
                call.run(p, kind == watched)
        except BaseException as error:
            return give_reason(p, error)
        return 0

    def teardown(p: Any) -> None:
        calls.pop(state_of(p)).close()

    handle = add(keep("lks_run_fn", run))
    engine.lks_set_setup(handle, callback("lks_run_fn", setup), callback("lks_run_fn", teardown))
    engine.lks_set_delivery(handle, callback("lks_run_fn", lambda p: calls[state_of(p)].deliver()))
    return handle
