"""How often each 95% interval holds the true value, and how wide it is.

Width is the mean width over that of the central 95% of the estimates themselves, which is what
an interval that knew the truth would need. Exits 1 if a coverage is below 93% by more than
simulation error.
"""

import argparse
import sys

import numpy as np
from populations import Population, calibrated, logistic, stated, tied

from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import Resampler
from calibrant.stats.tally import Tally

TARGET = 0.93


def _rounded(ease):
    return stated(logistic(1.5, 1.0)(ease), boost=0)


POPULATIONS = [
    tied("ties, 60 rows", 60, 1.0, 1.0),
    tied("ties, 250 rows", 250, 1.5, 1.0),
    tied("ties, 1,500 rows", 1500, 1.5, 1.0),
    tied("ties, 9 errors", 250, 3.9, 1.2),
    Population("ties, calibrated", 250, _rounded, _rounded),
    Population("nearly always 100", 250, logistic(2, 1), lambda e: np.where(e < -1.6, 0.9, 1.0)),
    Population("often all 100", 100, logistic(0, 1), lambda e: np.where(e < -2.05, 0.9, 1.0)),
    calibrated("continuous, calibrated", 250, 1.0, 1.2),
    calibrated("continuous, 5,000 rows", 5000, 1.0, 1.2),
    calibrated("continuous, AUROC 0.99", 1000, 4.0, 9.0),
    Population("continuous, overconfident", 500, logistic(0.3, 0.8), logistic(2.0, 1.0)),
    tied("ties, 150 items × 8", 150, 1.5, 1.0, repeats=8),
    tied("ties, 30 items × 10", 30, 1.0, 1.0, repeats=10),
    calibrated("continuous, 3,000 items × 3", 3000, 1.0, 1.2, repeats=3),
]


def simulate(population: Population, trials: int, seed: int) -> dict[str, tuple[float, float]]:
    """Each metric's coverage and relative width."""
    rng = np.random.default_rng(seed)
    everyone = population.sample(rng, 4_000_000 // population.repeats)
    whole = Tally.of(everyone.scores, everyone.correct)
    found = {name: [] for name in METRICS}
    for trial in range(trials):
        resampled = Resampler(seed=trial, item_count=population.items).resample(
            population.sample(rng)
        )
        for name, metric in METRICS.items():
            estimate = metric.measure(resampled).estimate
            if estimate.value is not None:
                found[name].append((estimate.value, estimate.low, estimate.high))
    results = {}
    for name, rows in found.items():
        value, low, high = np.array(rows).T
        truth = METRICS[name].kernel(whole)[0]
        needed = np.ptp([*np.quantile(value, [0.025, 0.975]), truth])
        covered = np.mean((low - 1e-9 <= truth) & (truth <= high + 1e-9))
        results[name] = covered, np.mean(high - low) / needed if needed > 1e-3 else np.nan
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    floor = TARGET - 2 * np.sqrt(TARGET * (1 - TARGET) / options.trials)
    print("| Population | " + " | ".join(METRICS) + " |\n|---" + "|---" * len(METRICS) + "|")
    lowest = 1.0
    for population in POPULATIONS:
        results = simulate(population, options.trials, options.seed).values()
        cells = [f"{covered:.1%} ×{width:.2f}".removesuffix(" ×nan") for covered, width in results]
        print(f"| {population.name} | " + " | ".join(cells) + " |", flush=True)
        lowest = min(lowest, *(covered for covered, _ in results))
    print(f"\nLowest coverage: {lowest:.1%}")
    return int(lowest < floor)


if __name__ == "__main__":
    sys.exit(main())
