"""Runs a program under Nsight Compute, and prints a line for each kernel: counters_table.py PROGRAM [WORD...]."""

import csv
import re
import subprocess
import sys

TIME = "gpu__time_duration.sum"
LOADS = {
    heading: f"{counter}.avg.pct_of_peak_sustained_elapsed"
    for heading, counter in {
        "DRAM": "gpu__dram_throughput",
        "L2": "lts__throughput",
        "L1": "l1tex__data_pipe_lsu_wavefronts",
        "issue": "sm__issue_active",
        "tensor": "sm__pipe_tensor_cycles_active",
    }.items()
}
# The program is run again for each pass, since saving a light field's memory between passes takes far longer.
OPTIONS = (
    "--replay-mode application --clock-control none --profile-from-start off --nvtx --csv --page raw --print-units base"
)


def main(program: list[str]) -> None:
    command = ["ncu", *OPTIONS.split(), "--metrics", ",".join([TIME, *LOADS.values()]), *program]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout)
    _units, *rows = csv.DictReader(line for line in done.stdout.splitlines() if line.startswith('"'))
    print(f"{'work':18}{'kernel':26}{'us':>9}" + "".join(f"{heading:>7}" for heading in LOADS))
    for row in rows:
        ranges = next(value for heading, value in row.items() if "Push/Pop" in heading)
        work = re.findall("[a-z]+-[-a-z0-9]+", ranges)[0]
        kernel = re.split("[<(]", row["Kernel Name"].removeprefix("void ").replace("<unnamed>::", ""))[0]
        nanoseconds, *loads = (float(row[metric].replace(",", "")) for metric in (TIME, *LOADS.values()))
        print(f"{work:18}{kernel:26}{nanoseconds / 1000:9.1f}" + "".join(f"{load:7.0f}" for load in loads))


if __name__ == "__main__":
    main(sys.argv[1:])
