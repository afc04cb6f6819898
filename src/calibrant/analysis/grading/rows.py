"""Graded rows as arrays, and the figures that can be measured on any subset of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from calibrant.results.result import Measurement
from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.estimate import Estimate
from calibrant.stats.metrics import METRICS, Drawn, Metric, undefined
from calibrant.stats.resample import Resampler, Sample


def named(estimate: Estimate, metric: str, **subject: Any) -> Measurement:
    figures = {name: getattr(estimate, name) for name in ("value", "low", "high", "n", "reason")}
    whole: dict[str, Any] = {"model": None, "signal": None}
    return Measurement(metric=metric, **figures, **whole | subject)


@dataclass(frozen=True)
class Rows:
    """Rows that have a grade. `frame` holds the table of answers with the grades in it."""

    frame: pl.DataFrame
    resampler: Resampler
    name: str = ""

    def where(self, condition: pl.Expr, name: str) -> "Rows":
        return Rows(self.frame.filter(condition), self.resampler, f"{self.name}/{name}")

    def flags(self, condition: pl.Expr | str) -> Booleans:
        return self.frame.select(condition).to_series().to_numpy().astype(bool)

    def numbers(self, column: str) -> Floats:
        return self.frame[column].cast(pl.Float64).to_numpy()

    def sample(self, labels: pl.Expr | str, scores: str | None = None) -> Sample:
        items: Integers | None = None
        if "item_code" in self.frame:
            items = self.frame["item_code"].to_numpy().astype(np.int64)
        values = self.numbers(scores) if scores else np.zeros(self.frame.height)
        return Sample(values, self.flags(labels), items)

    def measure(self, metric: Metric, labels: pl.Expr | str, scores: str | None = None) -> Drawn:
        if not self.frame.height:
            return undefined("no rows", 0)
        return metric.measure(self.resampler.resample(self.sample(labels, scores), self.name))

    def share(self, condition: pl.Expr | str) -> Estimate:
        return self.measure(METRICS["accuracy"], condition).estimate
