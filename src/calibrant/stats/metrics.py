"""The metrics: each a kernel, an interval, and a line in `METRICS`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from calibrant.stats import information, intervals, kernels
from calibrant.stats.arrays import Floats
from calibrant.stats.bins import Bins
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import Interval
from calibrant.stats.resample import Kernel, Resampled
from calibrant.stats.tally import Tally, run_starts

MIN_OF_EACH = 5
"""The right answers, and the wrong ones, below which a figure on bins is withheld."""

_ANY_SIGN = (-1.0, 1.0)


@dataclass(frozen=True)
class Drawn:
    """An estimate that keeps its draws, so that it can be compared and averaged."""

    estimate: Estimate
    draws: Floats | None = None
    units: float = 0
    ranked: tuple[str, float] | None = None
    """For a ranking figure: its group, and the units of the rarer class, on which it hinges."""


@dataclass(frozen=True)
class Metric:
    name: str
    kernel: Kernel
    needs_probability: bool = False
    limits: Interval = (0.0, 1.0)
    undefined: str = "undefined"
    """Why the kernel gives NaN."""
    share: Callable[[Tally], kernels.Share] | None = None
    """Set for a proportion, which gets Wilson's interval on independent rows."""
    interval: Callable[[Resampled], Interval] | None = None
    """Set where the percentiles of the draws would not cover."""
    ranks: bool = False

    def measure(self, resampled: Resampled) -> Drawn:
        value, draws = resampled.evaluate(self.kernel)
        n = int(self.share(resampled.observed)[1][0]) if self.share else resampled.n
        if math.isnan(value):
            return Drawn(Estimate(value=None, n=n, reason=self.undefined))
        units = n / resampled.rows_per_item
        if self.interval:
            interval = self.interval(resampled)
        elif self.share and resampled.rows_per_item == 1:
            low, high = intervals.wilson(*self.share(resampled.observed))
            interval = float(low[0]), float(high[0])
        else:
            interval = intervals.percentile(draws, units)
        ranked = (resampled.group, resampled.rarer_units) if self.ranks else None
        return Drawn(_estimate(value, interval, n, self.limits), draws, units, ranked)


class _MetaI(Metric):
    """meta-I₂ᵣ on the sample's own bins, which the draws hold fixed."""

    def measure(self, resampled: Resampled) -> Drawn:
        observed, draws = resampled.observed, resampled.draws
        if resampled.coarse is not observed:
            # A merged level goes with its middle answer: its mean may be a hair off a tied edge.
            sizes = resampled.coarse.counts[:, 0]
            middles = np.searchsorted(np.cumsum(observed.counts), np.cumsum(sizes) - sizes / 2)
            draws = Tally(observed.levels[middles], draws.right, draws.wrong)
        bins = Bins.of(observed)
        binned = bins.regroup(observed)
        return meta_i(replace(resampled, observed=binned, coarse=binned, draws=bins.regroup(draws)))


def _meta_i_value(tally: Tally) -> Floats:
    binned = Bins.of(tally).regroup(tally)
    return information.information(binned) - information.chance_information(binned)


def meta_i(binned: Resampled) -> Drawn:
    """meta-I₂ᵣ, where the levels are already bins."""
    observed, bins = binned.observed, len(binned.observed.levels)
    if reason := too_few(observed):
        return undefined(reason, binned.n)
    if bins < 2:
        return undefined("collapsed bins: every answer is in one", binned.n)
    raw, chance = information.information(observed)[0], information.chance_information(observed)
    draws = information.information(binned.draws)
    interval = information.information_interval(raw, chance, draws, bins, binned.units)
    estimate = _estimate(raw - chance, interval, binned.n, _ANY_SIGN)
    return Drawn(estimate, draws + float(raw - chance - draws.mean()), binned.units)


def too_few(tally: Tally) -> str | None:
    """Why a figure on bins is withheld, if it is."""
    wrong = int(tally.total_wrong[0])
    for count, what in ((wrong, "errors"), (int(tally.total[0]) - wrong, "right answers")):
        if count < MIN_OF_EACH:
            return f"too few {what}: has {count}, needs {MIN_OF_EACH}"
    return None


def undefined(reason: str, n: int) -> Drawn:
    return Drawn(Estimate(value=None, n=n, reason=reason))


def unbounded(value: float, draws: Floats, n: int, units: float) -> Drawn:
    """A figure with no limits, some of whose draws may have failed."""
    low, high = intervals.percentile(draws, units)
    if math.isinf(low):
        reason = f"no interval: {np.isnan(draws).sum():,} of {len(draws):,} resamples failed"
        return Drawn(Estimate(value=float(value), n=n, reason=reason), draws, units)
    return Drawn(_estimate(value, (low, high), n, (-math.inf, math.inf)), draws, units)


