"""One light-field plan for projecting, back-projecting and deconvolving."""

import math
import threading
from typing import Any

from . import _native
from ._arrays import Shape, library_of
from ._plans import as_array, check_apart, common_library, locate


class LightField:
    """A plan for a PSF, [planes][N][N][S][S], and a size of image. It keeps what it needs of the PSF.

    lf_project and the others plan for one direction each, and look at the PSF on each call in case it has changed.
    This shares its tables between the directions, and on a GPU never waits, so it is the one for a long loop. It is
    on the PSF's device unless `device` says otherwise, and `frames` is what a typical call will have.
    """

    def __init__(
        self,
        psf: Any,
        height: int,
        width: int,
        *,
        psf_adjoint: Any = None,
        device: str | None = None,
        frames: int = 1,
        memory_gb: float = 0,
    ) -> None:
        ffi = _native.interface()
        psfs = {"psf": as_array(psf)} | ({} if psf_adjoint is None else {"psf_adjoint": as_array(psf_adjoint)})
        source, shape = common_library(psfs), tuple(psfs["psf"].shape)
        if len(shape) != 5 or shape[1] != shape[2] or shape[3] != shape[4]:
            raise ValueError(f"psf must have the shape [planes][N][N][S][S], and has {shape}")
        self.device = device or source.device
        if self.device not in ("cuda", source.device):
            raise ValueError(f"device={device!r} must be cuda, or the PSF's own")
        self.image_shape, self.volume_shape = (height, width), (shape[0], height, width)
        addresses = [locate(name, array, "f32", shape, source.device)[0] for name, array in psfs.items()] + [0]
        options = ffi.new("lks_lightfield_options *", {"frames": frames, "height": height, "width": width})
        options.size, options.memory_limit = ffi.sizeof(options[0]), math.ceil(memory_gb * 1e9)
        options.planes, options.lenslet, options.side = shape[0], shape[1], shape[3]
        handle = ffi.new(f"lks_lightfield_{self.device} **")
        source.synchronize()
        _native.raise_for(self._function("create")(options, *(ffi.cast("float *", a) for a in addresses[:2]), handle))
        self._handle, self._lock = ffi.gc(handle[0], self._function("destroy")), threading.Lock()

    def _function(self, name: str) -> Any:
        return getattr(_native.library(self.device), f"lks_lightfield_{self.device}_{name}")

    def __repr__(self) -> str:
        return f"<LightField on {self.device}: {_native.text(self._function('summary')(self._handle))}>"

    def _run(self, operation: str, given: Any, out: Any, before: tuple[int, ...] = ()) -> Any:
        ffi, given = _native.interface(), as_array(given)
        forward = operation == "project"
        name, own = ("volume", self.volume_shape) if forward else ("image", self.image_shape)
        arrays = library_of(given) or common_library({name: given})
        frames: Shape = tuple(given.shape[:1]) if given.ndim > len(own) else ()
        shape = frames + (self.image_shape if forward else self.volume_shape)
        address = locate(name, given, "f32", frames + own, self.device)[0]
        result = arrays.empty(shape, "f32") if out is None else as_array(out)
        pointers = [ffi.cast("float *", a) for a in (address, locate("out", result, "f32", shape, self.device)[0])]
        if out is not None:
            check_apart("out", result, {name: given})
        if self.device == "cuda":
            pointers += [ffi.NULL] * (operation == "deconvolve") + [ffi.cast("void *", arrays.stream())]
        with self._lock:
            _native.raise_for(self._function(operation)(self._handle, *before, math.prod(frames), *pointers))
        return result

    def project(self, volume: Any, out: Any = None) -> Any:
        """[planes][height][width] to [height][width], or a series of them."""
        return self._run("project", volume, out)

    def backproject(self, image: Any, out: Any = None) -> Any:
        return self._run("backproject", image, out)

    def deconvolve(self, image: Any, iterations: int = 8, method: str = "isra", out: Any = None) -> Any:
        if method not in ("isra", "rl"):
            raise ValueError(f"method={method!r} must be isra or rl")
        code = getattr(_native.library(self.device), f"LKS_LIGHTFIELD_{method.upper()}")
        return self._run("deconvolve", image, out, (code, iterations))
