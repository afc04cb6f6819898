"""How often the 95% interval of a paired difference holds the true one, above all with few errors.

Two signals rank one model's answers, or two models answer the same items. Each cell gives the
coverage, and the median width over that of the central 95% of the estimates themselves.
"""

import argparse
from itertools import product

import numpy as np
from scipy.special import expit, ndtri

from calibrant.stats.metrics import METRICS, difference
from calibrant.stats.resample import Resampler, Sample
from calibrant.stats.tally import Tally

NAMES = ("auroc", "aurc", "brier")
SIZES = [(100, 4), (100, 9), (300, 20), (200, 80)]
# How far apart each side puts right and wrong answers, and how the two sides' noise correlates.
SIGNALS = [(1, 1, 0), (1, 1, 0.9), (2, 2, 0.3), (2, 0, 0), (3, 1.5, 0.5)]


def correlated(rng, rows, correlation):
    first, other = rng.normal(size=(2, rows))
    return first, correlation * first + np.sqrt(1 - correlation**2) * other


def sides(rng, rows, error, signals, one_model):
    *separations, correlation = signals
    ease = correlated(rng, rows, 1 if one_model else 0.7)
    for easy, noise, separation in zip(
        ease, correlated(rng, rows, correlation), separations, strict=True
    ):
        correct = easy > ndtri(error)
        yield Sample(expit(1 + noise + separation * correct), correct, np.arange(rows), True)


def simulate(rows, errors, signals, one_model, trials):
    rng = np.random.default_rng([rows, errors, SIGNALS.index(signals)])
    first, second = (
        Tally.of(each.scores, each.correct)
        for each in sides(rng, 1_000_000, errors / rows, signals, one_model)
    )
    found = {name: [] for name in NAMES}
    for trial in range(trials):
        resampler = Resampler(500, trial, rows)
        pair = zip(sides(rng, rows, errors / rows, signals, one_model), "ab", strict=True)
        both = [resampler.resample(sample, "" if one_model else name) for sample, name in pair]
        for name in NAMES:
            gap = difference(*map(METRICS[name].measure, both), rows).estimate
            if gap.value is not None:
                found[name].append((gap.value, gap.low, gap.high))
    for name in NAMES:
        value, low, high = np.array(found[name]).T
        truth = METRICS[name].kernel(first)[0] - METRICS[name].kernel(second)[0]
        needed = np.ptp(np.quantile(value, [0.025, 0.975]))
        yield np.mean((low <= truth) & (truth <= high)), np.median(high - low) / needed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print("| Sides | Rows | Errors | " + " | ".join(NAMES) + " |\n" + "|---" * 6 + "|")
    for one_model, (rows, errors) in product([True, False], SIZES):
        results = np.array([[*simulate(rows, errors, s, one_model, trials)] for s in SIGNALS])
        cells = [
            f"{covered.min():.0%}–{covered.max():.0%}, ×{np.median(width):.1f}"
            for covered, width in results.transpose(1, 2, 0)
        ]
        kind = "Two signals" if one_model else "Two models"
        print(f"| {kind} | {rows} | {errors} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
