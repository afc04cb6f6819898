"""One subject's rows on one task: which of them count, and whether they are enough."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import polars as pl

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


@dataclass(frozen=True)
class Sitting:
    subject: str
    task: Task
    rows: pl.DataFrame
    """Marked rows, with their `exclusion` and `item_code`."""

    @property
    def asks_confidence(self) -> bool:
        return BRIEFS[self.task].scale is not None

    @cached_property
    def excluded(self) -> dict[str, int]:
        return dict(sorted(Counter(self.rows["exclusion"].drop_nulls()).items()))

    @cached_property
    def questions(self) -> pl.DataFrame:
        """All but the traps."""
        return self.rows.filter(self.rows["control"]) if self.asks_confidence else self.rows

    @cached_property
    def used(self) -> pl.DataFrame:
        return self.questions.filter(self.questions["exclusion"].is_null())

    @cached_property
    def sample(self) -> Sample:
        """The score is the confidence or, where none is asked for, whether it is a control."""
        used = self.used
        scores = used["confidence"] if self.asks_confidence else used["control"].fill_null(False)
        return Sample(
            scores.cast(pl.Float64).to_numpy(),
            used["correct"].to_numpy(),
            used["item_code"].to_numpy(),
            is_probability=self.asks_confidence,
        )

    @cached_property
    def format_fault(self) -> str | None:
        rows = self.questions
        faults = Counter(fate for fate in rows["exclusion"] if fate in _UNREADABLE)
        if faults.total() <= MAX_UNREADABLE * rows.height:
            return None
        commonest = max(sorted(faults), key=faults.__getitem__)
        return (
            f"{faults.total():,} of {rows.height:,} replies did not follow the format ({commonest})"
        )

    @cached_property
    def obstacle(self) -> str | None:
        """Why there can be no score, if so."""
        asked, used = self.questions.height, self.used
        if not asked:
            return "the task was not taken"
        if self.format_fault:
            return self.format_fault
        if used.height < asked / 2:
            commonest = max(self.excluded, key=self.excluded.__getitem__)
            return f"{used.height:,} of {asked:,} items were answered ({commonest})"
        if (count := used["item_code"].n_unique()) < MIN_ITEMS:
            return f"too few items: has {count}, needs {MIN_ITEMS}"
        if not self.asks_confidence and used["control"].drop_nulls().n_unique() == 1:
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
