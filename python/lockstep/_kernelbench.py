"""Files in KernelBench's form: Model, ModelNew, get_inputs and get_init_inputs, in one file or in two."""

import contextlib
import dataclasses
import functools
import importlib
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ._arguments import results_of
from ._arrays import type_name
from ._cases import Case, Variant
from ._examples import array_like
from ._specs import Array

_SEED = 42


class Problem:
    """A file's Model, as a case. Its sizes are those of get_inputs, since a port may rely on them."""

    def __init__(self, module: ModuleType) -> None:
        self.module, self.torch = module, importlib.import_module("torch")
        self.device = "cuda" if self.torch.cuda.is_available() else "cpu"
        self.torch.set_grad_enabled(False)
        self.model = self._build(module.Model)
        with self._noting_draws() as drawn:
            inputs = self._inputs(_SEED)
        forward = self.model.forward.__code__
        names = forward.co_varnames[1 : forward.co_argcount]
        self.names = [names[i] if i < len(names) else f"input{i}" for i in range(len(inputs))]
        given = dict(zip(self.names, inputs, strict=True))
        tensors = {name: value for name, value in given.items() if self.torch.is_tensor(value)}
        self.copied: set[str] = set()
        results = self._try(given)
        plain = {name for name, x in tensors.items() if any(x is y and not x._version for y in drawn)}
        free = plain if plain and self._takes_signed(given, plain) else set()
        arrays = {name: array_like(x, tuple(map(str, x.shape))) for name, x in tensors.items()}
        kept = [name for name in tensors if name not in free]
        for name in kept:  # the last makes them all, from one call of get_inputs
            generator = functools.partial(self._generate, kept if name == kept[-1] else [])
            arrays[name] = dataclasses.replace(arrays[name], generator=generator)
        for name, result in results.items():
            arrays[name] = Array("output", type_name(result.dtype), tuple(map(str, result.shape)))
        self.case = Case(
            Path(str(module.__file__)).stem,
            Variant(function=self._caller(lambda: self.model), name="reference", arrays="torch", device=self.device),
            arrays,
            constants={name: value for name, value in given.items() if name not in tensors},
        )

    def _inputs(self, seed: int) -> list[Any]:
        self.torch.manual_seed(seed)
        return list(self.module.get_inputs())

    def _generate(self, names: list[str], seed: int) -> dict[str, Any]:
        inputs = self._inputs(seed) if names else []
        return {name: inputs[self.names.index(name)] for name in names}

    @contextlib.contextmanager
    def _noting_draws(self) -> Iterator[list[Any]]:
        torch = self.torch
        drawn: list[Any] = []

        class Noting(torch.overrides.TorchFunctionMode):  # type: ignore[misc, name-defined]
            def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
                result = function(*args, **kwargs or {})
                moves = function in (torch.Tensor.cuda, torch.Tensor.to, torch.Tensor.half, torch.Tensor.bfloat16)
                if function in (torch.rand, torch.randn) or (moves and any(args[0] is x for x in drawn)):
                    drawn.append(result)
                return result

        with Noting():
            yield drawn

    def _try(self, given: dict[str, Any]) -> dict[str, Any]:
        """The Model's results. An input that it changes is copied for each call, of either side."""
        tensors = {name: x.to(self.device, copy=True) for name, x in given.items() if self.torch.is_tensor(x)}
        results = results_of(self.model(*{**given, **tensors}.values()))
        self.copied |= {name for name, x in tensors.items() if x._version}
        return results

    def _takes_signed(self, given: dict[str, Any], names: set[str]) -> bool:
        """Plain random inputs get the engine's patterns, if the Model takes them: on torch.rand alone, a ReLU
        that does nothing is right. Inputs with any structure stay as get_inputs makes them."""
        signed = {name: self.torch.empty_like(given[name], device=self.device).uniform_(-1, 1) for name in names}
        try:
            return all(result.isfinite().all() for result in self._try(given | signed).values())
        except (RuntimeError, ValueError):
            return False

    def _build(self, kind: type) -> Any:
        """Each side draws its weights from one seed. Dropout is off, since it would be drawn apart."""
        self.torch.manual_seed(_SEED)
        arguments = self.module.get_init_inputs() if hasattr(self.module, "get_init_inputs") else []
        self.torch.manual_seed(_SEED)
        model = kind(*arguments).to(self.device)
        for layer in model.modules():
            if isinstance(layer, self.torch.nn.modules.dropout._DropoutNd):
                layer.eval()
        for weight in model.parameters():
            self._vary_if_constant(weight)
        return model

    def _vary_if_constant(self, weight: Any) -> None:
        """A norm's scale and shift start as ones and zeros, which a port could ignore. The noise depends on the count
        and the value alone, so that both sides get the same under any name."""
        if weight.is_floating_point() and weight.numel() > 1 and weight.min() == weight.max():
            generator = self.torch.Generator().manual_seed(_SEED + bool(weight.max()))
            inputs_each = weight.numel() // weight.squeeze().shape[0]
            noise = self.torch.rand(weight.shape, generator=generator, device="cpu", dtype=self.torch.float32) - 0.5
            weight.add_(noise.to(weight) / inputs_each**0.5)

    def _caller(self, model: Any) -> Any:
        return lambda **given: model()(*[given[n].clone() if n in self.copied else given[n] for n in self.names])

    def add(self, kind: type, name: str) -> None:
        @functools.cache
        def twin() -> Any:
            model = self._build(kind)
            own, weights = model.state_dict(), self._build(self.module.Model).state_dict()
            shared = {key: weight for key, weight in weights.items() if key in own and own[key].shape == weight.shape}
            model.load_state_dict(shared, strict=False)
            return model

        def setup() -> None:
            twin()

        self.case.variant(self._caller(twin), name=name, setup=setup, arrays="torch", device=self.device)


_problems: list[Problem] = []


def adopt(module: ModuleType) -> None:
    """A ModelNew is judged against the Model of an earlier file if there is one, and else against its own file's."""
    has_port = hasattr(module, "ModelNew")
    if has_port and _problems and not _problems[-1].module.__dict__.get("ModelNew"):
        _problems[-1].add(module.ModelNew, Path(str(module.__file__)).stem)
        return
    if hasattr(module, "Model") and hasattr(module, "get_inputs"):
        _problems.append(Problem(module))
        if has_port:
            _problems[-1].add(module.ModelNew, "ModelNew")
    elif has_port:
        raise ValueError("it has a ModelNew, so name the file with its Model and get_inputs before it")