def _proportion(
    name: str,
    share: Callable[[Tally], kernels.Share],
    *,
    needs_probability: bool = False,
    undefined: str = "undefined",
) -> Metric:
    def kernel(tally: Tally) -> Floats:
        return kernels.ratio(*share(tally))

    return Metric(name, kernel, needs_probability, undefined=undefined, share=share)


def _median(tally: Tally) -> Floats:
    return np.array([kernels.quantile(tally, 0.5)])


METRICS = {
    metric.name: metric
    for metric in [
        _proportion("accuracy", kernels.right_of_all),
        Metric(
            "mean_confidence",
            kernels.mean_confidence,
            needs_probability=True,
            interval=intervals.mean_interval,
        ),
        Metric(
            "median_confidence", _median, needs_probability=True, interval=intervals.median_interval
        ),
        Metric("overconfidence", kernels.overconfidence, needs_probability=True, limits=_ANY_SIGN),
        Metric("ece", kernels.ece, needs_probability=True, interval=intervals.ece_interval),
        Metric("brier", kernels.brier, needs_probability=True),
        _proportion(
            "confident_error",
            kernels.wrong_of_confident,
            needs_probability=True,
            undefined="no answer has a confidence of 80% or more",
        ),
        Metric("auroc", kernels.auroc, undefined="needs both right and wrong answers", ranks=True),
        _MetaI("meta_i", _meta_i_value, limits=_ANY_SIGN),
        Metric("aurc", kernels.aurc, ranks=True),
        _proportion("risk_at_100", kernels.wrong_of_all),
        *(
            Metric(f"risk_at_{percent}", partial(kernels.risk_at, coverage=percent / 100))
            for percent in (80, 60, 40, 20)
        ),
    ]
}


def ece_if_calibrated(resampled: Resampled, rng: np.random.Generator) -> Estimate:
    """The ECE that these confidences would show by chance alone, were they exactly right."""
    binned = resampled.coarse.merged(run_starts(resampled.coarse.bins))
    design_effect = intervals.design_effect(resampled, kernels.right_of_all)
    rows = np.ceil(binned.counts / design_effect).astype(np.int64)
    chance = np.clip(binned.level_column, 0, 1)
    accuracy = rng.binomial(rows, chance, (len(rows), len(resampled.draws.total))) / rows
    right = accuracy * binned.counts
    draws = kernels.ece(Tally(binned.levels, right, binned.counts - right))
    return _estimate(float(draws.mean()), intervals.percentile(draws, math.inf), resampled.n)


def difference(left: Drawn, right: Drawn, n: int) -> Drawn:
    """Left minus right, draw by draw."""
    first, second = left.estimate.value, right.estimate.value
    if first is None or second is None or left.draws is None or right.draws is None:
        reason = left.estimate.reason or right.estimate.reason
        return Drawn(Estimate(value=None, n=n, reason=reason))
    value, draws = first - second, left.draws - right.draws
    if left.ranked and left.ranked == right.ranked:
        # Two rankings of the same answers: their phantoms cancel, and so widen nothing.
        draws = np.clip(value + (draws - draws.mean()) * intervals.stretch(left.ranked[1]), -1, 1)
    return unbounded(value, draws, n, min(left.units, right.units))


def macro_mean(metric: Metric, groups: Sequence[Drawn]) -> Estimate:
    """The plain mean over the groups in which the metric is defined; `n` counts their rows."""
    defined = [(g, g.estimate.value, g.draws) for g in groups if g.draws is not None]
    if not defined:
        return Estimate(value=None, n=0, reason=groups[0].estimate.reason)
    value = math.fsum(value or 0 for _, value, _ in defined) / len(defined)
    draws = sum((draws for _, _, draws in defined[1:]), defined[0][2]) / len(defined)
    # Each group's phantoms pull the same way, and averaging would not shrink that pull.
    centred = draws + (value - float(draws.mean()))
    interval = intervals.percentile(centred, max(group.units for group, _, _ in defined))
    n = sum(group.estimate.n for group, _, _ in defined)
    return _estimate(value, interval, n, metric.limits)


def _estimate(value: float, interval: Interval, n: int, limits: Interval = (0, 1)) -> Estimate:
    value = min(max(value, limits[0]), limits[1])
    low = max(min(interval[0], value), limits[0])
    high = min(max(interval[1], value), limits[1])
    return Estimate(value=float(value), low=float(low), high=float(high), n=n)
