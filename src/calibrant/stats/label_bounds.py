"""The worst and best that a figure could be, over every way of relabelling some rows."""

import numpy as np

from calibrant.stats.arrays import Booleans, Floats
from calibrant.stats.intervals import Interval
from calibrant.stats.resample import Sample
from calibrant.stats.tally import mid_ranks


def label_bounds(sample: Sample, doubtful: Booleans) -> dict[str, Interval]:
    """Exact bounds for each headline metric, if each `doubtful` label could be either."""
    lowest, highest = sample.correct & ~doubtful, sample.correct | doubtful
    bounds = {"accuracy": (float(lowest.mean()), float(highest.mean()))}
    if sample.is_probability:
        mean = float(sample.scores.mean())
        bounds["overconfidence"] = (mean - bounds["accuracy"][1], mean - bounds["accuracy"][0])
        errors = (sample.scores - np.array([lowest, highest])) ** 2
        bounds["brier"] = (float(errors.min(axis=0).mean()), float(errors.max(axis=0).mean()))
    if len(aurocs := _extreme_aurocs(mid_ranks(sample.scores), lowest, doubtful)):
        bounds["auroc"] = (float(aurocs.min()), float(aurocs.max()))
    return bounds


def _extreme_aurocs(ranks: Floats, surely_right: Booleans, doubtful: Booleans) -> Floats:
    """AUROC with the k lowest, and the k highest, doubtful rows called right, for every k."""
    in_doubt = np.sort(ranks[doubtful])
    added = np.pad(np.cumsum([in_doubt, in_doubt[::-1]], axis=1), [(0, 0), (1, 0)])
    right = surely_right.sum() + np.arange(len(in_doubt) + 1, dtype=float)
    pairs = right * (len(ranks) - right)
    wins = ranks[surely_right].sum() + added - right**2 / 2
    aurocs: Floats = (wins[:, pairs > 0] / pairs[pairs > 0]).ravel()
    return aurocs
