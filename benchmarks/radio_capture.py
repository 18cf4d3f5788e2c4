"""TBX frames of noise at production sizes, and how fast a run reads them.

radio_capture.py write FOLDER SAMPLES   saves capture.dat and ssmif.txt
radio_capture.py damage FOLDER SAMPLES  spoils a few of its frames
radio_capture.py send PORT SAMPLES      sends the frames to a port on the loopback interface, in real time
radio_capture.py read TRACE SAMPLES     prints the reader's time in a run's trace
"""

import json
import os
import socket
import struct
import sys
import time
from pathlib import Path
from random import Random

STANDS, BLOCKS, CHANNELS, FIRST_CHANNEL = 256, 8, 16, 2960
SAMPLE_TICKS, CLOCK = 8192, 196_000_000
LOST_ONE_IN = 10_000
PAYLOADS = [Random(seed).randbytes(CHANNELS * STANDS * 2) for seed in range(101)]


def frame(sample: int, block: int) -> bytes:
    ticks = 1_700_000_000 * CLOCK + sample * SAMPLE_TICKS
    header = struct.pack(">IB7xIHHq", 0xDEC0DE5C, 8, FIRST_CHANNEL + block * CHANNELS, STANDS, CHANNELS, ticks)
    return header + PAYLOADS[(sample * BLOCKS + block) % len(PAYLOADS)]


def write(folder: Path, samples: int) -> None:
    random = Random(1)
    points = ((random.uniform(-1, 1), random.uniform(-1, 1)) for _ in range(4 * STANDS))
    inside = [(x, y) for x, y in points if x * x + y * y < 1][:STANDS]
    rows = [f"STD_LX[{i}] {50 * x}\nSTD_LY[{i}] {55 * y}\n" for i, (x, y) in enumerate(inside, 1)]
    (folder / "ssmif.txt").write_text("".join(rows) + "RPD_LENG 100\n")
    with open(folder / "capture.dat", "wb", buffering=1 << 20) as capture:
        capture.writelines(frame(sample, block) for sample in range(samples) for block in range(BLOCKS))


def damage(folder: Path, samples: int) -> None:
    """The reader waits for each lost frame, and meanwhile has to keep all that comes."""
    with open(folder / "capture.dat", "r+b") as capture:
        for lost in range(LOST_ONE_IN, samples * BLOCKS, LOST_ONE_IN):
            capture.seek(lost * len(frame(0, 0)))
            capture.write(bytes(4))


def send(port: int, samples: int) -> None:
    """A process for each block of channels, as one can't keep the pace."""
    start = time.monotonic() + 0.2
    for block in range(BLOCKS):
        if os.fork() == 0:
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
                sender.connect(("127.0.0.1", port))
                for sample in range(samples):
                    if (early := start + sample * SAMPLE_TICKS / CLOCK - time.monotonic()) > 0:
                        time.sleep(early)
                    sender.send(frame(sample, block))
            os._exit(0)
    for _ in range(BLOCKS):
        os.wait()
    print(f"sent {samples * SAMPLE_TICKS / CLOCK:.2f} s of data in {time.monotonic() - start:.2f} s")


def report(trace: Path, samples: int) -> None:
    events = json.loads(trace.read_text())["traceEvents"]
    seconds = sum(event["dur"] for event in events if event["name"] == "read") / 1e6
    duration = samples * SAMPLE_TICKS / CLOCK
    print(f"the reader took {seconds:.3f} s for {duration:.2f} s of data: {duration / seconds:.1f} x real time")


if __name__ == "__main__":
    action, subject, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
    if action == "send":
        send(int(subject), count)
    else:
        {"write": write, "damage": damage, "read": report}[action](Path(subject), count)
