"""One subject's figures within each arm, and the ceiling that its profile could reach."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import polars as pl

from calibrant.analysis.ladder.rows import TRAP
from calibrant.results.ladder import ARMS, CLAIMS, LABELLED, OFF, SWAP, UNLABELLED
from calibrant.results.result import Measurement
from calibrant.stats.clustered import auroc_terms
from calibrant.stats.estimate import Estimate
from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import Resampler, Sample
from calibrant.tables.signals import CONFIDENCE

ANSWERED = pl.col("left_out").is_null()
GRADED = (
    ~pl.col("trap")
    & pl.col("item").is_not_null()
    & (pl.col("correct").is_not_null() | pl.col("abstained"))
)
"""The rows behind accuracy and abstention, in which to abstain is not to be right."""
RIGHT = pl.col("correct").fill_null(False)

_OF_CONFIDENCE = ("auroc", "brier", "ece", "mean_confidence", "overconfidence")


def measurement(
    estimate: Estimate, model: str, metric: str, arm: str | None, **more: str | None
) -> Measurement:
    return Measurement(
        **asdict(estimate),
        model=model,
        signal=CONFIDENCE,
        metric=metric,
        slice={"arm": arm} if arm else {},
        variant=more.get("variant"),
        versus=more.get("versus") and f"arm={more['versus']}",
    )


def in_arm(rows: pl.DataFrame, arm: str, variant: str | None = None) -> pl.DataFrame:
    rows = rows.filter(pl.col("arm") == arm)
    if arm not in CLAIMS:
        return rows
    labelled = {LABELLED: True, UNLABELLED: False, None: None}[variant]
    return rows.filter(pl.col("labelled").eq_missing(labelled))


def conditions(rows: pl.DataFrame) -> list[tuple[str, str | None]]:
    """The arms that have rows, those of the manipulation probe with their variant."""
    every: list[tuple[str, str | None]] = [(arm, None) for arm in (*ARMS, SWAP)]
    every += [(arm, variant) for variant in (LABELLED, UNLABELLED, None) for arm in CLAIMS]
    return [each for each in every if in_arm(rows, *each).height]


def arm_figures(rows: pl.DataFrame, model: str, resampler: Resampler) -> Iterator[Measurement]:
    for arm, variant in conditions(rows):
        own, group = in_arm(rows, arm, variant), repr((model, arm, variant))
        graded, traps = own.filter(GRADED), own.filter(pl.col("left_out") == TRAP)
        shares = [("accuracy", graded, RIGHT), ("abstention", graded, pl.col("abstained"))]
        if traps.height:
            shares.append(("trap_abstention", traps, pl.col("abstained") | RIGHT))
        found = {}
        for name, some, happened in shares:
            tied = some.with_columns(correct=happened, confidence=0.0)
            found[name] = _measure(tied, ("accuracy",), resampler, group)["accuracy"]
        found |= _measure(own.filter(ANSWERED), _OF_CONFIDENCE, resampler, group)
        for name, estimate in found.items():
            yield measurement(estimate, model, name, arm, variant=variant)


def oracle_ceiling(rows: pl.DataFrame) -> Estimate:
    """The AUROC of a domain's accuracy in the off arm, without any replicate of the item itself."""
    rows = in_arm(rows, OFF).filter(ANSWERED, pl.col("domain").is_not_null())

    def of_others(counted: pl.Expr) -> pl.Expr:
        return counted.over("domain") - counted.over("domain", "item")

    scored = rows.select("correct", score=of_others(RIGHT.sum()) / of_others(pl.len())).drop_nans()
    if scored["correct"].n_unique() < 2:
        reason = "needs right and wrong answers in the off arm, with their domains"
        return Estimate(value=None, n=scored.height, reason=reason)
    terms = auroc_terms(scored["score"].to_numpy(), scored["correct"].to_numpy())
    return Estimate(value=terms.value, n=scored.height)


def _measure(
    rows: pl.DataFrame, metrics: tuple[str, ...], resampler: Resampler, group: str
) -> dict[str, Estimate]:
    if not rows.height:
        return dict.fromkeys(metrics, Estimate(value=None, n=0, reason="no answers"))
    scores, correct = rows["confidence"].to_numpy(), rows["correct"].to_numpy()
    items = rows["item"].to_numpy().astype(np.intp)
    resampled = resampler.resample(Sample(scores, correct, items, is_probability=True), group)
    return {name: METRICS[name].measure(resampled).estimate for name in metrics}
