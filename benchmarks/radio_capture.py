"""Writes a TBX capture of noise at production sizes, and its positions: radio_capture.py FOLDER SAMPLES."""

import struct
import sys
from pathlib import Path
from random import Random

STANDS, BLOCKS, CHANNELS, FIRST_CHANNEL = 256, 8, 16, 2960


def main(folder: Path, samples: int) -> None:
    random = Random(1)
    points = ((random.uniform(-1, 1), random.uniform(-1, 1)) for _ in range(4 * STANDS))
    rows = [f"{50 * x},{55 * y},0\n" for x, y in points if x * x + y * y < 1]
    (folder / "positions.csv").write_text("".join(rows[:STANDS]))
    payloads = [random.randbytes(CHANNELS * STANDS * 2) for _ in range(101)]
    with open(folder / "capture.dat", "wb", buffering=1 << 20) as capture:
        for frame in range(samples * BLOCKS):
            channel = FIRST_CHANNEL + frame % BLOCKS * CHANNELS
            ticks = 1_700_000_000 * 196_000_000 + frame // BLOCKS * 7840
            capture.write(struct.pack(">IB7xIHHq", 0xDEC0DE5C, 8, channel, STANDS, CHANNELS, ticks))
            capture.write(payloads[frame % len(payloads)])


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
