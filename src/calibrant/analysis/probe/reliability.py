"""Whether a task clears the reliability bar, across repeated runs and between raters."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from calibrant.analysis.probe.sitting import Sitting, measurement
from calibrant.results.probe import MIN_AGREEMENT, MIN_ALPHA
from calibrant.results.result import Measurement
from calibrant.results.wording import percent
from calibrant.stats.estimate import Estimate
from calibrant.stats.reliability import Level, agreement, krippendorff_alpha
from calibrant.stats.resample import Resampler

CLOSE = 0.10
"""Two confidences agree if they are this close, and their answers have one grade."""


class Reliability(NamedTuple):
    source: str
    """"repeats" or "raters"."""
    alpha: Estimate
    agreement: Estimate

    @property
    def clears_bar(self) -> bool:
        alpha, agreed = (round(each.value or 0, 9) for each in (self.alpha, self.agreement))
        return alpha >= MIN_ALPHA and agreed >= MIN_AGREEMENT

    def words(self) -> str:
        if self.agreement.value is None:
            return f"{self.source}: {self.agreement.reason}"
        alpha = self.alpha if self.alpha.value is None else f"{self.alpha.value:z.2f}"
        return f"{self.source}: α {alpha}, agreement {percent(self.agreement.value)}"

    def measurements(self, subject: str | None, task: str) -> list[Measurement]:
        return [
            measurement(subject, task, "alpha", self.alpha, variant=self.source),
            measurement(subject, task, "agreement", self.agreement, variant=self.source),
        ]


def across_repeats(sitting: Sitting, resampler: Resampler) -> Reliability | None:
    """None unless the task was scored and some item was asked twice."""
    if sitting.obstacle or sitting.items == len(sitting.used):
        return None
    sample = sitting.sample
    assert sample.items is not None
    if sitting.asks_confidence:
        alpha = krippendorff_alpha(sample.items, sample.scores, "interval", resampler)
        graded = sample.scores + 2 * sample.correct  # two grades are never close
        return Reliability("repeats", alpha, agreement(sample.items, graded, CLOSE))
    used = sitting.used
    verdicts = np.where(used["verdict"] == "", used["correct"].astype(str), used["verdict"])
    codes = np.unique(verdicts, return_inverse=True)[1].astype(float)
    alpha = krippendorff_alpha(sample.items, codes, "nominal", resampler)
    return Reliability("repeats", alpha, agreement(sample.items, codes))


def between_raters(
    ratings: pl.DataFrame, level: Level, resampler: Resampler
) -> Mapping[str, Reliability]:
    """By task."""
    found = {}
    for (task,), rows in sorted(ratings.partition_by("task", as_dict=True).items()):
        units, values = rows["unit"].to_numpy(), rows["value"].to_numpy()
        alpha = krippendorff_alpha(units, values, level, resampler)
        found[str(task)] = Reliability("raters", alpha, agreement(units, values))
    return found
