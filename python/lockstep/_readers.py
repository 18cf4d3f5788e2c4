"""The engine's readers of files, as NumPy arrays."""

import os
from typing import Any

from . import _native
from ._arrays import TYPE_OF_CODE, dense_strides, library
from ._plans import c_words, finish, opening

Path = str | os.PathLike[str]


def _value_of(word: str) -> Any:
    for kind in (int, float):
        try:
            return kind(word)
        except ValueError:
            pass
    return word


def read(case: str, /, **words: Any) -> dict[str, Any]:
    """What `lockstep run CASE NAME=VALUE...` would read: its arrays, and the parameters that they set.

    The result can be passed on: lockstep.sky_image(**lockstep.read("sky-image", voltages=..., positions=...)).
    """
    ffi, host = _native.interface(), library("numpy", "cpu")
    found: dict[str, Any] = {}
    errors: list[BaseException] = []

    def on_array(form: Any, data: Any) -> None:
        shape, address = tuple(form.shape.extent[0 : form.shape.rank]), int(ffi.cast("uintptr_t", data))
        found[_native.text(form.name)] = host.view(address, TYPE_OF_CODE[form.type], shape, dense_strides(shape)).copy()

    def on_word(name: Any, value: Any) -> None:
        found[_native.text(name)] = _value_of(_native.text(value))

    arrays = ffi.callback("lks_array_fn *", on_array, onerror=lambda _, error, __: errors.append(error))
    with opening:
        finish(
            _native.engine().lks_read_inputs(
                case.encode(), c_words(words), arrays, ffi.callback("lks_word_fn *", on_word)
            )
        )
    if errors:
        raise errors[0]
    return found


def read_psf(path: Path, adjoint: bool = False) -> Any:
    """A light-field PSF, [planes][N][N][S][S]: the H of a MATLAB or HDF5 file, or its Ht."""
    name = "psf_adjoint" if adjoint else "psf"
    return read("lf-backproject", **{name: path})[name]


def read_scan(path: Path, **words: Any) -> dict[str, Any]:
    """A tomography scan, as keywords for ct_reconstruct. With center="auto" it finds the axis too."""
    return read("ct-reconstruct", sinogram=path, **words)


def read_capture(path: Path, positions: Path | None = None, **words: Any) -> dict[str, Any]:
    """A radio capture, as keywords for correlate, or with its station's file for sky_image."""
    if positions is None:
        return read("correlate", voltages=path, **words)
    return read("sky-image", voltages=path, positions=positions, **words)
