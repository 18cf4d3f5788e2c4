"""Where the engine's files are, and its C interface as cffi reads it from the headers."""

import functools
import os
import re
from pathlib import Path
from typing import Any

import cffi

PACKAGE = Path(__file__).resolve().parent


@functools.cache
def program() -> Path:
    """The C program. An installed package holds it; the source tree's is in build/, or where LOCKSTEP says."""
    if (PACKAGE / "native").is_dir():
        return PACKAGE / "native" / "lockstep"
    path = Path(os.environ.get("LOCKSTEP") or PACKAGE.parents[1] / "build" / "lockstep").resolve()
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing: run make, or pip install the package")
    return path


def _declarations(header: Path) -> str:
    """The header without what cffi can't read: macros, attributes and inline functions."""
    text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL).replace("\\\n", "")
    text = re.sub(r"^#(?!define LKS_UNSUPPORTED).*", "", text, flags=re.MULTILINE)
    text = re.sub(r"^(#define \w+) \((.*)\)", r"\1 \2", text, flags=re.MULTILINE)
    text = re.sub(r"^static inline .*?^}", "", text, flags=re.MULTILINE | re.DOTALL)
    return re.sub(r"LKS_API|__attribute__\(\(.*?\)\)(?=;)", "", text, flags=re.DOTALL)


@functools.cache
def interface() -> Any:
    include = program().parent / "include"
    first = [include / "lockstep" / "types.h", include / "lockstep.h"]
    rest = sorted(set((include / "lockstep").glob("*.h")) - set(first))
    ffi = cffi.FFI()
    ffi.cdef("\n".join(map(_declarations, first + rest)))
    return ffi


@functools.cache
def library(name: str) -> Any:
    """liblockstep-cpu or liblockstep-cuda."""
    return interface().dlopen(str(program().parent / "lib" / f"liblockstep-{name}.so"))


def worker_path() -> str:
    return str(program().parent / "lockstep-worker.so")


@functools.cache
def engine() -> Any:
    return interface().dlopen(worker_path())


def text(characters: Any) -> str:
    return os.fsdecode(interface().string(characters))


def raise_for(status: Any) -> None:
    """An lks_status as an exception."""
    if status.code:
        kinds: dict[int, type[Exception]] = {1: ValueError, 2: MemoryError, 3: NotImplementedError}
        raise kinds.get(status.code, RuntimeError)(text(status.message))
