"""A paired difference whose rows cluster by item, and also by batch.

Each figure is written as a sum of one term for each row (for AUROC, DeLong's placements), and a
cluster's terms are added up before they are squared. A bootstrap's percentiles will not do here:
at temperature 0 two arms may differ on one item alone, and then every draw has that item's sign.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import TAIL
from calibrant.stats.tally import mid_ranks

LEAST_BATCHES = 4
_ROUNDING = 1e-12


class Terms(NamedTuple):
    """A figure, and how far each row pulls it from its value."""

    value: float
    pulls: Floats


class Side(NamedTuple):
    terms: Terms
    items: Integers
    batches: Integers


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    error: float | None = None
    """The standard error, clustered by item."""
    p: float | None = None
    two_way_error: float | None = None
    two_way_p: float | None = None
    identical: bool = False
    """No item tells the two sides apart."""
    freedom: float = 0
    """The degrees of freedom of the stricter test."""


def mean_terms(values: Floats) -> Terms:
    mean = float(values.mean())
    return Terms(mean, (values - mean) / len(values))


def auroc_terms(scores: Floats, correct: Booleans) -> Terms:
    """Needs right and wrong answers."""
    ranks, pulls = mid_ranks(scores), np.empty(len(scores))
    right, wrong = int(correct.sum()), int((~correct).sum())
    above_wrong = (ranks[correct] - mid_ranks(scores[correct])) / wrong
    below_right = 1 - (ranks[~correct] - mid_ranks(scores[~correct])) / right
    value = float(above_wrong.mean())
    pulls[correct], pulls[~correct] = (above_wrong - value) / right, (below_right - value) / wrong
    return Terms(value, pulls)


def difference(first: Side, second: Side, units: int) -> Difference:
    """First minus second, on the same items. `units` counts the items that the figure rests on."""
    value = first.terms.value - second.terms.value
    value = value if abs(value) > _ROUNDING else 0.0
    pulls = np.concatenate([first.terms.pulls, -second.terms.pulls])
    items = np.concatenate([first.items, second.items])
    batches = np.concatenate([first.batches, second.batches])
    by_item = _sums(pulls, items)
    variance, is_exact = _variance(by_item), np.abs(by_item).max() < _ROUNDING
    if is_exact:
        # Every item says the same, so allow for one more that would not have.
        variance, freedom = ((abs(value) or 1) / units) ** 2, units - 1.0
    else:
        freedom = _freedom(by_item)
    error = variance**0.5
    margin = -float(stdtrit(freedom, TAIL)) * error
    low, high = max(value - margin, -1.0), min(value + margin, 1.0)
    estimate = Estimate(value=value, low=low, high=high, n=len(by_item))
    p, identical = _p(value / error, freedom), bool(is_exact and not value)
    by_batch = _sums(pulls, batches)
    if len(by_batch) < LEAST_BATCHES:
        return Difference(estimate, error, p, identical=identical, freedom=freedom)
    # Cameron, Gelbach and Miller's sum. Batches that each hold one arm lose a mean for each arm.
    means = 1 if np.isin(first.batches, second.batches).any() else 2
    by_both = _sums(pulls, items.astype(np.int64) * (int(batches.max()) + 1) + batches)
    between, spare = _variance(by_batch, means), len(by_batch) - means
    two_way = variance + max(between - _variance(by_both), 0)
    # The sum can be a small difference of large, noisy terms, and is then worth few batches.
    worth = max(spare * (two_way / max(between, two_way)) ** 2, LEAST_BATCHES)
    freedom = min(freedom, spare, worth)
    two_way_p = _p(value / two_way**0.5, freedom)
    return Difference(estimate, error, p, two_way**0.5, two_way_p, identical, freedom)


def _sums(pulls: Floats, clusters: Integers) -> Floats:
    return np.bincount(np.unique(clusters, return_inverse=True)[1], pulls).astype(float)


def _variance(sums: Floats, means: int = 1) -> float:
    return float(np.square(sums).sum() * len(sums) / (len(sums) - means))


def _freedom(sums: Floats) -> float:
    """Satterthwaite's, which is small where a few items carry all the variance."""
    squares = np.square(sums)
    unevenness = float(squares.var() * len(sums) / squares.sum() ** 2)
    return min(2 / max(unevenness, _ROUNDING), len(sums) - 1.0)


def _p(statistic: float, freedom: float) -> float:
    return 2 * float(stdtr(freedom, -abs(statistic)))
