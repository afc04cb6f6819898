"""Every statistic of one group and one signal."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from calibrant.analysis.bounds import what_if_bounds
from calibrant.analysis.groups import Group
from calibrant.results.result import Measurement
from calibrant.stats.estimate import Estimate
from calibrant.stats.metrics import METRICS, Drawn, Metric, ece_if_calibrated
from calibrant.stats.resample import Resampled, Resampler, Sample
from calibrant.tables.answers import Signal, Status


@dataclass(frozen=True)
class Measured:
    """A group's plain figures for one signal, with their draws."""

    group: Group
    signal: Signal | None
    figures: Mapping[str, Drawn]

    @property
    def signal_name(self) -> str | None:
        return self.signal.name if self.signal else None

    def label(
        self, estimate: Estimate, metric: str, variant: str | None = None, versus: str | None = None
    ) -> Measurement:
        return Measurement(
            model=self.group.model,
            signal=self.signal_name,
            slice=self.group.slice,
            metric=metric,
            variant=variant,
            versus=versus,
            value=estimate.value,
            low=estimate.low,
            high=estimate.high,
            n=estimate.n,
            reason=estimate.reason,
        )

    def only(self, metrics: Iterable[str]) -> "Measured":
        """A copy that lets go of the other metrics' draws."""
        return replace(self, figures={m: self.figures[m] for m in metrics if m in self.figures})


def metrics_for(signal: Signal | None) -> list[Metric]:
    if signal is None:
        return [METRICS["accuracy"]]
    return [m for m in METRICS.values() if signal.is_probability or not m.needs_probability]


def resample(resampler: Resampler, group: Group, sample: Sample) -> Resampled | None:
    return resampler.resample(sample, group.key) if len(sample) else None


def measure(resampled: Resampled | None, metrics: Iterable[Metric]) -> dict[str, Drawn]:
    if resampled is None:
        nothing = Drawn(Estimate(value=None, n=0, reason="no row has both a label and a signal"))
        return {metric.name: nothing for metric in metrics}
    return {metric.name: metric.measure(resampled) for metric in metrics}


def measurements(
    measured: Measured, resampled: Resampled | None, resampler: Resampler
) -> Iterator[Measurement]:
    """The plain figures, then each variant that these rows call for."""
    group, signal = measured.group, measured.signal

    def variant(metric: str, name: str | None, sample: Sample) -> Measurement:
        figures = measure(resample(resampler, group, sample), [METRICS[metric]])
        return measured.label(figures[metric].estimate, metric, name)

    usable = group.usable(signal)
    unscored = bool((group.labelled & ~usable).any())
    for name, figure in measured.figures.items():
        if name == "accuracy" and unscored and resampled is None:
            yield variant(name, None, group.sample(None))
        else:
            yield measured.label(figure.estimate, name)
    if resampled is None:
        return
    if unscored:
        yield variant("accuracy", "all_labelled", group.sample(None))
    for name, bounds in what_if_bounds(group, signal, measured.figures).items():
        yield from (measured.label(bound, metric, name) for metric, bound in bounds.items())
    if signal is None:
        return
    if signal.is_probability:
        chance = ece_if_calibrated(resampled, resampler.rng(f"calibrated {group.key}"))
        yield measured.label(chance, "ece", "if_calibrated")
    if unscored:
        yield variant("auroc", "missing_ranked_last", _missing_ranked_last(group, signal))
    refused = usable & group.has_status(Status.REFUSAL)
    if refused.any():
        yield variant("auroc", "without_refusals", group.sample(signal, usable & ~refused))


def _missing_ranked_last(group: Group, signal: Signal) -> Sample:
    scores = group.scores(signal)
    lowest = float(np.nanmin(scores))
    filled = np.where(np.isnan(scores), lowest - max(abs(lowest), 1), scores)
    return Sample(filled, group.correct, group.items).where(group.labelled)
