"""The kernels of liblockstep-cuda beside cuBLAS, with data that stays on the GPU.

For float32 and then float64: the time and the relative L2 error on several shapes and kinds of data, and then the
default plan's time over cuBLAS's on a grid of shapes.
Usage: gemm_beside_cublas.py build/lib/liblockstep-cuda.so [f32 | f64]
"""

import ctypes
import itertools
import statistics
import sys
from collections.abc import Callable
from typing import Any

import cupy as cp

BEST, CUBLAS, SPLIT, SPLIT_PORTABLE = 0, 1, 4, 5
TYPES = {"float32": 11, "float64": 12}


class Options(ctypes.Structure):
    _fields_ = [
        ("size", ctypes.c_size_t),
        *((name, ctypes.c_int64) for name in ("m", "n", "k")),
        *((name, ctypes.c_double) for name in ("alpha", "beta")),
        *((name, ctypes.c_int32) for name in ("type", "transa", "transb", "kernel")),
    ]


class Status(ctypes.Structure):
    _fields_ = [("code", ctypes.c_int), ("message", ctypes.c_char * 508)]


library = ctypes.CDLL(sys.argv[1])
library.lks_gemm_cuda_create.restype = library.lks_gemm_cuda_run.restype = Status
scrub = cp.empty(1 << 29, cp.uint8)


def check(status: Status) -> None:
    if status.code:
        sys.exit(status.message.decode())


def microseconds(
    kernel: int, shape: tuple[int, ...], matrices: tuple[Any, ...], flips: int = 0, calls: int = 5
) -> float:
    """The median of some calls. Clearing `scrub` empties L2, and hides the launches behind it."""
    options = Options(ctypes.sizeof(Options), *shape, 1, 0, TYPES[matrices[0].dtype.name], flips & 1, flips & 2, kernel)
    plan, dense = ctypes.c_void_p(), ctypes.c_int64(0)
    a, b, out = (ctypes.c_void_p(matrix.data.ptr) for matrix in matrices)
    check(library.lks_gemm_cuda_create(ctypes.byref(options), ctypes.byref(plan)))
    start, stop, times = cp.cuda.Event(), cp.cuda.Event(), []
    for _ in range(calls + 1):
        cp.cuda.runtime.memsetAsync(scrub.data.ptr, 0, scrub.size, 0)
        start.record()
        check(library.lks_gemm_cuda_run(plan, a, dense, b, dense, None, dense, out, dense, None))
        stop.record()
        stop.synchronize()
        times.append(1000 * float(cp.cuda.get_elapsed_time(start, stop)))
    library.lks_gemm_cuda_destroy(plan)
    return statistics.median(times[1:])


def draw(lo: float, hi: float, *shape: int) -> Any:
    return lo + (hi - lo) * cp.random.random(shape)


def scaled(n: int, reach: int, *shape: int) -> Any:
    return draw(-1, 1, n, n) * 2 ** draw(-reach, reach, *shape)


def with_diagonal(n: int, value: float) -> Any:
    return cp.where(cp.eye(n, dtype=bool), value, draw(-1, 1, n, n))


def with_idle_giants(n: int) -> tuple[Any, Any]:
    """The split's worst case: each row's largest value dwarfs the rest, and meets only zeros."""
    a, b = draw(-1, 1, n, n), draw(-1, 1, n, n)
    a[:, 0], b[0] = 2.0**60, 0
    return a, b


DATA: dict[str, Callable[[int], tuple[Any, Any]]] = {
    "signed": lambda n: (draw(-1, 1, n, n), draw(-1, 1, n, n)),
    "positive": lambda n: (draw(0, 1, n, n), draw(0, 1, n, n)),
    "lines 2^+-30": lambda n: (scaled(n, 30, n, 1), scaled(n, 30, 1, n)),
    "elements 2^+-10": lambda n: (scaled(n, 10, n, n), scaled(n, 10, n, n)),
    "elements 2^+-40": lambda n: (scaled(n, 40, n, n), scaled(n, 40, n, n)),
    "NaN in each row": lambda n: (with_diagonal(n, cp.nan), draw(-1, 1, n, n)),
    "Inf in each row": lambda n: (with_diagonal(n, cp.inf), draw(-1, 1, n, n)),
    "2^60 times 0": with_idle_giants,
}


def large_products() -> None:
    print(f"{'us, error':22}{'cuBLAS':>18}{'split':>18}{'split-portable':>18}")
    for n, (name, make) in itertools.product((2048, 4096, 8192), DATA.items()):
        a, b = (matrix.astype(cp.float32) for matrix in make(n))
        truth = a.astype(cp.float64) @ b.astype(cp.float64)
        line = f"{n} {name:17}"
        for kernel in (CUBLAS, SPLIT, SPLIT_PORTABLE):
            out = cp.full((n, n), cp.nan, cp.float32)
            time = microseconds(kernel, (n, n, n), (a, b, out))
            line += f"{time:9.0f} {float(cp.linalg.norm(out - truth) / cp.linalg.norm(truth)):8.1e}"
        print(line, flush=True)


