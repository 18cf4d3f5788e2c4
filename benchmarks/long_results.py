"""The time and memory that --resume, plot and diff take for long results files.

Usage: long_results.py LOCKSTEP FOLDER. Each record copies a measured one, with the most samples that one can hold.
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

MOST_SAMPLES = 101


def write_sweep(path: Path, measured: list[dict[str, Any]], sizes: int) -> None:
    """Writes a finished sweep over so many sizes, with fresh noise in its times."""
    with path.open("w") as out:
        for record in measured:
            if record["type"] != "result":
                work = {"work": f"sweep k.c n=1..{sizes}:1"} if record["type"] == "run" else {}
                print(json.dumps(record | work), file=out)
                continue
            times = (record["seconds"] * random.uniform(0.95, 1.05) for _ in range(sizes + MOST_SAMPLES))
            noise = [float(f"{seconds:.6g}") for seconds in times]
            for n in range(1, sizes + 1):
                own = {"params": record["params"] | {"n": n}, "axis": ["n"], "samples": noise[n : n + MOST_SAMPLES]}
                print(json.dumps(record | own, separators=(",", ":")), file=out)


def measure(words: list[str]) -> str:
    start = time.monotonic()
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    wall, name = time.monotonic() - start, words[-1] if words[1] == "sweep" else words[1]
    if status:
        sys.exit(f"{words} ended with status {status}")
    busy = usage.ru_utime + usage.ru_stime
    return f"{name} {wall:.1f} s ({busy:.1f} s of CPU), {usage.ru_maxrss * 1024 / 1e6:.0f} MB"


def main() -> None:
    lockstep, folder = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    Path("k.c").unlink(missing_ok=True)
    for words in ["new", "k.c"], ["sweep", "k.c", "n=1000", "-o", "one.jsonl"]:
        subprocess.run([lockstep, *words], check=True, capture_output=True)
    measured = [json.loads(line) for line in Path("one.jsonl").read_text().splitlines()]
    variants = sum(record["type"] == "result" for record in measured)
    for records in 10_000, 100_000:
        sizes = records // variants
        for name in "old", "new":
            write_sweep(Path(f"{name}.jsonl"), measured, sizes)
        commands = [
            ["sweep", "k.c", f"n=1..{sizes}:1", "-o", "new.jsonl", "--resume"],
            ["plot", "new.jsonl", "-o", "report"],
            ["diff", "old.jsonl", "new.jsonl"],
        ]
        figures = "; ".join(measure([lockstep, *words]) for words in commands)
        megabytes = Path("new.jsonl").stat().st_size / 1e6
        print(f"{sizes * variants} records a file ({megabytes:.0f} MB): {figures}", flush=True)


if __name__ == "__main__":
    main()
