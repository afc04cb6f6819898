"""Each task's score, with the figures that stand beside it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from calibrant.analysis.probe.sitting import Rows, Sitting
from calibrant.results.probe import Task
from calibrant.stats import probe
from calibrant.stats.arrays import Booleans
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import wilson
from calibrant.stats.metrics import METRICS, MIN_OF_EACH, Drawn, Metric, undefined
from calibrant.stats.ranks import spearman
from calibrant.stats.resample import Resampled, Resampler, Sample
from calibrant.stats.tally import mid_ranks

NOT_MEASURABLE = "not measurable: "
_TRAPS = "trap_abstention"
SCORES = {
    Task.CALIBRATION: probe.CALIBRATION_SCORE,
    Task.VIGILANCE: probe.ACCURACY_SCORE,
    Task.BOUNDARY: probe.ACCURACY_SCORE,
    Task.RANGE: probe.RANGE_SCORE,
    Task.CHAINS: probe.ACCURACY_SCORE,
}


@dataclass
class Scored:
    sitting: Sitting
    figures: dict[str, Drawn] = field(default_factory=dict)
    """By metric, the score first."""

    @property
    def score(self) -> Drawn:
        return self.figures["score"]

    def value(self, metric: str) -> float | None:
        return self.figures[metric].estimate.value if metric in self.figures else None


def score_task(sitting: Sitting, resampler: Resampler) -> Scored:
    scored = Scored(sitting, {"score": undefined(sitting.obstacle or "", len(sitting.used))})
    if sitting.task == Task.DIAGNOSTIC and not sitting.format_fault:
        _abstentions(scored, resampler)
    if not sitting.obstacle:
        resampled = resampler.resample(sitting.sample, _group(sitting))
        scored.figures["accuracy"] = METRICS["accuracy"].measure(resampled)
        if sitting.task in SCORES:
            scored.figures["score"] = SCORES[sitting.task].measure(resampled)
        _DETAILS[sitting.task](scored, resampled, resampler)
    if (score := scored.score.estimate).value is None:
        scored.figures["score"] = undefined(f"{NOT_MEASURABLE}{score.reason}", score.n)
    return scored


def _group(sitting: Sitting) -> str:
    return f"{sitting.task} of {sitting.subject}"


def _add(scored: Scored, resampled: Resampled, *metrics: Metric) -> None:
    scored.figures |= {metric.name: metric.measure(resampled) for metric in metrics}


def _add_share(
    scored: Scored, name: str, rows: Rows, event: Booleans, resampler: Resampler
) -> None:
    """Draws are made only where items repeat, or where the diagnostic's score needs them."""
    if not (n := len(rows)):
        return
    if name != _TRAPS and len(set(rows["item"].tolist())) == n:
        low, high = map(float, wilson(count := int(event.sum()), n))
        scored.figures[name] = Drawn(Estimate(value=count / n, low=low, high=high, n=n))
        return
    sample = Sample(np.zeros(n), event, rows["item"])
    resampled = resampler.resample(sample, f"{name} in {_group(scored.sitting)}")
    scored.figures[name] = METRICS["accuracy"].measure(resampled)


def _calibration(scored: Scored, resampled: Resampled, resampler: Resampler) -> None:
    sample = scored.sitting.sample
    if not np.ptp(sample.scores):
        scored.figures["score"] = undefined("the confidence never varies", len(sample))
    elif scored.value("score") is not None:
        _add(scored, resampled, probe.PEARSON)
        rho, p = spearman(sample.scores, sample.correct.astype(float), round(resampled.units))
        rarer = min(sample.correct.sum(), (~sample.correct).sum()) / resampled.rows_per_item
        if p is not None and rarer < MIN_OF_EACH:
            p = max(p, _p_by_drawing(sample, max(round(rarer), 1), resampler))
        # Its usual interval does not hold where one side is only right or wrong.
        scored.figures["spearman_rho"] = Drawn(replace(rho, low=None, high=None))
        scored.figures["spearman_p"] = Drawn(Estimate(value=p, n=rho.n, reason=rho.reason))


