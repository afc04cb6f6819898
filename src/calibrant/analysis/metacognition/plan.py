"""Which cells to measure, and the bins that each is held to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrant.analysis.groups import Group
from calibrant.analysis.metacognition.conditions import AT_REFERENCE, Conditions
from calibrant.results.metacognition import Design, degrees
from calibrant.stats.bins import BINS, Bins
from calibrant.stats.tally import Tally
from calibrant.tables.answers import Signal

STIMULUS = "stimulus"
CHOICES = "choices"


@dataclass(frozen=True)
class Plan:
    group: Group
    signal: Signal
    design: Design
    bins: Bins
    ratings: Bins
    """The confidence ratings of a two-choice task."""


def plan_cells(
    everything: Group,
    signals: Sequence[Signal],
    conditions: Conditions,
    median_split: bool,
    given_bins: Bins | None,
) -> Iterator[Plan]:
    """Each model, then its slices, on the bins of their data set at the reference temperature."""
    for model in everything.models():
        tasks = list(model.slices([conditions.dataset])) if conditions.dataset else []
        for signal in signals:
            whole = _plan(model, signal, median_split, given_bins)
            yield replace(whole, group=_at_reference(model))
            for task in [_plan(t, signal, median_split, given_bins) for t in tasks] or [whole]:
                for slicing in conditions.slicings:
                    parts = _slices(task.group, slicing, conditions.temperature)
                    yield from (replace(task, group=part) for part in parts)


def _at_reference(group: Group) -> Group:
    return replace(group, frame=group.frame.filter(AT_REFERENCE))


def _slices(task: Group, slicing: Sequence[str], temperature: str | None) -> list[Group]:
    if temperature is None or temperature not in slicing:
        return list(_at_reference(task).slices(slicing))

    def reading_order(part: Group) -> tuple[list[str], float]:
        others = [value for name, value in part.slice.items() if name != temperature]
        return others, degrees(part.slice[temperature])

    return sorted(task.slices(slicing), key=reading_order)


def _plan(group: Group, signal: Signal, median_split: bool, given: Bins | None) -> Plan:
    rows = group.usable(signal)
    design: Design = "median_split" if median_split else "open"
    if not median_split and _is_two_choice(group):
        design = "two_choice"
    if given is not None or not rows.any():
        bins = given or Bins(np.empty(0), 0)
        return Plan(group, signal, design, bins, bins)
    levels = np.unique(group.scores(signal)[rows])
    reference = rows & group.frame[AT_REFERENCE].to_numpy()
    sample = group.sample(signal, reference if reference.any() else rows)
    bins = Bins.of(Tally.of(sample.scores, sample.correct))
    return Plan(group, signal, design, bins, Bins.one_each(levels) if len(levels) <= BINS else bins)


def _is_two_choice(group: Group) -> bool:
    """Not where the rows mix a two-choice data set with another."""
    choices = group.frame.get_column(CHOICES, default=None)
    return choices is not None and not choices.has_nulls() and choices.n_unique() == 1
