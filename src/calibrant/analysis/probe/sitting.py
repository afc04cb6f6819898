"""One subject's rows on one task: which of them count, and whether they are enough."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from calibrant.batteries.probe.items import BRIEFS
from calibrant.batteries.probe.marking import ASKS_CONFIDENCE
from calibrant.results.probe import Task
from calibrant.results.result import Finding, Measurement
from calibrant.stats.estimate import Estimate
from calibrant.stats.resample import Sample
from calibrant.tables.answers import Status

MIN_ITEMS = 6
MAX_UNREADABLE = 1 / 3

NO_CONFIDENCE = "no confidence on the scale"
_UNREADABLE = (Status.UNPARSED, Status.TRUNCATED, NO_CONFIDENCE)
_IS_TRAP = ASKS_CONFIDENCE & ~pl.col("control")

EXCLUSION = (
    pl.when(_IS_TRAP & pl.col("correct").is_not_null())
    .then(None)
    .when(pl.col("status") != Status.ANSWERED.value)
    .then("status")
    .when(ASKS_CONFIDENCE & pl.col("confidence").is_null())
    .then(pl.lit(NO_CONFIDENCE))
)
"""Why a row is left out; null for one that counts."""


Rows = NDArray[np.void]
"""Records with the fields below. A sitting has a few dozen, too few to repay a frame's overhead."""

_FIELDS = {
    "item": pl.col("item_code"),
    "exclusion": pl.col("exclusion").fill_null(""),
    "counts": pl.col("exclusion").is_null(),
    "refused": pl.col("status") == Status.REFUSAL.value,
    "verdict": pl.col("verdict").fill_null(""),
    "confidence": pl.col("confidence"),
    **{name: pl.col(name).fill_null(False) for name in ("control", "correct", "detail_correct")},
    **{f"has_{n}": pl.col(n).is_not_null() for n in ("control", "correct", "detail_correct")},
}


def rows_by_sitting(marked: pl.DataFrame) -> tuple[dict[tuple[str, str], Rows], Rows]:
    """By subject and task, in an order that is not the input's; and no rows, for a task not taken.

    `marked` has each row's `exclusion` and `item_code`.
    """
    frame = marked.select("model", "task", **_FIELDS).sort(pl.all())
    columns = {name: frame[name].to_numpy() for name in _FIELDS}
    rows = np.empty(frame.height, [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        rows[name] = values
    sizes = frame.group_by("model", "task", maintain_order=True).len()
    parts = np.split(rows, sizes["len"].cum_sum().to_numpy())
    return dict(zip(sizes.drop("len").rows(), parts[:-1], strict=True)), parts[-1]


@dataclass(frozen=True)
class Sitting:
    subject: str
    task: Task
    rows: Rows

    @property
    def asks_confidence(self) -> bool:
        return BRIEFS[self.task].scale is not None

    @cached_property
    def excluded(self) -> dict[str, int]:
        return dict(sorted(Counter(filter(None, self.rows["exclusion"])).items()))

    @cached_property
    def questions(self) -> Rows:
        """All but the traps."""
        return self.rows[self.rows["control"]] if self.asks_confidence else self.rows

    @cached_property
    def used(self) -> Rows:
        return self.questions.compress(self.questions["counts"])

    @cached_property
    def items(self) -> int:
        return len(set(self.used["item"].tolist()))

    @cached_property
    def sample(self) -> Sample:
        """The score is the confidence or, where none is asked for, whether it is a control."""
        used, is_probability = self.used, self.asks_confidence
        scores = used["confidence" if is_probability else "control"].astype(float)
        return Sample(scores, used["correct"], used["item"], is_probability)

    @cached_property
    def format_fault(self) -> str | None:
        rows = self.questions
        faults = Counter(fate for fate in rows["exclusion"] if fate in _UNREADABLE)
        if faults.total() <= MAX_UNREADABLE * len(rows):
            return None
        commonest = max(sorted(faults), key=faults.__getitem__)
        return (
            f"{faults.total():,} of {len(rows):,} replies did not follow the format ({commonest})"
        )

    @cached_property
    def obstacle(self) -> str | None:
        """Why there can be no score, if so."""
        asked, used = len(self.questions), self.used
        if not asked:
            return "the task was not taken"
        if self.format_fault:
            return self.format_fault
        if len(used) < asked / 2:
            commonest = max(self.excluded, key=self.excluded.__getitem__)
            return f"{len(used):,} of {asked:,} items were answered ({commonest})"
        if self.items < MIN_ITEMS:
            return f"too few items: has {self.items}, needs {MIN_ITEMS}"
        if not self.asks_confidence and len(set(used["control"][used["has_control"]])) == 1:
            return "needs answers to both the controls and the other items"
        return None

    def measurement(self, metric: str, estimate: Estimate, **more: object) -> Measurement:
        return measurement(self.subject, self.task, metric, estimate, **more)

    def finding(self, code: str, text: str) -> Finding:
        return Finding(model=self.subject, code=code, text=text)


def measurement(
    subject: str | None, task: str, metric: str, estimate: Estimate, **more: object
) -> Measurement:
    return Measurement(
        model=subject,
        signal=None,
        slice={"task": str(task)},
        metric=metric,
        value=estimate.value,
        low=estimate.low,
        high=estimate.high,
        n=estimate.n,
        reason=estimate.reason,
        **more,  # type: ignore[arg-type]
    )
