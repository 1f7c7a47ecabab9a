"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

EVOGAUGE = Path(sys.executable).with_name("evogauge")
# A child's peak memory counts its parent's at the start, so a small process starts the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """After one run to warm up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run(command: Sequence[object], environment: Mapping[str, str] | None = None) -> tuple[float, int]:
    """The wall seconds and peak bytes of a command that must succeed."""
    variables = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    seconds, kilobytes = subprocess.check_output(launcher, env=variables | dict(environment or {})).split()
    return float(seconds), int(kilobytes) * 1024


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
