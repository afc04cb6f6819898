"""The scale of a model's stated confidences: one for all its replies, never one for each."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from calibrant.results.result import Finding
from calibrant.results.wording import counted
from calibrant.runs.trials.design import Design

BARE = "confidence as written"
"""A row's number where its reply names no scale. It is left out of the finished table."""

_bare, _share = pl.col(BARE), pl.col("confidence")
_IS_FRACTION = (_bare > 0) & (_bare == _share)  # written like 0.9 or 1.0
_IS_LARGE = _bare > 1
_LARGEST_RATING = 10


@dataclass(frozen=True)
class _Usage:
    """How one model wrote its numbers."""

    model: str
    fractions: int
    large: int
    top: float

    @property
    def is_on_unit(self) -> bool:
        return self.fractions > self.large

    @property
    def may_be_ratings(self) -> bool:
        return not self.is_on_unit and 0 < self.top <= _LARGEST_RATING


def on_one_scale(rows: pl.LazyFrame, design: Design) -> tuple[pl.LazyFrame, list[Finding]]:
    """The rows with each bare number read on its model's scale, and missing if it is off it."""
    counts = (_IS_FRACTION.sum().alias("fractions"), _IS_LARGE.sum().alias("large"))
    found = rows.drop_nulls(BARE).group_by("model").agg(*counts, top=_bare.max()).sort("model")
    usages = [_Usage(*row) for row in found.collect(engine="streaming").iter_rows()]
    prompt = design.prompts.system + (
        design.prompts.one_call if design.confidence == "one-call" else design.prompts.confidence
    )
    asks_percent = any(word in prompt.lower() for word in ("100", "percent", "%"))
    model = pl.col("model")
    unclear = [each.model for each in usages if each.may_be_ratings and not asks_percent]
    confidence = (
        pl.when(_bare.is_null())
        .then(_share)
        .when(model.is_in(unclear))
        .then(None)
        .when(model.is_in([each.model for each in usages if each.is_on_unit]))
        .then(pl.when(~_IS_LARGE).then(_bare))
        .when(~_IS_FRACTION)
        .then(_share)
    )
    findings = [
        Finding(model=each.model, code="doubtful_scale", text=text)
        for each in usages
        for text in _doubts(each, asks_percent=asks_percent)
    ]
    return rows.with_columns(confidence=confidence).drop(BARE), findings


def _doubts(usage: _Usage, *, asks_percent: bool) -> Iterator[str]:
    if usage.may_be_ratings:
        yield f"No stated confidence is above {usage.top:g}. " + (
            "They are read out of 100, as the prompt asks, so 1 is 1%. The model may have meant"
            " another scale: look at its replies."
            if asks_percent
            else "Neither the prompt nor the replies say that they are percentages, so they count"
            " as missing. Ask for 0-100, or for the scale to be written out, as in 8/10."
        )
    if strays := min(usage.fractions, usage.large):
        yield (
            f"Its confidences are on {'0-1' if usage.is_on_unit else '0-100'}. That of"
            f" {counted(strays, 'answer')} seems to be on another scale, and counts as missing."
        )
