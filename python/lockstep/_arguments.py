"""Giving a user's function the arguments that it asks for, and taking apart what it returns."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from ._cases import name_of, output_names
from ._specs import Function, Values

_P = inspect.Parameter


def parameters_of(function: Function) -> Sequence[inspect.Parameter]:
    try:
        return list(inspect.signature(getattr(function, "forward", function)).parameters.values())
    except (TypeError, ValueError):  # it is compiled
        return [_P("args", _P.VAR_POSITIONAL)]


def bind(
    function: Function, offered: Values, usual: Sequence[str] = (), if_needed: Values | None = None
) -> tuple["functools.partial[Any]", set[str]]:
    """The call, and the names that it was given.

    A parameter gets the value of its name. Failing that, one with no default gets the next of the `usual`
    names, and *args gets all that are left of them. What is in `if_needed` never replaces a default.
    """
    parameters, if_needed = parameters_of(function), if_needed or {}
    named = {p.name for p in parameters if p.kind not in (_P.VAR_POSITIONAL, _P.VAR_KEYWORD)}
    left = [name for name in usual if name not in named]
    args: list[Any] = []
    kwargs: dict[str, Any] = {}
    given: set[str] = set()
    by_place = True
    for p in parameters:
        if p.kind is _P.VAR_POSITIONAL:
            args += [offered[name] for name in left]
            given.update(left)
            left = []
        elif p.kind is _P.VAR_KEYWORD:
            kwargs.update((name, offered[name]) for name in left)
            given.update(left)
        elif p.name in offered or p.default is _P.empty:
            name = p.name if p.name in offered or p.name in if_needed or not left else left.pop(0)
            if name not in offered and name not in if_needed:
                names = ", ".join([*offered, *if_needed])
                raise TypeError(f"{name_of(function)} takes {name}, and there is only {names}")
            value = offered[name] if name in offered else if_needed[name]
            given.add(name)
            if by_place and p.kind is not _P.KEYWORD_ONLY:
                args.append(value)
            else:
                kwargs[p.name] = value
        else:
            by_place = False
    return functools.partial(function, *args, **kwargs), given


def results_of(returned: Any) -> dict[str, Any]:
    """Each array or number that was returned, by the name of its output."""
    if isinstance(returned, Mapping):
        return {str(name): value for name, value in returned.items() if value is not None}
    if isinstance(returned, tuple) and (names := getattr(returned, "__match_args__", None)):  # a named tuple
        return results_of(dict(zip(names, returned, strict=True)))
    if not isinstance(returned, tuple | list):
        return {} if returned is None else {"out": returned}
    values = [value for part in returned for value in results_of(part).values()]
    return dict(zip(output_names(len(values)), values, strict=True))
