"""The reviewed sample, as labels for `certify`."""

import json
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from calibrant.errors import InputError
from calibrant.gate.reviews import Reviews
from calibrant.store.files import write_atomically


@dataclass(frozen=True)
class Export:
    written: int
    unreviewed: int
    behind: int
    """Reviewed, but drawn after one that is not, and so left out."""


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
    if not labelled:
        why = "Review the oldest sampled call first." if sample else "No call has been sampled yet."
        raise InputError(f"There are no labels to export. {why}")
    lines = (json.dumps({**row, "correct": review == "approved"}) for row, review in labelled)
    own = [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm") if database]
    write_atomically(output, "\n".join(lines) + "\n", inputs=own, private=True)
    return Export(len(labelled), unreviewed, len(sample) - len(labelled) - unreviewed)
