"""meta-d′ against metadpy and against known observers, and the speed of the whole analysis.

Exits 1 if a target is missed. `interval_coverage.py` covers the interval of meta-I₂ᵣ.
"""

import argparse
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from metadpy import mle
from observers import observer, paper_design, random_table
from timing import atlas, seconds, seconds_and_memory

import calibrant
from calibrant.analysis.groups import all_rows
from calibrant.stats import meta_d_fit
from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import Resampler
from calibrant.tables.read import read_answers


def check(name, figure, target, met):
    print(f"| {name} | {figure} | {target} | {'met' if met else 'MISSED'} |", flush=True)
    return met


def agreement(tables):
    """Fits every table, those that `meta_d` would withhold too, as the draws need."""
    rng = np.random.default_rng(1)
    close = higher = worse = crashed = 0
    while close + higher + worse < tables:
        table = random_table(rng)
        ratings = table.shape[1] // 2
        padded = table + 1 / (2 * ratings)
        ours = meta_d_fit.fit(padded[..., None], ratings)
        d_prime, criterion, meta_d = ours.d_prime[0], ours.criterion[0], ours.meta_d[0]
        if abs(d_prime) < 0.2:
            continue
        try:
            theirs = mle.fit_metad(*padded, ratings)
        except (ZeroDivisionError, ValueError):
            crashed += 1
            continue
        criteria = ours.type2_criteria(ratings)[:, 0] - meta_d * criterion / d_prime
        guess = np.concatenate([[meta_d], criteria])
        likelihood = -mle.fit_meta_d_logL(guess, *padded, ratings, d_prime, criterion, 1)
        if abs(meta_d - theirs["meta_d"]) <= 1e-3:
            close += 1
        elif likelihood > theirs["logL"]:
            higher += 1
        else:
            worse += 1
            print("Worse fit:", table.tolist(), meta_d, theirs["meta_d"], file=sys.stderr)
    figure = f"{close} within 0.001, {higher} more likely, {worse} neither"
    figure += f"; metadpy raised an error on {crashed} more"
    return check(f"Against metadpy, {tables} tables", figure, "0 neither", not worse)


def recovery(trials, d_prime, meta_d, criterion, runs):
    rng = np.random.default_rng(2)
    tables = (observer(rng, trials, d_prime, meta_d, criterion) for _ in range(runs))
    fits = [calibrant.meta_d(*table, resamples=1000, seed=at) for at, table in enumerate(tables)]
    found = [fit.meta_d for fit in fits if fit.meta_d.low is not None]
    covered = np.mean([each.low <= meta_d <= each.high for each in found])
    figure = f"mean {np.mean([each.value for each in found]):.3f}, covered {covered:.1%}"
    name = f"meta-d′ {meta_d}, d′ {d_prime}, c {criterion}, {trials:,} trials, {len(found)} runs"
    return check(name, figure, "93%", covered >= 0.93 - 2 * np.sqrt(0.93 * 0.07 / len(found)))


def design_speed():
    slicings = ["--by", "temperature", "--by", "domain+temperature"]
    with tempfile.TemporaryDirectory() as folder:
        paper_design().write_csv(path := Path(folder, "trials.csv"))
        arguments = ["metacognition", path, "--signal", "logprob", "--median-split", "--json"]
        took, memory = seconds_and_memory(*arguments, *slicings)
    name = "224,000 trials in 348 cells, 10,000 draws, whole command"
    return check(name, f"{took:.1f} s, {memory:.1f} GB", "20 s", took < 20)


def audit_cost():
    everything = all_rows(answers := read_answers(atlas(), by=["domain"]))
    resampler = Resampler(item_count=int(everything.items.max()) + 1)
    parts = [everything, *everything.slices(["domain"])]
    groups = [group for part in parts for group in (part, *part.models())]
    drawn = [resampler.resample(g.sample(answers.signals[0]), g.key) for g in groups]
    took = seconds(lambda: [METRICS["meta_i"].measure(each) for each in drawn])
    return check(
        "meta-I₂ᵣ in an audit of the atlas by domain", f"{took:.3f} s", "0.2 s", took < 0.2
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=300)
    parser.add_argument("--runs", type=int, default=400)
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # metadpy's optimiser warns on most sparse tables
    print("| What | Measured | Target | |\n|---|---|---|---|")
    observers = [(5000, 1.5, 1.0, 0.3), (400, 1.5, 1.5, 0), (200, 1.0, 0.5, 0.4), (400, 2.5, 3, 0)]
    met = [
        design_speed(),
        audit_cost(),
        *(recovery(*each, options.runs) for each in observers),
        agreement(options.tables),
    ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
