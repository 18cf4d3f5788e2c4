import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from lockstep import _native

ROOT = Path(__file__).resolve().parents[2]


class Run:
    """A command that has ended, and its records."""

    def __init__(self, folder, words):
        results = folder / "results.jsonl"
        results.unlink(missing_ok=True)
        saved = ["-o", str(results)] if words[0] in ("check", "sweep") else []
        done = subprocess.run(
            [_native.program(), *map(str, words), *saved],
            cwd=folder,
            env={**os.environ, "LOCKSTEP_PYTHON": sys.executable},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.status, self.text = done.returncode, done.stdout
        self.records = [json.loads(line) for line in results.read_text().splitlines()] if results.exists() else []
        print(self.text)

    def results(self, target):
        return [r for r in self.records if r["type"] == "result" and f"{r['case']}/{r['variant']}" == target]

    def verdicts(self, target):
        return {r["verdict"] for r in self.results(target)}

    def finding(self, target):
        (found,) = [r for r in self.records if r["type"] == "diagnosis" and f"{r['case']}/{r['variant']}" == target]
        return found["finding"]


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, name, text):
        (self.path / name).write_text(textwrap.dedent(text))
        return name

    def plugin(self, text):
        return self.write("mine.py", "import lockstep\nimport numpy as np\n" + textwrap.dedent(text))

    def run(self, *words):
        return Run(self.path, words)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="session")
def plugins():
    return Path(__file__).parent / "plugins"


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def gpu(tmp_path_factory):
    """Tests that ask for it are skipped without one, unless LOCKSTEP_REQUIRE_GPU is set."""
    if not os.environ.get("LOCKSTEP_REQUIRE_GPU") and "no GPU" in Run(tmp_path_factory.mktemp("gpu"), ["list"]).text:
        pytest.skip("there is no GPU")
