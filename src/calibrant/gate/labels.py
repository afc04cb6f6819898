"""The reviewed sample, as labels for `certify`."""

import json
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from calibrant.errors import InputError
from calibrant.gate.reviews import Reviews
from calibrant.results.wording import counted
from calibrant.store.files import write_atomically

_NEXT = (
    "Labels stop at the oldest sampled call with no review, since a sample with gaps is biased. "
    "On the review page of `calibrant serve`, take the random sample from the top, and reject a "
    "call that you cannot judge."
)


@dataclass(frozen=True)
class Export:
    written: int
    unreviewed: int
    behind: int
    """Reviewed, but drawn after one that is not, and so left out."""

    @property
    def advice(self) -> str:
        """What is missing, and how to get it. Empty once the whole sample is reviewed."""
        waiting = f"Still to review: {self.unreviewed:,}. Reviewed, but left out: {self.behind:,}."
        return f"{waiting} {_NEXT}" if self.unreviewed else ""


def export_file(database: Path, output: Path) -> Export:
    if not database.is_file():
        raise InputError(f"There is no review database at {database}. Name it with --reviews.")
    with closing(Reviews(database)) as reviews:
        return export(reviews, output, database)


def export(reviews: Reviews, output: Path, database: Path | None) -> Export:
    """Stops at the first sampled call with no review.

    Held calls are reviewed first and hard ones last, so a sample with gaps is not uniform.
    """
    sample = reviews.sample()
    labelled = list(takewhile(lambda pair: pair[1], sample))
    unreviewed = sum(review is None for _, review in sample)
    done = Export(len(labelled), unreviewed, len(sample) - len(labelled) - unreviewed)
    if not labelled:
        raise InputError(f"There are no labels to export. {done.advice or _none_drawn(reviews)}")
    lines = (json.dumps({**row, "correct": review == "approved"}) for row, review in labelled)
    own = [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm") if database]
    write_atomically(output, "\n".join(lines) + "\n", inputs=own, private=True)
    return done


def _none_drawn(reviews: Reviews) -> str:
    calls, conversations = reviews.totals()
    return (
        f"None of {counted(calls, 'call')} in {counted(conversations, 'conversation')} was drawn "
        "for the sample, and reviews of other calls would bias a certificate. Wait for more "
        "calls, or raise the gate's --sample."
    )
