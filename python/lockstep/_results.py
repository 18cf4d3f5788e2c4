"""What a check or a sweep found, for programs and for people."""

import dataclasses
import html
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import _native

Record = dict[str, Any]
WELL, WRONG, BAD_USAGE, CANNOT = range(4)


@dataclasses.dataclass(frozen=True, repr=False)
class Result:
    """It is true if all passed. docs/results.md describes the records."""

    status: int  # the command's exit status
    text: str  # what it printed
    records: list[Record]

    @property
    def passed(self) -> bool:
        return self.status == WELL

    @property
    def problems(self) -> list[Record]:
        """One for each variant on each problem, with its `verdict`, and in a sweep its `seconds`."""
        return list(self._of_type("result"))

    @property
    def failures(self) -> list[Record]:
        """One for each variant that failed: its smallest problem's `params`, and the `finding` there."""
        return list(self._of_type("diagnosis"))

    @property
    def fragile(self) -> list[Record]:
        """The problems that passed, but not on hard data. With strict=True they fail."""
        return [problem for problem in self.problems if problem.get("fragile")]

    def _of_type(self, type: str) -> Iterator[Record]:
        return (record for record in self.records if record["type"] == type)

    def require(self) -> "Result":
        """Raises AssertionError if a variant is wrong, and unittest.SkipTest if this machine can't tell."""
        __tracebackhide__ = True
        if self.status == CANNOT:
            import unittest

            raise unittest.SkipTest(self.text)
        if not self.passed:
            raise AssertionError("\n" + self.text)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a results file, for `lockstep plot` and `lockstep diff`."""
        Path(path).write_text("".join(json.dumps(record) + "\n" for record in self.records))

    def page(self) -> str:
        """The report, with its charts, as one HTML document."""
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "results.jsonl"))
            command = [str(_native.program()), "plot", "results.jsonl", "-o", "report"]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            page = Path(folder, "report", "index.html")
            return page.read_text() if page.exists() else f"<pre>{html.escape(done.stderr)}</pre>"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        frame = f'<iframe sandbox srcdoc="{html.escape(self.page())}" style="width: 100%; height: 40em; border: 0">'
        return f"<pre>{html.escape(self.text)}</pre>{frame}</iframe>"
