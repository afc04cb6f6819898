"""How often a certified threshold is really violated, and how much is certified on real data.

Exits 1 if violations exceed 5% by more than simulation error.
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np
import polars as pl
from peers import mapie_controller
from populations import Population, calibrated, logistic, stated, tied

import calibrant
from calibrant.stats.certificate import FAILURE_CHANCE, Thresholds, one_row_per_item
from calibrant.stats.tally import Tally

MAX_ERROR = 0.05


def _just_too_wrong(ease):
    return np.full_like(ease, 1 - 0.0505)


def _stated(ease):
    return stated(logistic(1.5, 1.0)(ease), boost=0.5)


def _worst_at_the_top(ease):
    return np.where(ease > 1.2, 0.85, logistic(3.5, 1.0)(ease))


POPULATIONS = [
    tied("ties, 200 rows", 200, 2.5, 1.2),
    tied("ties, 1,500 rows", 1500, 2.5, 1.2),
    calibrated("continuous, 2,000 rows", 2000, 2.5, 1.2),
    calibrated("continuous, flat risk, 20,000 rows", 20_000, 2.9, 0.15),
    Population("ties, 5.05% wrong everywhere", 1500, _just_too_wrong, _stated),
    Population("continuous, 5.05% wrong everywhere", 1500, _just_too_wrong, lambda ease: ease),
    Population("most confident are worst", 3000, _worst_at_the_top, lambda ease: ease),
    tied("ties, 600 items × 8", 600, 2.5, 1.2, repeats=8),
    Population("ties, 5.05% wrong, 400 items × 8", 400, _just_too_wrong, _stated, repeats=8),
]


def simulate(population: Population, trials: int, seed: int) -> tuple[float, float]:
    """The share of trials whose certificate is false, and the mean coverage certified."""
    rng = np.random.default_rng(seed)
    ease = np.sort(rng.normal(size=2_000_000))
    scores, chance = population.score(ease), population.chance(ease)
    true_error = 1 - np.cumsum(chance[::-1])[::-1] / np.arange(len(ease), 0, -1)
    violations, coverage = 0, 0.0
    for _ in range(trials):
        sample = population.sample(rng)
        rows = slice(None)
        if sample.items is not None:
            rows = one_row_per_item(sample.items, sample.scores, sample.correct, rng)
        tally = Tally.of(sample.scores[rows], sample.correct[rows])
        if gate := Thresholds.of_tally(tally, population.items).certify(MAX_ERROR):
            violations += true_error[np.searchsorted(scores, gate.threshold)] > MAX_ERROR
            coverage += gate.coverage
    return violations / trials, coverage / trials


def mapie_coverage(answers: pl.DataFrame) -> float:
    confidence = answers["confidence"].to_numpy() / 100
    controller = mapie_controller(answers["is_correct"].to_numpy(), confidence, MAX_ERROR)
    threshold = controller.best_predict_param
    return 0.0 if threshold is None else float(np.mean(confidence >= threshold))


def compare_on_atlas(trials: Path) -> None:
    ours = [verdict.coverage for verdict in calibrant.audit(trials).verdicts]
    theirs = [mapie_coverage(model) for model in pl.read_csv(trials).partition_by("model")]
    for name, coverages in {"Calibrant": ours, "MAPIE": theirs}.items():
        certified = np.count_nonzero(coverages)
        print(f"{name}: {certified} of {len(coverages)}, mean coverage {np.mean(coverages):.3f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Population | Violated | Mean coverage |\n|---|---|---|")
    worst = 0.0
    for population in POPULATIONS:
        violated, coverage = simulate(population, options.trials, options.seed)
        print(f"| {population.name} | {violated:.1%} | {coverage:.3f} |", flush=True)
        worst = max(worst, violated)
    if folder := os.environ.get("CALIBRANT_REFERENCE_DATA"):
        compare_on_atlas(Path(folder, "atlas", "trials.csv"))
    return int(worst > FAILURE_CHANCE + 2 * np.sqrt(FAILURE_CHANCE / options.trials))


if __name__ == "__main__":
    sys.exit(main())
