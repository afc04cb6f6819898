"""How well a chosen score ranks, and how well it can be turned into a probability."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from calibrant.analysis.certify.choice import Candidate
from calibrant.analysis.curves import curves
from calibrant.analysis.groups import Group
from calibrant.analysis.measure import Measured
from calibrant.policy.rule import Calibrator
from calibrant.results.audit import Curves
from calibrant.results.certify import POOLED
from calibrant.results.result import Measurement
from calibrant.stats import kernels, recalibration
from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import Resampled, Resampler, Sample
from calibrant.stats.tally import Tally
from calibrant.tables.answers import Signal


@dataclass
class Figures:
    estimates: list[Measurement] = field(default_factory=list)
    curves: Curves | None = None
    calibrator: Calibrator | None = None


def describe(
    group: Group, candidate: Candidate, offered: Sequence[Signal], resampler: Resampler
) -> Figures:
    """All on the items that certify, and on the certificate's labels."""
    score = Signal(candidate.name, is_probability=False)
    correct, scored = group.surely_correct[candidate.rows], ~np.isnan(candidate.scores)
    figures = Figures()
    if not scored.any():
        return figures

    def measure(sample: Sample, signal: Signal, names: list[str], variant: str | None) -> Resampled:
        resampled = resampler.resample(sample, group.key)
        for name in names:
            estimate = METRICS[name].measure(resampled).estimate
            figures.estimates.append(Measured(group, signal, {}).label(estimate, name, variant))
        return resampled

    ranked = measure(Sample(candidate.scores, correct).where(scored), score, ["auroc"], None)
    certifying = Group(pl.DataFrame({"correct": correct}), group.model or POOLED, {})
    figures.curves = curves(certifying, score, ranked)
    if scored.sum() < recalibration.MIN_ROWS:
        return figures

    for stated in (signal for signal in (*candidate.weights, *offered) if signal.is_probability):
        given = group.scores(stated)[candidate.rows]
        before = Sample(given, correct, is_probability=True).where(scored & ~np.isnan(given))
        if len(before):
            measure(before, stated, ["ece", "brier"], None)
            break
    rng = resampler.rng("folds")
    tally = recalibration.thinned(ranked.observed, rng)
    after = {
        method: measure(sample, score, ["ece", "brier"], method)
        for method, sample in recalibration.cross_fitted(tally, rng).items()
    }
    method = min(after, key=lambda method: kernels.brier(after[method].observed)[0])
    reliability = curves(certifying, Signal(score.name, True), after[method]).reliability
    figures.curves = replace(figures.curves, reliability=reliability)
    figures.calibrator = _calibrator(method, tally)
    return figures


def _calibrator(method: recalibration.Method, tally: Tally) -> Calibrator:
    curve = recalibration.METHODS[method](tally)
    return Calibrator(
        method=method,
        scores=tuple(float(f"{score:.12g}") for score in curve.scores),
        probabilities=tuple(float(f"{chance:.6g}") for chance in curve.probabilities),
    )
