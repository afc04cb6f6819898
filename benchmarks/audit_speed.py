"""`audit` of the atlas, beside SciPy and scikit-learn, and of up to ten million rows."""

import argparse
import tempfile
from pathlib import Path

import polars as pl
from inputs import answers
from peers import DRAWS
from timing import atlas, command_seconds, seconds, seconds_and_memory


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
    first = command_seconds(*audit, repeats=1, env=cache)
    ours = command_seconds(*audit, repeats=5, env=cache)
    theirs = scipy_seconds(every)
    print(
        f"Atlas by domain with its report: {ours:.2f} s ({first:.2f} s the first time); SciPy and "
        f"scikit-learn {theirs:.0f} s; {theirs / ours:.0f}× ({theirs / first:.0f}×)"
    )
    print(f"--help: {command_seconds('--help', repeats=11):.3f} s")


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
        table = answers(0, rows // models, models=models, slices=slices, continuous=continuous)
        numbered = pl.col("item").str.strip_prefix("q").cast(int)
        table.drop("answer").with_columns(numbered).write_parquet(path)
        elapsed, memory = seconds_and_memory("audit", path, *["--by", "domain"] * (slices > 1))
        kind = "continuous" if continuous else "stated"
        print(f"| {rows:,} | {models} | {slices:,} | {kind} | {elapsed:.1f} | {memory:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="time one in N of SciPy's intervals")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        whole_command(Path(folder), options.every)
        large_inputs(Path(folder))


if __name__ == "__main__":
    main()
