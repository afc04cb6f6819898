"""`calibrant panel`: its speed, how that grows, and how often its intervals cover.

python benchmarks/panel.py
"""

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score
from timing import atlas, command, seconds

import calibrant
from calibrant.analysis.agreement import AnswerMatrix
from calibrant.tables.read import read_answers

MEMBERS = "anthropic/claude-haiku-4-5@20251001,openai/gpt-5.4-nano-2026-03-17,google/gemma-3-27b"
TRIES = 300


def simulated(models: int, items: int, seed: int = 0) -> pl.DataFrame:
    """Four-option answers to items that differ in difficulty."""
    rng = np.random.default_rng(seed)
    model, item = np.divmod(np.arange(models * items), items)
    ease = np.linspace(0.5, 2, models)[model] + rng.normal(0, 1.5, items)[item]
    right = rng.logistic(size=len(item)) < ease
    return pl.DataFrame(
        {
            "model": model,
            "item": item,
            "answer": np.where(right, "A", rng.choice(list("BCD"), len(item))),
            "correct": right,
            "confidence": np.round(1 / (1 + np.exp(-rng.normal(ease / 2 + 1))), 1),
        }
    )


def by_hand(members: list[str], resamples: int) -> None:
    """Only the pooled difference in AUROC and its interval, with scikit-learn."""
    rows = pl.read_csv(atlas()).filter(pl.col("model").is_in(members)).sort("item_id", "model")
    rows = rows.with_columns(agreement=pl.len().over("item_id", "answer") - 1)
    right, agreement, confidence = (
        rows[name].to_numpy().reshape(-1, len(members))
        for name in ("is_correct", "agreement", "confidence")
    )
    for items in np.random.default_rng(0).integers(len(right), size=(resamples, len(right))):
        for signal in (agreement, confidence):
            roc_auc_score(right[items].ravel(), signal[items].ravel())


def atlas_speed() -> None:
    result = calibrant.panel(atlas(), members=MEMBERS)
    own, panel = (result.estimate("auroc", signal=s).value for s in ("confidence", "agreement"))
    lift = result.estimate("lift").value
    print(f"Pooled AUROC {own:.3f} and {panel:.3f}, lift {lift:.2f} (targets 0.609, 0.866, 3.2)")
    answers = read_answers(atlas(), texts=("answer", "question"))
    print(f"Agreement among 33 models: {seconds(lambda: AnswerMatrix.of(answers)) * 1000:.0f} ms")
    ours = seconds(lambda: calibrant.panel(atlas(), members=MEMBERS))
    peer = seconds(lambda: by_hand(MEMBERS.split(","), 2000), repeats=1)
    print(f"Three members: {ours:.2f} s; one interval by hand {peer:.1f} s: {peer / ours:.0f}x")
    audit = seconds(lambda: command("audit", atlas()), 3)
    for name, options in {"three members": ["--members", MEMBERS], "all 33": []}.items():
        taken = seconds(lambda options=options: command("panel", atlas(), *options), 3)
        print(f"The command, {name}: {taken:.2f} s, {taken / audit:.1f}x the audit's time")


def growth() -> None:
    for models, items in [(5, 20_000), (5, 200_000), (50, 2_000), (500, 2_000)]:
        frame = simulated(models, items)
        taken = seconds(lambda frame=frame: calibrant.panel(frame), repeats=1)
        print(f"{models} models, {items:,} items: {taken:.2f} s, {taken / len(frame):.1e} a row")


def coverage() -> None:
    pair = {"model": "0", "slice": {"mate": "1"}}
    figures = {"lift": {}, "auroc": {"versus": "confidence"}, "phi": pair, "phi_over_max": pair}
    population = calibrant.panel(simulated(3, 500_000), resamples=100)
    covered = dict.fromkeys(figures, 0)
    for seed in range(1, TRIES + 1):
        result = calibrant.panel(simulated(3, 200, seed), resamples=1000, seed=seed)
        for metric, which in figures.items():
            found = result.estimate(metric, **which)
            covered[metric] += found.low <= population.estimate(metric, **which).value <= found.high
    for metric, count in covered.items():
        print(f"95% interval of {metric}, 200 items: covers {count / TRIES:.1%} of {TRIES} tries")


if __name__ == "__main__":
    atlas_speed()
    growth()
    coverage()
