"""What the benchmarks share: measuring a command, with all the processes that it starts."""

import resource
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    cpu: float
    wall: float
    gigabytes: float


def cost_of(*arguments: object) -> Cost:
    """Run Python with these arguments. Memory is the peak of all its processes together."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            family = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
    if process.returncode:
        sys.exit(f"Failed: {' '.join(command)}")
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(cpu, wall, peak / 1e9)
