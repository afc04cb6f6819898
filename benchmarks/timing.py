"""Timing calls and whole processes."""

import gc
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

CALIBRANT = Path(sys.executable).with_name("calibrant")
# Of CPU time: enough to scale up from.
LONG_ENOUGH = 0.25


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


class Baseline(NamedTuple):
    """The CPU time of another way to do a job."""

    name: str
    seconds: float
    is_scaled: bool = False

    def times(self, count: float) -> "Baseline":
        return Baseline(self.name, self.seconds * count, self.is_scaled or count != 1)


def seconds(call: Callable[[], object], repeats: int = 5) -> float:
    """The median of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def cpu_seconds(call, *arguments, **options) -> float:
    """Other programs disturb this less than they do the wall's time."""
    gc.freeze()  # or the call pays to scan whatever was imported before it
    start = time.process_time()
    call(*arguments, **options)
    return time.process_time() - start


def whole(name: str, work: Callable[[], object]) -> Baseline:
    """The quicker of two runs."""
    return Baseline(name, min(cpu_seconds(work), cpu_seconds(work)))


def projected(name: str, work: Callable[[int], object], count: int, least: int = 1) -> Baseline:
    """`work(count)`, from a part of it if that is slow. Its fixed cost is counted once."""
    part = least = min(least, count)
    took = fixed = whole(name, lambda: work(least)).seconds
    while part < count and took - fixed < max(LONG_ENOUGH, fixed):
        part = min(4 * part, count)
        took = cpu_seconds(work, part)
    if part == count:
        return Baseline(name, took)
    return Baseline(name, fixed + (took - fixed) * (count - least) / (part - least), True)


def fastest(*baselines: Baseline) -> Baseline:
    return min(baselines, key=lambda each: each.seconds)


def in_own_process(function, *arguments):
    """Gives a call a peak memory of its own, and keeps its crashes away from this process."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def command(*arguments: object, env: dict[str, str] | None = None) -> Cost:
    """Run `calibrant` to the end.

    A process inherits its parent's peak memory, so a small one stands between: this file.
    """
    words = [sys.executable, "-S", __file__, CALIBRANT, *map(str, arguments)]
    run = subprocess.run(words, capture_output=True, text=True, env=os.environ | (env or {}))
    if run.returncode:
        raise RuntimeError(f"calibrant {arguments[0]} exited {run.returncode}: {run.stderr[-500:]}")
    return Cost(*json.loads(run.stdout))


def command_seconds(*arguments: object, repeats: int = 3, env: dict | None = None) -> float:
    return statistics.median(command(*arguments, env=env).wall for _ in range(repeats))


def seconds_and_memory(*arguments: object) -> tuple[float, float]:
    """The memory is in GB."""
    cost = command(*arguments)
    return cost.wall, cost.megabytes / 1000


def atlas() -> Path:
    folder = os.environ.get("CALIBRANT_REFERENCE_DATA")
    if not folder:
        sys.exit("Set CALIBRANT_REFERENCE_DATA to the folder of published data.")
    return Path(folder, "atlas", "trials.csv")


def _launch(words: list[str]) -> int:
    start = time.perf_counter()
    run = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    wall, run.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    print(json.dumps(Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)))
    return run.returncode


if __name__ == "__main__":
    sys.exit(_launch(sys.argv[1:]))
