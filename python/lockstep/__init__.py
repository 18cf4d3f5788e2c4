"""Is a port right, is it really faster, and where does the time go? docs/python.md is the guide."""

from ._cases import Case, Unsupported, case, find_case
from ._examples import check, sweep
from ._lightfield import LightField
from ._plans import (
    Plan,
    correlate,
    ct_backproject,
    ct_project,
    ct_reconstruct,
    fftconv,
    gemm,
    lf_backproject,
    lf_deconvolve,
    lf_project,
    resize,
    sky_image,
)
from ._problems import note, stage
from ._readers import read, read_capture, read_psf, read_scan
from ._results import Result
from ._specs import Choice, Integer, Real, Size, inout, input, output, scratch

# fmt: off
__all__ = [
    "Case", "Choice", "Integer", "LightField", "Plan", "Real", "Result", "Size", "Unsupported", "case", "check",
    "correlate", "ct_backproject", "ct_project", "ct_reconstruct", "fftconv", "find_case", "gemm", "inout", "input",
    "lf_backproject", "lf_deconvolve", "lf_project", "note", "output", "read", "read_capture", "read_psf",
    "read_scan", "resize", "scratch", "sky_image", "stage", "sweep",
]
# fmt: on
