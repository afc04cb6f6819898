"""Each signal of scored calls beside the baselines: in all, by slice and by kind of error."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from calibrant.analysis.groups import Group, all_rows
from calibrant.analysis.measure import Measured, measure, resample
from calibrant.results.result import Measurement
from calibrant.results.score import LENGTH, RANKED_LAST, READOUTS, SCORE
from calibrant.stats import kernels
from calibrant.stats.arrays import Booleans, Floats
from calibrant.stats.metrics import METRICS, Metric, difference
from calibrant.stats.resample import Resampler, Sample
from calibrant.tables.answers import Answers, Signal, slice_column
from calibrant.tables.cells import BLANK

ERROR_TYPE = "error_type"

_AUROC = METRICS["auroc"]
_ACCEPTED = Metric("accuracy_at_50", lambda tally: 1 - kernels.risk_at(tally, 0.5))


def compare_signals(
    answers: Answers, baselines: Sequence[str], *, resamples: int, seed: int
) -> list[Measurement]:
    """Over all actors together, on the rows that have a label and a score."""
    group = all_rows(answers)
    count = 0 if group.items is None else int(group.items.max()) + 1
    resampler = Resampler(resamples, seed, count)
    signals = {signal.name: signal for signal in answers.signals}
    whole, scored = group, group.usable(signals[SCORE])
    if not scored.any():
        return []
    group = replace(whole, frame=whole.frame.filter(scored))
    estimates = list(_figures(group, signals, baselines, resampler))
    if (whole.labelled & ~scored).any():
        last = _measured(whole, signals[SCORE], whole.labelled, resampler, _AUROC)
        estimates.append(last.label(last.figures["auroc"].estimate, "auroc", RANKED_LAST))
    for name in answers.slices:
        parts = _error_types(group) if name == ERROR_TYPE else group.slices([name])
        estimates += [
            each for part in parts for each in _figures(part, signals, baselines, resampler)
        ]
    return estimates


def _error_types(group: Group) -> Iterator[Group]:
    """The wrong calls of each type, with all the right ones."""
    kinds = group.frame[slice_column(ERROR_TYPE)]
    for kind in sorted(set(kinds.filter(~group.correct)) - {BLANK}):
        rows = group.correct | (kinds == kind).to_numpy()
        yield replace(group, frame=group.frame.filter(rows), slice={ERROR_TYPE: kind})


def _figures(
    group: Group, signals: Mapping[str, Signal], baselines: Sequence[str], resampler: Resampler
) -> Iterator[Measurement]:
    everything = group.labelled
    wanted = [_AUROC] if ERROR_TYPE in group.slice else [_AUROC, _ACCEPTED]
    for each in (
        _measured(group, None, everything, resampler, METRICS["accuracy"]),
        *(_measured(group, signal, everything, resampler, *wanted) for signal in signals.values()),
    ):
        yield from (each.label(drawn.estimate, name) for name, drawn in each.figures.items())
    for name in baselines:
        both = ~np.isnan(_ranking(group, signals[name]))
        ours, theirs = (
            _measured(group, signals[s], both, resampler, _AUROC) for s in (SCORE, name)
        )
        gap = difference(ours.figures["auroc"], theirs.figures["auroc"], int(both.sum()))
        yield ours.label(gap.estimate, "auroc", versus=name)


def _measured(
    group: Group, signal: Signal | None, rows: Booleans, resampler: Resampler, *metrics: Metric
) -> Measured:
    values = _ranking(group, signal) if signal else group.scores(None)
    sample = Sample(values, group.correct, group.items).where(rows & ~np.isnan(values))
    return Measured(group, signal, measure(resample(resampler, group, sample), metrics))


def _ranking(group: Group, signal: Signal) -> Floats:
    """Shorter calls count as surer. One that cannot run has no readouts, and is last in each."""
    values = group.scores(signal)
    if signal.name in (SCORE, *READOUTS):
        return np.where(np.isnan(values), np.nanmin(values, initial=0) - 1, values)
    return -values if signal.name == LENGTH else values
