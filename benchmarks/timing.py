"""Timing calls and whole processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path


def seconds(call: Callable[[], object], repeats: int = 5) -> float:
    """The median of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_own_process(function, *arguments):
    """Keeps a peer's crashes, and the memory of making test data, away from this process."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def command(*arguments: object, env: dict[str, str] | None = None) -> float:
    """Run `calibrant` to the end, and return its peak memory in GB."""
    process = subprocess.Popen(
        [Path(sys.executable).with_name("calibrant"), *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | (env or {}),
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return usage.ru_maxrss * 1024 / 1e9


def seconds_and_memory(*arguments: object) -> tuple[float, float]:
    start = time.perf_counter()
    memory = command(*arguments)
    return time.perf_counter() - start, memory


def atlas() -> Path:
    folder = os.environ.get("CALIBRANT_REFERENCE_DATA")
    if not folder:
        sys.exit("Set CALIBRANT_REFERENCE_DATA to the folder of published data.")
    return Path(folder, "atlas", "trials.csv")
