"""Steps through the runner: the surrogate's evidence, and the actor's baselines."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from zlib import crc32

from calibrant.runs.limits import Limits
from calibrant.runs.plan import Job, outcomes
from calibrant.runs.runner import run
from calibrant.runs.score.actor import Actor, baselines
from calibrant.surrogate.assessment import Assessment, assessed, settled
from calibrant.surrogate.evidence import Evidence
from calibrant.surrogate.step import Step
from calibrant.surrogate.surrogates import LocalSurrogate, ServedSurrogate
from calibrant.surrogate.writing import as_json


def assess_all(
    steps: Sequence[Step],
    surrogate: LocalSurrogate | ServedSurrogate,
    folder: Path,
    limits: Limits,
    *,
    quiet: bool = False,
) -> list[Assessment]:
    """In the order of `steps`. Identical ones, and those in the folder's journal, cost nothing."""
    identity = surrogate.identity
    found = {at: fixed for at, step in enumerate(steps) if (fixed := settled(step, identity))}
    # Like contexts go together, so that each finds the one before it in the cache.
    order = sorted(set(range(len(steps))) - found.keys(), key=lambda at: _context(steps[at]))

    def plan() -> Iterator[Job]:
        return (Job(surrogate, "step", steps[at]) for at in order)

    run(plan(), folder, limits, total=len(order), label="Scoring", quiet=quiet)
    for at, entry in zip(order, outcomes(plan(), folder), strict=True):
        if entry.result is None:
            found[at] = Assessment(identity, unscored=entry.error)
        else:
            found[at] = assessed(steps[at], Evidence.from_json(entry.result), identity)
    return [found[at] for at in range(len(steps))]


def ask_actor(
    steps: Sequence[Step], actor: Actor, folder: Path, limits: Limits, *, quiet: bool = False
) -> list[dict[str, float | None]]:
    def plan() -> Iterator[Job]:
        return (job for step in steps for job in actor.jobs(step))

    each = 1 + actor.samples
    run(plan(), folder, limits, total=each * len(steps), label="Asking the actor", quiet=quiet)
    entries = iter(list(outcomes(plan(), folder)))
    return [baselines(step, list(islice(entries, each))) for step in steps]


def _context(step: Step) -> list[int]:
    return [crc32(as_json(part).encode(errors="replace")) for part in (step.tools, *step.messages)]
