"""Cutting a plan's batches into parcels, each of which stays with one worker."""

import json
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from calibrant.runs.plan import Job

_PARCELS_PER_WORKER = 16  # so that little of a run is spent waiting for the last one
_FEWEST_JOBS = 8


def parcels(batches: Sequence[Sequence[Job]], workers: int) -> Iterator[range]:
    """Runs of neighbours, since plans put like prompts together, cut where two share least."""
    fewest = -(-_FEWEST_JOBS // max(map(len, batches)))
    size = max(len(batches) // (workers * _PARCELS_PER_WORKER), fewest)
    start = 0
    while start < len(batches):
        aim = start + size
        near = range(aim - size // 2, min(aim + size // 2, len(batches)) + 1)
        stop = min(near, key=lambda at: (_shared(batches, at), abs(at - aim)), default=len(batches))
        yield range(start, stop)
        start = stop


def _shared(batches: Sequence[Sequence[Job]], cut: int) -> int:
    if cut == len(batches):
        return 0
    sides = batches[cut - 1][-1], batches[cut][0]
    # A model reads the tools before the messages.
    texts = [json.dumps([job.asked.get("tools"), job.asked]) for job in sides]
    return len(commonprefix(texts))  # noqa: RUF071
