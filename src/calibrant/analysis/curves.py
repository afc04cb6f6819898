"""The reliability and risk–coverage curves of one model and signal."""

from collections.abc import Iterator

import numpy as np

from calibrant.analysis.groups import Group
from calibrant.results import wording
from calibrant.results.audit import Curves, ReliabilityBin, RiskPoint
from calibrant.stats import kernels
from calibrant.stats.certificate import Thresholds
from calibrant.stats.intervals import design_effect, wilson
from calibrant.stats.resample import Resampled
from calibrant.stats.tally import CALIBRATION_BINS, Tally
from calibrant.tables.answers import Signal

_LINE_POINTS = 50


def curves(group: Group, signal: Signal, resampled: Resampled) -> Curves:
    """Bands are Wilson's, on as many independent rows as the model's rows are worth."""
    assert group.model is not None
    tally = resampled.observed
    rows_worth_one = design_effect(resampled, kernels.right_of_all)
    thresholds = Thresholds.of_tally(tally, int(group.labelled.sum()))
    return Curves(
        model=group.model,
        signal=signal.name,
        reliability=list(_reliability(tally, rows_worth_one)) if signal.is_probability else [],
        risk_coverage=_risk_points(thresholds, rows_worth_one),
        expected_risk=_expected_risk(thresholds),
    )


def _reliability(tally: Tally, rows_worth_one: float) -> Iterator[ReliabilityBin]:
    counts, right, confidence = (
        np.bincount(tally.bins, weights[:, 0], CALIBRATION_BINS).tolist()
        for weights in (tally.counts, tally.right, tally.counts * tally.level_column)
    )
    for index, n in enumerate(counts):
        band = wilson(right[index] / rows_worth_one, n / rows_worth_one) if n else None
        yield ReliabilityBin(
            lower=index / CALIBRATION_BINS,
            upper=(index + 1) / CALIBRATION_BINS,
            n=int(n),
            confidence=confidence[index] / n if n else None,
            accuracy=right[index] / n if n else None,
            low=float(band[0]) if band else None,
            high=float(band[1]) if band else None,
        )


def _risk_points(thresholds: Thresholds, rows_worth_one: float) -> list[RiskPoint]:
    band = wilson(thresholds.wrong / rows_worth_one, thresholds.accepted / rows_worth_one)
    columns = (thresholds.values, thresholds.next_lower, thresholds.accepted, thresholds.wrong)
    return [
        RiskPoint(
            threshold=value,
            label=wording.threshold(value, next_lower),
            n=n,
            coverage=n / thresholds.rows,
            risk=wrong / n,
            low=low,
            high=high,
        )
        for value, next_lower, n, wrong, low, high in zip(
            *(column.tolist() for column in (*columns, *band)), strict=True
        )
    ]


def _expected_risk(thresholds: Thresholds) -> list[tuple[float, float]]:
    steps = np.linspace(0, thresholds.accepted[-1], _LINE_POINTS + 1)[1:]
    kept = np.union1d(steps, thresholds.accepted)
    errors = np.interp(kept, [0, *thresholds.accepted], [0, *thresholds.wrong])
    return list(zip((kept / thresholds.rows).tolist(), (errors / kept).tolist(), strict=True))
