"""How many workers a cluster holds, and what each of them gets."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from calibrant.errors import InputError

CPUS_PER_WORKER = "CALIBRANT_RAY_CPUS"


class Shape(NamedTuple):
    workers: int
    cpus: int
    gpus: int

    def __str__(self) -> str:
        each = "a GPU" if self.gpus else f"{self.cpus} CPU{'s' * (self.cpus > 1)}"
        return (
            f"1 worker with {each}" if self.workers == 1 else f"{self.workers} workers, {each} each"
        )


def shape_of(nodes: Sequence[Mapping[str, float]]) -> Shape:
    """A worker for each GPU, or else for each machine: each holds its own copy of the weights."""
    sizes = [(int(node.get("CPU", 0)), int(node.get("GPU", 0))) for node in nodes]
    if with_gpus := [(cpus, gpus) for cpus, gpus in sizes if gpus]:
        return Shape(sum(g for _, g in with_gpus), min(c // g for c, g in with_gpus), 1)
    counts = [cpus for cpus, _ in sizes if cpus]
    if not counts:
        raise InputError("The Ray cluster has no CPU or GPU to give. Add a worker node.")
    if not (wanted := os.environ.get(CPUS_PER_WORKER)):
        return Shape(len(counts), min(counts), 0)
    if not (wanted.isdecimal() and 1 <= int(wanted) <= max(counts)):
        raise InputError(f"{CPUS_PER_WORKER} must be from 1 to {max(counts)}, not {wanted!r}.")
    return Shape(sum(cpus // int(wanted) for cpus in counts), int(wanted), 0)
