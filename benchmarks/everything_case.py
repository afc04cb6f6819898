"""What a row of `everything.py` states, and how it is measured."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} / {self.cpu:.2f} / {self.megabytes:,.0f}"


@dataclass
class Case:
    """One job at one size. Its methods run in its own folder."""

    root: Path
    size: int
    url: str
    seed: int

    name: ClassVar[str]  # the feature, then any shape after a comma
    input: ClassVar[str]  # with a place for the size
    small: ClassVar[int]
    usual: ClassVar[int]
    command: ClassVar[str] = ""  # what follows `calibrant`, with places for the job's attributes
    through: ClassVar[str] = "Python"
    baseline: ClassVar[str]
    job_growth: ClassVar[int] = 10  # of the work asked for, at ten times the size

    @classmethod
    def feature(cls) -> str:
        return re.split("[ ,]", cls.name)[0]

    @property
    def folder(self) -> Path:
        return self.root / f"{type(self).__name__}-{self.seed}"

    def write(self) -> None:
        """Make the input."""

    @contextmanager
    def opened(self) -> Iterator[int]:
        """Set up what a program keeps between calls, and give the process that does the work."""
        yield os.getpid()

    def call(self, held) -> None:
        """The job itself. `held` is the job that was opened."""
        raise NotImplementedError

    def floor(self, held) -> None:
        """The baseline."""
        raise NotImplementedError


def write_inputs(jobs: list[Case]) -> None:
    for job in jobs:
        job.folder.mkdir()
        with chdir(job.folder):
            job.write()


def by_command(job: Case) -> Cost:
    program = Path(sys.executable).with_name("calibrant")
    arguments = [program, *(word.format(job=job) for word in job.command.split())]
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        run = subprocess.Popen(arguments, cwd=job.folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(run.pid, 0)
        wall, run.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if run.returncode:
            errors.seek(0)
            raise RuntimeError(f"Exit {run.returncode}: {errors.read()[-500:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def by_python(jobs: list[Case]) -> tuple[list[Cost], float]:
    """The cost of each job but the first, and the baseline's CPU time for the last.

    Sizes ascend, so the process's peak so far is the latest job's.
    """
    held = jobs[0]
    with chdir(held.folder), held.opened() as worker:
        costs = [_cost(job, job.call, held, worker) for job in jobs]
        floors = [_cost(job, job.floor, held, os.getpid()) for job in (held, jobs[-1])]
    return costs[1:], floors[-1].cpu


def _cost(job: Case, method, held: Case, worker: int) -> Cost:
    clock = ~worker << 3 | 2  # Linux's name for a process's CPU clock
    with chdir(job.folder):
        start, used = time.perf_counter(), time.clock_gettime(clock)
        method(held)
        wall, used = time.perf_counter() - start, time.clock_gettime(clock) - used
    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{worker}/status").read_text())[1]
    return Cost(wall, used, int(peak) * 1024 / 1e6)
