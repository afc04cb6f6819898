"""The grades against other labels: people's, or a model judge's."""

from collections.abc import Iterator, Mapping
from functools import partial

import polars as pl

from calibrant.analysis.grading.rows import Rows, named
from calibrant.results.result import Measurement
from calibrant.stats.estimate import Estimate
from calibrant.stats.metrics import difference
from calibrant.stats.raters import KAPPA, LENIENCY


def reference_column(name: str) -> str:
    return f"against:{name}"


def against(rows: Rows, name: str) -> Iterator[Measurement]:
    """Agreement overall, by certainty and by rule; leniency; and bias by length."""
    theirs = reference_column(name)
    rows = rows.where(pl.col(theirs).is_not_null(), theirs)
    figure = partial(named, slice={"against": name})
    agrees, doubtful = pl.col("correct") == pl.col(theirs), pl.col("doubtful")
    yield figure(rows.share(agrees), "label_agreement")
    for variant, condition in {
        "sure": ~doubtful,
        "doubtful": doubtful,
        "sure_right": pl.col("correct") & ~doubtful,
    }.items():
        yield figure(
            rows.where(condition, variant).share(agrees), "label_agreement", variant=variant
        )
    for rule in rows.frame["rule"].unique().sort():
        decided = rows.where(pl.col("rule") == rule, rule)
        yield named(decided.share(agrees), "label_agreement", slice={"against": name, "rule": rule})
    yield figure(rows.measure(KAPPA, "correct", theirs).estimate, "kappa")
    yield figure(rows.measure(LENIENCY, "correct", theirs).estimate, "leniency")
    length = pl.col("answer").str.len_chars()
    yield figure(_leniency_gap(rows, length > length.median(), "correct", theirs), "length_bias")


def self_leniency(rows: Rows, references: Mapping[str, str | None]) -> Iterator[Measurement]:
    """How much kinder each model judge is to its own answers than to other models'.

    Kindness is measured against the first labels that no model wrote, or else against the rules.
    """
    neutral = [reference_column(name) for name, judge in references.items() if judge is None]
    baseline = neutral[0] if neutral else "correct"
    for name, judge in references.items():
        if judge is not None:
            theirs = reference_column(name)
            both = rows.where(pl.col(theirs).is_not_null() & pl.col(baseline).is_not_null(), theirs)
            gap = _leniency_gap(both, pl.col("model") == judge, theirs, baseline)
            yield named(gap, "self_leniency", slice={"against": name})


def _leniency_gap(rows: Rows, inside: pl.Expr, grader: str, reference: str) -> Estimate:
    left, right = (
        rows.where(side, name).measure(LENIENCY, grader, reference)
        for side, name in ((inside, "inside"), (~inside, "outside"))
    )
    if left.draws is None or right.draws is None:
        return Estimate(value=None, n=rows.frame.height, reason="no two groups to compare")
    return difference(left, right, rows.frame.height).estimate