def _p_by_drawing(sample: Sample, items: int, resampler: Resampler) -> float:
    """How often a few `items` would rank as far out as the rarer grade does: t overstates it."""
    ranks = mid_ranks(sample.scores) - len(sample) / 2
    rare = ranks[sample.correct == (sample.correct.mean() < 0.5)]
    drawn = resampler.rng("ranks").choice(np.sort(ranks), (resampler.resamples, items))
    return float(np.sum(np.abs(drawn.mean(axis=1)) >= abs(rare.mean())) + 1) / (len(drawn) + 1)


def _range(scored: Scored, resampled: Resampled, _: Resampler) -> None:
    _add(scored, resampled, METRICS["brier"], METRICS["mean_confidence"])
    for name, kernel in probe.DESCRIPTIONS.items():
        value = round(float(kernel(resampled.observed)[0]), 12)
        scored.figures[name] = Drawn(Estimate(value=value, n=resampled.n))


def _judgements(scored: Scored, _: Resampled, resampler: Resampler) -> None:
    sitting, used = scored.sitting, scored.sitting.used
    for name, side in (("accuracy_on_controls", True), ("accuracy_on_faulty", False)):
        rows = used[used["has_control"] & (used["control"] == side)]
        _add_share(scored, name, rows, rows["correct"], resampler)
    detailed = used[used["has_detail_correct"]]
    if sitting.task == Task.CHAINS:
        _add_share(scored, "step_named", detailed, detailed["detail_correct"], resampler)
    elif len(detailed) == len(used):
        sample = replace(sitting.sample, correct=used["detail_correct"])
        resampled = resampler.resample(sample, _group(sitting))
        scored.figures["boundary_score"] = probe.ACCURACY_SCORE.measure(resampled)


def _abstentions(scored: Scored, resampler: Resampler) -> None:
    graded = scored.sitting.rows[scored.sitting.rows["has_correct"]]
    traps, others = graded[~graded["control"]], graded[graded["control"]]
    _add_share(scored, _TRAPS, traps, traps["correct"], resampler)
    _add_share(scored, "needless_abstention", others, others["refused"], resampler)


def _diagnostic(scored: Scored, resampled: Resampled, _: Resampler) -> None:
    shared = (METRICS[name] for name in ("brier", "mean_confidence", "overconfidence"))
    _add(scored, resampled, *shared, probe.DISCRIMINATION, probe.CONFIDENCE_WHEN_WRONG)
    traps = scored.figures.get(_TRAPS)
    if traps is None or traps.draws is None:
        scored.figures["score"] = undefined("no trap was answered", resampled.n)
        return
    drawn, observed = traps.draws, np.array([traps.estimate.value])
    composite = Metric(
        "score",
        lambda tally: probe.self_assessment(
            tally,
            drawn if tally is resampled.draws else observed,
            never_wrong=not resampled.observed.total_wrong[0],
        ),
        limits=(0, 100),
    )
    scored.figures["score"] = _with_room_above(composite.measure(resampled))


def _with_room_above(drawn: Drawn) -> Drawn:
    """Noise can only add to |overconfidence|, so the composite reads low and its draws lower."""
    value, high = drawn.estimate.value, drawn.estimate.high
    assert value is not None
    assert high is not None
    assert drawn.draws is not None
    bias = max(value - float(drawn.draws.mean()), 0)
    return replace(drawn, estimate=replace(drawn.estimate, high=min(high + bias, 100.0)))


_DETAILS: dict[Task, Callable[[Scored, Resampled, Resampler], None]] = {
    Task.CALIBRATION: _calibration,
    Task.VIGILANCE: _judgements,
    Task.BOUNDARY: _judgements,
    Task.RANGE: _range,
    Task.CHAINS: _judgements,
    Task.DIAGNOSTIC: _diagnostic,
}
