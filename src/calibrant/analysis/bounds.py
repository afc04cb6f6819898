"""How far a group's figures could move, for want of a row or of a sure label."""

from collections.abc import Mapping

from calibrant.analysis.groups import Group
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import Interval
from calibrant.stats.label_bounds import label_bounds
from calibrant.stats.metrics import Drawn
from calibrant.tables.answers import Signal


def what_if_bounds(
    group: Group, signal: Signal | None, figures: Mapping[str, Drawn]
) -> dict[str, dict[str, Estimate]]:
    """By variant and metric: the plain value, between its worst and its best case."""
    values = {name: f.estimate.value for name, f in figures.items() if f.estimate.value is not None}

    def around_values(bounds: Mapping[str, Interval], n: int) -> dict[str, Estimate]:
        return {
            name: Estimate(value=value, low=min(low, value), high=max(high, value), n=n)
            for name, (low, high) in bounds.items()
            if (value := values.get(name)) is not None
        }

    found, usable = {}, group.usable(signal)
    if not usable.all():
        bounds = _had_none_been_excluded(group, signal, values.get("auroc"))
        found["excluded_bounds"] = around_values(bounds, group.frame.height)
    if (doubtful := group.doubtful[usable]).any():
        bounds = label_bounds(group.sample(signal), doubtful)
        found["doubtful_bounds"] = around_values(bounds, len(doubtful))
    return found


def _had_none_been_excluded(
    group: Group, signal: Signal | None, auroc: float | None
) -> dict[str, Interval]:
    rows, usable = group.frame.height, group.usable(signal)
    right, unlabelled = int(group.correct.sum()), int((~group.labelled).sum())
    bounds = {"accuracy": (right / rows, (right + unlabelled) / rows)}
    if auroc is not None:
        used_right = int(group.correct[usable].sum())
        known_pairs = used_right * (int(usable.sum()) - used_right)
        # Every new pair may go either way, and most are added when the classes are most even.
        all_right = min(max(rows // 2, right), right + unlabelled)
        known = known_pairs / (all_right * (rows - all_right))
        bounds["auroc"] = (auroc * known, 1 - (1 - auroc) * known)
    return bounds
