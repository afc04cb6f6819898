"""Each statistic, written once: a tally in, one value per draw out, NaN where undefined."""

import numpy as np
from scipy.special import digamma

from calibrant.stats.arrays import Floats
from calibrant.stats.tally import Tally, column_sums, run_starts, sum_runs

Share = tuple[Floats, Floats]
"""A proportion, as its part and its whole."""


def ratio(part: Floats, whole: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return part / whole


def right_of_all(tally: Tally) -> Share:
    return column_sums(tally.right), tally.total


def wrong_of_all(tally: Tally) -> Share:
    return tally.total_wrong, tally.total


def wrong_of_confident(tally: Tally) -> Share:
    return column_sums(tally.wrong[tally.confident]), column_sums(tally.counts[tally.confident])


def mean_confidence(tally: Tally) -> Floats:
    return column_sums(tally.counts * tally.level_column) / tally.total


def overconfidence(tally: Tally) -> Floats:
    return column_sums(_excess_confidence(tally)) / tally.total


def brier(tally: Tally) -> Floats:
    level = tally.level_column
    return column_sums(tally.right * (1 - level) ** 2 + tally.wrong * level**2) / tally.total


def calibration_gaps(tally: Tally) -> Floats:
    """Confidence minus accuracy in each bin that holds answers, times the bin's share of them."""
    return sum_runs(_excess_confidence(tally), run_starts(tally.bins)) / tally.total


def ece(tally: Tally) -> Floats:
    return column_sums(np.abs(calibration_gaps(tally)))


def auroc(tally: Tally) -> Floats:
    """The chance that a right answer outranks a wrong one, a tie counting half."""
    wrong_below = tally.total_wrong - tally.accepted_wrong + tally.wrong / 2
    pairs = column_sums(tally.right) * tally.total_wrong
    return ratio(column_sums(tally.right * wrong_below), pairs)


def risk_at(tally: Tally, coverage: float) -> Floats:
    """The expected error among the most confident `coverage` of answers."""
    kept = coverage * tally.total
    share_of_level = np.clip((kept - tally.accepted) / tally.counts + 1, 0, 1)
    return column_sums(tally.wrong * share_of_level) / kept


def aurc(tally: Tally) -> Floats:
    """The mean over k = 1…n of the expected error among the k most confident answers.

    Within a level the expected errors grow linearly in k, so the level's sum has a closed form
    in harmonic numbers.
    """
    harmonic = digamma(tally.accepted + 1)
    harmonic_gain = -np.diff(harmonic, axis=0, append=harmonic.dtype.type(digamma(1)))
    carried = tally.accepted_wrong - tally.accepted * tally.wrong / tally.counts
    return column_sums(tally.wrong + carried * harmonic_gain) / tally.total


def quantile(tally: Tally, share: float) -> float:
    """The observed level below which `share` of answers lie; midway, where two levels qualify."""
    cumulative = np.cumsum(tally.counts[:, 0])
    rank = share * cumulative[-1]
    either_side = [np.searchsorted(cumulative, rank), np.searchsorted(cumulative, rank, "right")]
    return float(tally.levels.take(either_side, mode="clip").mean())


def _excess_confidence(tally: Tally) -> Floats:
    return tally.counts * tally.level_column - tally.right
