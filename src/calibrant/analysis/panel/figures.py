"""Measuring one figure on some of a group's rows."""

from dataclasses import replace

import numpy as np

from calibrant.analysis.agreement import PANEL
from calibrant.analysis.groups import Group
from calibrant.analysis.measure import Measured
from calibrant.results.result import Measurement, Slice
from calibrant.stats.arrays import Booleans
from calibrant.stats.estimate import Estimate
from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import Resampler, Sample
from calibrant.tables.answers import Signal


def share(group: Group, flagged: Booleans, among: Booleans, resampler: Resampler) -> Estimate:
    """Of the rows `among`, the share `flagged`: Wilson's interval unless they share items."""
    sample = Sample(np.zeros(len(flagged)), flagged, group.items).where(among)
    if not len(sample):
        return Estimate(value=None, n=0, reason="there is no such answer")
    return METRICS["accuracy"].measure(resampler.resample(sample, group.key)).estimate


def labelled(
    group: Group,
    estimate: Estimate,
    metric: str,
    variant: str | None = None,
    *,
    slice_: Slice | None = None,
    signal: Signal | None = PANEL,
) -> Measurement:
    measurement = Measured(group, signal, {}).label(estimate, metric, variant)
    return replace(measurement, slice=slice_) if slice_ else measurement