def skinny_products() -> None:
    """Three shapes, each also transposed and at odd sizes. Then the first on data that is hard to split."""
    print(f"{'m, n, k; transposed':38}{'cuBLAS: us, error':>18}{'default':>18}{'speed-up':>10}")
    thin, long, wide = (64, 8192, 8192), (256, 256, 65536), (256, 8192, 8192)
    rows = [(shape, flips, "") for shape in (thin, long, wide, (8192, 64, 8192)) for flips in (0, 1, 2)]
    rows += [((m + d, n + d, k + d), 0, "") for m, n, k in (thin, long, wide) for d in (-1, 1)]
    rows += [(thin, 0, "elements 2^+-40"), (thin, 0, "2^60 times 0")]
    for (m, n, k), flips, data in rows:
        reach = 40 if data == "elements 2^+-40" else 0
        a, b = ((draw(-1, 1, *s) * 2 ** draw(-reach, reach, *s)).astype(cp.float32) for s in ((m, k), (k, n)))
        if data == "2^60 times 0":
            a[:, ::64], b[::64] = 2.0**60, 0
        truth = a.astype(cp.float64) @ b.astype(cp.float64)
        stored = (a.T.copy() if flips & 1 else a, b.T.copy() if flips & 2 else b)
        line, times = f"{m:4} {n:4} {k:5} {('', 'a', 'b')[flips]:2}{data:20}", []
        for kernel in (CUBLAS, BEST):
            out = cp.full((m, n), cp.nan, cp.float32)
            times.append(microseconds(kernel, (m, n, k), (*stored, out), flips, 11))
            line += f"{times[-1]:9.0f} {float(cp.linalg.norm(out - truth) / cp.linalg.norm(truth)):8.1e}"
        print(f"{line}{times[0] / times[1]:10.2f}", flush=True)


# Sums of products with their rounding errors carried along, which is as good as twice the precision.
compensated_sums = cp.ElementwiseKernel(
    "raw float64 a, raw float64 b, int64 row, int64 column, int64 n, int64 k",
    "float64 high, float64 low",
    """
    high = low = 0;
    for (long long l = 0; l < k; l++) {
        double x = a[row * k + l], y = b[l * n + column], term = __dmul_rn(x, y);
        double sum = high + term, added = sum - high;
        low += (high - (sum - added)) + (term - added) + fma(x, y, -term);
        high = sum;
    }""",
)


def double_products() -> None:
    """The error is that of 16384 elements, taken at random."""
    print(f"{'f64 m, n, k; transposed':38}{'cuBLAS: us, error':>18}{'default':>18}{'speed-up':>10}")
    rows = [((n, n, n), 0, "signed") for n in (4096, 8191, 8192, 8193, 16384, 16385)]
    rows += [((8192,) * 3, flips, "signed") for flips in (1, 2)]
    rows += [((8192,) * 3, 0, data) for data in DATA if data != "signed"]
    for (m, n, k), flips, data in rows:
        a, b = DATA[data](n)
        places = cp.random.randint(0, n, (2, 16384), cp.int64)
        high, low = compensated_sums(a, b, *places, n, k)
        stored = (a.T.copy() if flips & 1 else a, b.T.copy() if flips & 2 else b)
        line, times = f"{m:5} {n:5} {k:5} {('', 'a', 'b')[flips]:2}{data:18}", []
        for kernel in (CUBLAS, BEST):
            out = cp.full((m, n), cp.nan)
            times.append(microseconds(kernel, (m, n, k), (*stored, out), flips))
            error = cp.linalg.norm(out[places[0], places[1]] - high - low) / cp.linalg.norm(high)
            line += f"{times[-1]:9.0f} {float(error):8.1e}"
        print(f"{line}{times[0] / times[1]:10.2f}", flush=True)
        cp.get_default_memory_pool().free_all_blocks()


def default_plan(dtype: Any, sizes: tuple[tuple[int, ...], ...], calls: int) -> None:
    room = 1 << 26
    matrices = tuple(draw(-1, 1, room).astype(dtype) for _ in range(3))
    shapes = [(m, n, k) for m, n, k in itertools.product(*sizes) if max(m * n, m * k, n * k) <= room]
    ratios: dict[str, list[tuple[float, tuple[int, ...]]]] = {"runs our kernel": [], "calls cuBLAS": []}
    for i, shape in enumerate(shapes):
        ours = microseconds(BEST, shape, matrices, i % 7, calls)
        bits = matrices[2].copy()  # the kernels round differently, so these tell which one ran
        theirs = microseconds(CUBLAS, shape, matrices, i % 7, calls)
        choice = "calls cuBLAS" if cp.array_equal(bits, matrices[2]) else "runs our kernel"
        ratios[choice].append((ours / theirs, shape))
    print("The default plan's time over cuBLAS's:")
    for choice, found in ratios.items():
        found.sort()
        print(f"  Where it {choice}, on {len(found)} shapes:")
        for name, (ratio, where) in ("least", found[0]), ("median", found[len(found) // 2]), ("most", found[-1]):
            print(f"    {name:7}{ratio:.2f} at m, n, k = {where}")


cp.random.seed(1)
if "f64" not in sys.argv:
    large_products()
    skinny_products()
    default_plan(cp.float32, ((16, 130, 400, 900, 3000, 12000), (96, 320, 640, 1800, 8192), (80, 200, 700, 3000)), 31)
if "f32" not in sys.argv:
    double_products()
    default_plan(cp.float64, ((700, 1900, 3300, 9000), (1200, 2700, 7000), (600, 1500, 3100, 7400)), 3)
