"""A plan is any iterable of jobs. Here is all that can be done with one without a call."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from calibrant.models.protocol import BatchModel, Json, RemoteModel
from calibrant.runs.barrier import Barrier
from calibrant.store.journal import Entry, Journal

_CHARACTERS_PER_TOKEN = 4


class Storable(Protocol):
    """A request or a result. The runner reads these fields where they are present: `max_tokens`
    of a request, and `input_tokens`, `output_tokens` and `deviations` of a result."""

    def to_json(self) -> Json: ...


@dataclass(frozen=True)
class Job:
    """One request to one model. Jobs equal in model, key and request are made once."""

    model: RemoteModel[Any, Storable] | BatchModel[Any, Storable]
    key: str
    """Tells repeats apart, as in "item 7/sample 2". It must not depend on the plan's order."""
    request: Storable

    @cached_property
    def asked(self) -> Json:
        return self.request.to_json()

    @cached_property
    def digest(self) -> bytes:
        # Keys stay unsorted: the order of a schema's properties changes the reply.
        identity = json.dumps([self.model.name, self.key, self.asked], separators=(",", ":"))
        return hashlib.sha256(identity.encode()).digest()

    @cached_property
    def estimated_input(self) -> int:
        return len(json.dumps(self.asked, ensure_ascii=False)) // _CHARACTERS_PER_TOKEN

    @property
    def most_output(self) -> int:
        return int(self.asked.get("max_tokens", 0))

    def entry(self, *, result: Json | None = None, error: str | None = None) -> Entry:
        return Entry(self.digest, self.model.name, self.key, self.asked, result, error)


@dataclass
class Preview:
    """What running a plan would ask of one model."""

    calls: int = 0
    reused: int = 0
    estimated_input_tokens: int = 0
    most_output_tokens: int = 0


def preview(plan: Iterable[Job | Barrier], folder: Path) -> dict[str, Preview]:
    """A dry run, by model name. It needs no key and writes nothing in the folder."""
    previews: dict[str, Preview] = {}
    # A temporary database spills to disk, where a set would grow with the plan.
    with Journal.reading(folder) as journal, closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (digest PRIMARY KEY) WITHOUT ROWID")
        for job in _jobs(plan):
            counts = previews.setdefault(job.model.name, Preview())
            is_first = seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", (job.digest,)).rowcount
            if is_first and not journal.succeeded(job.digest):
                counts.calls += 1
                counts.estimated_input_tokens += job.estimated_input
                counts.most_output_tokens += job.most_output
            else:
                counts.reused += 1
    return previews


def outcomes(plan: Iterable[Job | Barrier], folder: Path) -> Iterator[Entry]:
    """One entry per job, in the plan's order. A job that never ran has the error "not run"."""
    with Journal.reading(folder) as journal:
        for job in _jobs(plan):
            yield journal.get(job.digest) or job.entry(error="not run")


def _jobs(plan: Iterable[Job | Barrier]) -> Iterator[Job]:
    return (step for step in plan if not isinstance(step, Barrier))


def seed_from(subject: str) -> int:
    """A request's seed, the same on every machine. It fits a signed 32-bit integer."""
    return int.from_bytes(hashlib.sha256(subject.encode()).digest()[:4]) >> 1
