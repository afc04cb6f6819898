"""One subject's paired contrasts, in families that Holm's correction covers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from calibrant.analysis.ladder.arms import ANSWERED, GRADED, RIGHT, conditions, in_arm, measurement
from calibrant.results.ladder import (
    BY_CLAIM,
    CLAIM_HIGH,
    CLAIM_LOW,
    CORE,
    OFF,
    PLACEBO,
    SHUFFLED,
    SWAP,
    Comparison,
    Standing,
)
from calibrant.results.result import Measurement
from calibrant.stats import clustered
from calibrant.stats.clustered import Difference, Side
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import holm
from calibrant.stats.metrics import MIN_OF_EACH

ALPHA = 0.05
CONTROLS = (PLACEBO, OFF)
_LEAST_ITEMS = 10
_MEANS = {
    "mean_confidence": (ANSWERED, pl.col("confidence")),
    "brier": (ANSWERED, (pl.col("confidence") - RIGHT.cast(pl.Float64)) ** 2),
    "accuracy": (GRADED, RIGHT),
    "abstention": (GRADED, pl.col("abstained")),
}


@dataclass(frozen=True)
class Contrast:
    comparison: Comparison
    difference: Difference

    @property
    def value(self) -> float:
        return self.difference.estimate.value or 0.0

    @property
    def measurement(self) -> Measurement:
        c, estimate = self.comparison, self.difference.estimate
        plain = measurement(estimate, c.model, c.metric, c.arm, variant=c.variant, versus=c.versus)
        return replace(plain, p_holm=c.p_holm)


@dataclass(frozen=True)
class Families:
    primary: list[Contrast]
    """AUROC: core against placebo, and against off."""
    calibration: list[Contrast]
    """What else the true profile changed."""
    false_profile: list[Contrast]
    swap: list[Contrast]

    def of_core(self, metric: str, versus: str) -> Contrast | None:
        """None unless it could be tested."""
        tested = (e for e in (*self.primary, *self.calibration) if e.difference.p is not None)
        return {(e.comparison.metric, e.comparison.versus): e for e in tested}.get((metric, versus))

    def __iter__(self) -> Iterator[Contrast]:
        return iter([*self.primary, *self.calibration, *self.false_profile, *self.swap])


@dataclass(frozen=True)
class _Question:
    metric: str
    arm: str
    versus: str
    variant: str | None = None
    standing: Standing = "exploratory"


def primary_contrasts(rows: pl.DataFrame, standing: Standing) -> list[Contrast]:
    return _tested(rows, [_Question("auroc", CORE, arm, None, standing) for arm in CONTROLS])


def families(rows: pl.DataFrame, *, primary: Standing, shuffled: Standing) -> Families:
    false = [
        _Question(metric, SHUFFLED, OFF, None, shuffled)
        for metric in ("auroc", "brier", "mean_confidence", "abstention")
    ]
    false.insert(0, _Question("auroc", SHUFFLED, CORE, None, shuffled))
    if in_arm(rows, SHUFFLED)["claimed"].count():
        false.append(_Question("mean_confidence", SHUFFLED, CORE, BY_CLAIM, shuffled))
    false += [
        _Question(metric, CLAIM_HIGH, CLAIM_LOW, variant)
        for arm, variant in conditions(rows)
        if arm == CLAIM_HIGH
        for metric in ("mean_confidence", "brier", "abstention")
    ]
    calibration = [_Question(m, CORE, arm) for m in ("brier", "accuracy") for arm in CONTROLS]
    calibration += [_Question(metric, CORE, OFF) for metric in ("mean_confidence", "abstention")]
    return Families(
        primary_contrasts(rows, primary),
        _tested(rows, calibration),
        _tested(rows, false),
        _tested(rows, [_Question(metric, SWAP, CORE) for metric in ("auroc", "brier")]),
    )


def _tested(rows: pl.DataFrame, asked: Sequence[_Question]) -> list[Contrast]:
    """One family, of the arms that are there. A contrast that cannot be tested still counts."""
    arms = set(rows["arm"].unique())
    questions = [question for question in asked if {question.arm, question.versus} <= arms]
    found = [_difference(rows, question) for question in questions]
    by_item = [1.0 if each.p is None else each.p for each in found]
    two_way = [
        p if d.two_way_p is None else d.two_way_p for d, p in zip(found, by_item, strict=True)
    ]
    return [
        Contrast(
            Comparison(
                model=rows["model"][0],
                **vars(question),
                p=each.p,
                p_holm=None if each.p is None else float(once),
                p_two_way=None if each.two_way_p is None else float(twice),
                significant=bool(max(once, twice) < ALPHA),
            ),
            each,
        )
        for question, each, once, twice in zip(
            questions, found, holm(by_item), holm(two_way), strict=True
        )
    ]


def _difference(rows: pl.DataFrame, question: _Question) -> Difference:
    usable = rows.filter(ANSWERED if question.metric == "auroc" else _MEANS[question.metric][0])
    first, second = (
        in_arm(usable, arm, question.variant) for arm in (question.arm, question.versus)
    )
    if question.variant == BY_CLAIM:
        both = pl.concat([first, second]).drop_nulls("claimed")
        claimed = pl.col("claimed")
        first = both.filter(claimed > claimed.min().over("item"))
        second = both.filter(claimed == claimed.min().over("item"))
    first = first.filter(pl.col("item").is_in(second["item"].implode()))
    second = second.filter(pl.col("item").is_in(first["item"].implode()))
    units = items = first["item"].n_unique()
    reason = None
    if items < _LEAST_ITEMS:
        reason = f"too few items in both arms: has {items}, needs {_LEAST_ITEMS}"
    elif question.metric == "auroc":
        units, what = min(
            (side.filter(pl.col("correct") == right)["item"].n_unique(), what)
            for side in (first, second)
            for right, what in ((True, "answered rightly"), (False, "answered wrongly"))
        )
        if units < MIN_OF_EACH:
            reason = f"too few items {what}: has {units}, needs {MIN_OF_EACH}"
    if reason:
        return Difference(Estimate(value=None, n=items, reason=reason))
    sides = _side(first, question.metric), _side(second, question.metric)
    return clustered.difference(*sides, units)


def _side(rows: pl.DataFrame, metric: str) -> Side:
    if metric == "auroc":
        terms = clustered.auroc_terms(rows["confidence"].to_numpy(), rows["correct"].to_numpy())
    else:
        values = rows.select(_MEANS[metric][1].cast(pl.Float64)).to_series()
        terms = clustered.mean_terms(values.to_numpy())
    return Side(terms, rows["item"].to_numpy(), rows["batch"].to_numpy())
