"""Lockstep's CUDA convolution beside CuPy's, on the same arrays: fftconv_cupy.py build/lib/liblockstep-cuda.so"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import cupy
import cupyx.scipy.signal

F32, SAME = 11, 1


class Status(ctypes.Structure):
    _fields_ = [("code", ctypes.c_int), ("message", ctypes.c_char * 508)]


class Options(ctypes.Structure):
    _fields_ = [
        ("size", ctypes.c_size_t),
        ("x_shape", ctypes.c_int64 * 3),
        ("h_shape", ctypes.c_int64 * 3),
        ("rank", ctypes.c_int32),
        ("type", ctypes.c_int),
        ("mode", ctypes.c_int),
        ("kernel", ctypes.c_int),
    ]


def call(function: Any, *arguments: Any) -> None:
    function.restype = Status
    status = function(*arguments)
    if status.code:
        sys.exit(status.message.decode())


def milliseconds(work: Callable[[], object]) -> float:
    """The median of 25 calls. Clearing a large array before each empties the cache, and hides the launches."""
    flush, samples = cupy.empty(1 << 30, "u1"), []
    work()
    for _ in range(25):
        start, stop = cupy.cuda.Event(), cupy.cuda.Event()
        flush.data.memset_async(0, flush.nbytes)
        start.record()
        work()
        stop.record()
        stop.synchronize()
        samples.append(float(cupy.cuda.get_elapsed_time(start, stop)))
    return statistics.median(samples)


def compare(library: ctypes.CDLL, side: int, taps: int) -> None:
    x, h = cupy.random.rand(side, side, dtype="f"), cupy.random.rand(taps, taps, dtype="f")
    y, plan = cupy.empty_like(x), ctypes.c_void_p()
    options = Options(ctypes.sizeof(Options), (side, side, 0), (taps, taps, 0), 2, F32, SAME, 0)
    free, start = cupy.cuda.runtime.memGetInfo()[0], time.perf_counter()
    call(library.lks_fftconv_cuda_create, ctypes.byref(options), ctypes.byref(plan))
    planning, memory = time.perf_counter() - start, free - cupy.cuda.runtime.memGetInfo()[0]
    arrays = [ctypes.c_void_p(array.data.ptr) for array in (x, h, y)]
    ours = milliseconds(lambda: call(library.lks_fftconv_cuda_run, plan, *arrays, None))
    theirs = milliseconds(lambda: cupyx.scipy.signal.fftconvolve(x, h, "same"))
    expected = cupyx.scipy.signal.fftconvolve(x, h, "same").get()
    difference = abs(y.get() - expected).max() / expected.max()
    print(
        f"{side}^2 with {taps}^2: Lockstep {ours:.3f} ms, CuPy {theirs:.3f} ms, {theirs / ours:.1f}x; "
        f"plan {planning * 1e3:.1f} ms and {memory / 1e6:.0f} MB; they differ by {difference:.1e} of the maximum"
    )
    library.lks_fftconv_cuda_destroy(plan)
    if not difference < 1e-5:
        sys.exit("the results disagree")


if __name__ == "__main__":
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode(), "CuPy", cupy.__version__)
    for kernel_side in (15, 129):
        compare(ctypes.CDLL(sys.argv[1]), 4096, kernel_side)
