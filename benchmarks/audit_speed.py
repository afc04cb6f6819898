"""The speed of `auroc` and `audit`, beside their peers in the same run."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from populations import calibrated, tied
from timing import atlas, command, in_own_process, seconds, seconds_and_memory

import calibrant

DRAWS = 2000


def rapidstats_seconds(correct, scores) -> float:
    import rapidstats

    bootstrap = rapidstats.Bootstrap(iterations=DRAWS, seed=0)
    return seconds(lambda: bootstrap.roc_auc(correct, scores), repeats=1)


def one_interval() -> None:
    for kind, population in {"stated": tied, "continuous": calibrated}.items():
        sample = population(kind, 22_000, 1.0, 1.0).sample(np.random.default_rng(0))
        arrays = sample.correct, sample.scores
        ours = seconds(lambda arrays=arrays: calibrant.auroc(*arrays, resamples=DRAWS), 21)
        theirs = min(in_own_process(rapidstats_seconds, *arrays) for _ in range(3))
        print(
            f"AUROC interval, 22,000 {kind} scores: {ours * 1000:.1f} ms; "
            f"rapidstats {theirs:.2f} s; {theirs / ours:,.0f}×"
        )


def scipy_seconds(every: int) -> float:
    """The atlas's 231 AUROC intervals, from timing one in `every` of them."""
    from scipy.stats import bootstrap
    from sklearn.metrics import roc_auc_score

    trials = pl.read_csv(atlas())
    groups = []
    for model in trials.partition_by("model"):
        groups += [model, *model.partition_by("domain")]

    def intervals() -> None:
        for group in groups[::every]:
            arrays = group["is_correct"].to_numpy(), group["confidence"].to_numpy()
            bootstrap(
                arrays, roc_auc_score, paired=True, n_resamples=DRAWS, method="percentile", rng=0
            )

    return seconds(intervals, repeats=1) * len(groups) / len(groups[::every])


def whole_command(folder: Path, every: int) -> None:
    audit = ("audit", atlas(), "--by", "domain", "--report", folder / "audit.html")
    cache = {"XDG_CACHE_HOME": str(folder / "cache")}
    first = seconds(lambda: command(*audit, env=cache), repeats=1)
    ours = seconds(lambda: command(*audit, env=cache))
    theirs = in_own_process(scipy_seconds, every)
    print(
        f"Atlas by domain with its report: {ours:.2f} s ({first:.2f} s the first time); SciPy and "
        f"scikit-learn {theirs:.0f} s; {theirs / ours:.0f}× ({theirs / first:.0f}×)"
    )
    print(f"--help: {seconds(lambda: command('--help'), 11):.3f} s")


def write_answers(path: Path, rows: int, models: int, slices: int, continuous: bool) -> None:
    population = (calibrated if continuous else tied)("", rows, 1.5, 1.0)
    sample = population.sample(np.random.default_rng(0))
    row = pl.int_range(rows)
    pl.select(
        model=pl.format("model-{}", row % models),
        item=row // models,
        domain=pl.format("domain-{}", row // models % slices),
        confidence=sample.scores,
        correct=sample.correct,
    ).write_parquet(path)


def large_inputs(folder: Path) -> None:
    print("\n| Rows | Models | Slices | Scores | Seconds | GB |\n|---|---|---|---|---|---|")
    for rows, models, slices, continuous in [
        (1_000_000, 1, 1, False),
        (10_000_000, 1, 1, False),
        (1_000_000, 20, 1, False),
        (10_000_000, 20, 1, False),
        (10_000_000, 20, 6, False),
        (1_000_000, 20, 1, True),
        (1_000_000, 500, 1, False),
        (1_000_000, 1, 1000, False),
    ]:
        path = folder / "answers.parquet"
        in_own_process(write_answers, path, rows, models, slices, continuous)
        elapsed, memory = seconds_and_memory("audit", path, *["--by", "domain"] * (slices > 1))
        kind = "continuous" if continuous else "stated"
        print(f"| {rows:,} | {models} | {slices:,} | {kind} | {elapsed:.1f} | {memory:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="time one in N of SciPy's intervals")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        one_interval()
        whole_command(Path(folder), options.every)
        large_inputs(Path(folder))


if __name__ == "__main__":
    main()
