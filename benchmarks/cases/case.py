"""What a row of `everything.py` states, and how it is measured."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from timing import Baseline, Cost, command

CASES: dict[str, type["Case"]] = {}


@dataclass
class Case:
    """One job at one size. Its methods run in its own folder. A subclass with a name is a row."""

    root: Path
    size: int
    url: str
    seed: int

    name: ClassVar[str]
    input: ClassVar[str]  # with a place for the size
    small: ClassVar[int]
    usual: ClassVar[int]
    command: ClassVar[str] = ""  # what follows `calibrant`, with places for the job's attributes
    through: ClassVar[str] = "Python"

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            CASES[cls.name] = cls

    @property
    def folder(self) -> Path:
        return self.root / f"{self.name}-{self.seed}"

    def write(self) -> None:
        """Make the input."""

    @contextmanager
    def opened(self) -> Iterator[int]:
        """Set up what a program keeps between calls, and give the process that does the work."""
        yield os.getpid()

    def call(self, held) -> None:
        """The job itself. `held` is the job that was opened."""
        raise NotImplementedError

    def peer(self) -> Baseline | None:
        """The fastest other library at this job, or at its main part."""
        return None

    def floor(self) -> Baseline:
        """Where there is no peer: work that the job cannot do without."""
        raise NotImplementedError


def by_command(job: Case) -> Cost:
    with chdir(job.folder):
        return command(*(word.format(job=job) for word in job.command.split()))


def by_python(jobs: list[Case]) -> list[Cost]:
    """The cost of each job but the first. Sizes ascend, so the peak so far is the latest job's."""
    held = jobs[0]
    with chdir(held.folder), held.opened() as worker:
        return [_cost(job, held, worker) for job in jobs][1:]


def _cost(job: Case, held: Case, worker: int) -> Cost:
    clock = ~worker << 3 | 2  # Linux's name for a process's CPU clock
    with chdir(job.folder):
        start, used = time.perf_counter(), time.clock_gettime(clock)
        job.call(held)
        wall, used = time.perf_counter() - start, time.clock_gettime(clock) - used
    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{worker}/status").read_text())[1]
    return Cost(wall, used, int(peak) * 1024 / 1e6)
