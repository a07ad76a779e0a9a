#!/usr/bin/env python3
"""Runs orrery for long, and prints its memory, its descriptors and its time per frame as it goes.

Usage: soak.py FRAMES COMMAND...

COMMAND runs orrery on a source that is long enough. `--max-frames` and `--log` are added to it.
"""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROWS = 10


def resident_mib(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


def card_mib() -> str:
    if shutil.which("nvidia-smi") is None:
        return "-"
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return subprocess.run(query, capture_output=True, text=True, check=False).stdout.strip()


def main(frames: int, command: list[str]) -> int:
    # It is still at work when the last row is measured.
    arguments = [*command, "--max-frames", str(frames + 500), "--log", "-"]
    print("frames  host MiB  card MiB  descriptors  median ms  mean ms  with a pose")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as program:
        times: list[float] = []
        posed = 0
        last = time.perf_counter()
        for count, line in enumerate(program.stdout or [], 1):
            now = time.perf_counter()
            times.append(1000 * (now - last))
            last = now
            posed += '"position"' in line
            if count % (frames // ROWS) == 0 and count <= frames:
                descriptors = len(list(Path(f"/proc/{program.pid}/fd").iterdir()))
                print(
                    f"{count:6} {resident_mib(program.pid):9.1f} {card_mib():>9} {descriptors:12}"
                    f" {statistics.median(times):10.2f} {statistics.mean(times):8.2f} {posed / len(times):12.0%}",
                    flush=True,
                )
                times, posed = [], 0
    return program.returncode


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
