"""Running the program from Python."""

import contextlib
import glob
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from . import _cases, _native
from ._cases import Case
from ._results import BAD_USAGE, Result
from ._specs import word_for

OPTIONS = (
    "seed",
    "thorough",
    "strict",
    "sanitize",
    "rtol",
    "atol",
    "timeout",
    "jobs",
    "require_gpu",
    "warm",
    "save",
    "junit",
)


def main() -> NoReturn:
    """The `lockstep` command: the C program, told which interpreter it was installed for."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execve(_native.program(), ["lockstep", *sys.argv[1:]], {"LOCKSTEP_PYTHON": sys.executable, **os.environ})


def _words(options: Mapping[str, Any]) -> Iterator[str]:
    """Keywords as the command line has them. `at` holds words already, such as "m=n=64..4096"."""
    for name, value in options.items():
        if name == "at":
            yield from shlex.split(value)
        elif name not in OPTIONS:
            yield f"{name}={word_for(value)}"
        elif value is not None and value is not False:
            yield "--" + name.replace("_", "-") + ("" if value is True else f"={value}")


def _as_keywords(replay: re.Match[str]) -> str:
    return f'{replay[1]}at="{replay[2].strip()}", seed={replay[3]}'


def _run(words: list[str], environment: dict[str, str]) -> tuple[int, str]:
    """An interrupt is passed on, so that the program stops its workers."""
    with subprocess.Popen(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
    ) as process:
        try:
            text = process.communicate()[0].decode(errors="replace")
        except BaseException:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=10)
            raise
    return process.returncode, text.rstrip()


def run_case(command: str, case: Case, variants: Sequence[str], options: Mapping[str, Any]) -> Result:
    from ._shipping import plugin_for

    __tracebackhide__ = True
    if _cases.collected is not None:
        raise RuntimeError(f'Lockstep imports this file, so call {command}() in a test, or if __name__ == "__main__"')
    with tempfile.TemporaryDirectory() as folder:
        plugin, results = plugin_for(case, Path(folder)), Path(folder, "results.jsonl")
        targets = [f"{glob.escape(case.name)}/{name}" for name in variants] or [glob.escape(case.name)]
        path = os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
        status, text = _run(
            [str(_native.program()), command, str(plugin), *targets, *_words(options), "-o", str(results)],
            {**os.environ, "LOCKSTEP_PYTHON": sys.executable, "LOCKSTEP_IMPORT_PATH": path},
        )
        records = [json.loads(line) for line in results.read_text().splitlines()] if results.exists() else []
    if status == BAD_USAGE or status < 0:
        raise (ValueError if status > 0 else RuntimeError)(text or f"lockstep ended with signal {-status}")
    text = re.sub(rf"(replay +)lockstep check '?{re.escape(folder)}\S+ \S+(.*) --seed (\d+).*", _as_keywords, text)
    return Result(status, text, records)
