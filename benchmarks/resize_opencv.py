"""Times the CPU resizer beside OpenCV's INTER_LINEAR_EXACT, on the same threads and the same buffers.

Usage: python3 benchmarks/resize_opencv.py build/lib/liblockstep-cpu.so THREADS...
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable

import cv2
import numpy as np

# Source width and height, output width and height, channels.
PROBLEMS = [
    (512, 512, 8000, 4000, 1),
    (1920, 1080, 3840, 2160, 3),
    (3840, 2160, 1280, 720, 3),
    (1920, 1080, 1280, 720, 1),
    (800, 534, 224, 224, 3),
]
LKS_U8 = 1


class Options(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in ("size", "src_width", "src_height", "width", "height")] + [
        (name, ctypes.c_int32) for name in ("channels", "type", "method", "kernel")
    ]


class Status(ctypes.Structure):
    _fields_ = [("code", ctypes.c_int), ("message", ctypes.c_char * 508)]


def check(status: Status) -> None:
    if status.code:
        sys.exit(status.message.decode())


def median_seconds(call: Callable[[], object]) -> float:
    time.sleep(0.02)  # until the other library's threads have stopped spinning
    call()
    samples: list[float] = []
    while len(samples) < 7 or sum(samples) < 0.04:
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def compare(library: ctypes.CDLL, threads: int, problem: tuple[int, int, int, int, int]) -> None:
    src_width, src_height, width, height, channels = problem
    src = np.random.default_rng(1).integers(0, 256, (src_height, src_width, channels), np.uint8)
    dst = np.zeros((height, width, channels), np.uint8)
    options, plan = Options(ctypes.sizeof(Options), *problem, LKS_U8), ctypes.c_void_p()
    check(library.lks_resize_cpu_create(ctypes.byref(options), ctypes.byref(plan)))
    dense = ctypes.c_int64(0)
    arguments = plan, ctypes.c_void_p(src.ctypes.data), dense, ctypes.c_void_p(dst.ctypes.data), dense
    ours = median_seconds(lambda: check(library.lks_resize_cpu_run(*arguments)))
    library.lks_resize_cpu_destroy(plan)
    result = dst.copy()
    dst.fill(0)
    theirs = median_seconds(lambda: cv2.resize(src, (width, height), dst, interpolation=cv2.INTER_LINEAR_EXACT))
    if not np.array_equal(result, dst):
        sys.exit(f"the results differ at {problem}")
    print(
        f"{src_width}x{src_height} to {width}x{height}, {channels} channels, {threads} threads:",
        f"Lockstep {ours * 1e3:.3f} ms, OpenCV {theirs * 1e3:.3f} ms, {theirs / ours:.2f}x",
    )


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    library.lks_resize_cpu_create.restype = library.lks_resize_cpu_run.restype = Status
    print("OpenCV", cv2.__version__)
    for threads in map(int, sys.argv[2:]):
        library.omp_set_num_threads(threads)
        cv2.setNumThreads(threads)
        for problem in PROBLEMS:
            compare(library, threads, problem)


if __name__ == "__main__":
    main()
