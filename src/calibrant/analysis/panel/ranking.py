"""The panel's signal against each model's own, on the same answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from calibrant.analysis import contrasts
from calibrant.analysis.groups import Group
from calibrant.analysis.measure import Measured, measure, resample
from calibrant.analysis.pooling import pooling_variants
from calibrant.results.panel import Outcome
from calibrant.results.result import Measurement
from calibrant.stats.intervals import SIGNIFICANT
from calibrant.stats.metrics import METRICS, macro_mean
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Signal

_METRICS = [METRICS[name] for name in ("accuracy", "auroc", "aurc")]
_GAIN = replace(METRICS["auroc"], limits=(-1.0, 1.0))


def rank(rows: Group, signals: Sequence[Signal], resampler: Resampler) -> Iterator[Measurement]:
    """Each signal for each model and for all together, and the first signal minus each other."""
    models = [_measure(group, signals, resampler) for group in rows.models()]
    pooled = _measure(rows, signals, resampler) if len(models) > 1 else []
    for measured in (each for group in (pooled, *models) for each in group):
        for name, figure in measured.figures.items():
            yield measured.label(figure.estimate, name)
    for at, measured in enumerate(pooled):
        yield from pooling_variants(measured, [model[at] for model in models], resampler)
    for at, other in enumerate(signals[1:], 1):
        family = [contrasts.between_signals(m[0], m[at], other.name, resampler) for m in models]
        yield from contrasts.with_holm(family)
        if pooled:
            overall = contrasts.between_signals(pooled[0], pooled[at], other.name, resampler)
            yield from contrasts.with_holm([overall])
            mean = macro_mean(_GAIN, [each.differences["auroc"] for each in family])
            yield pooled[0].label(mean, "auroc", "macro", other.name)


def outcome(gain: Measurement | None) -> Outcome:
    """What a difference says of its first side, once the number of comparisons is allowed for."""
    if gain is None or gain.value is None or gain.p_holm is None:
        return "not_compared"
    if gain.p_holm >= SIGNIFICANT:
        return "unclear"
    return "better" if gain.value > 0 else "worse"


def _measure(group: Group, signals: Sequence[Signal], resampler: Resampler) -> list[Measured]:
    return [
        Measured(group, signal, measure(resample(resampler, group, group.sample(signal)), _METRICS))
        for signal in signals
    ]
