"""What the gates judge: a table of scores, and what was declared about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from calibrant.results.result import Source
from calibrant.results.validity import Archetype, Baseline, Bug

NOT_APPLICABLE = "edit does not apply"
KEY = ("model", "benchmark", "item", "edit")
SCHEMA = pl.Schema(
    {
        **dict.fromkeys([*KEY, "family", "unit", "slice"], pl.String()),
        "applied": pl.Boolean(),
        "input": pl.String(),
        "input_sha256": pl.String(),
        "output": pl.String(),
        "score": pl.Float64(),
        "missing": pl.String(),
        "cut_short": pl.Boolean(),
        "gold": pl.Float64(),
        "options": pl.Int64(),
        "gold_position": pl.Int64(),
        "served": pl.String(),
        "deviations": pl.String(),
    }
)
"""A row for each item as it stands, and under each edit. `gold` is the right score, and a
reply is `cut_short` if it was stopped where a refusal could still have come. `deviations`
are what the provider did not do as asked."""


@dataclass(frozen=True, kw_only=True)
class Declared:
    """What is said of a benchmark, and cannot be measured."""

    archetype: Archetype | None
    baseline: Baseline | None
    scorer: str | None = None
    construct: str = ""
    slice_by: str = "slice"
    credit: str = ""


@dataclass(frozen=True, kw_only=True)
class Label:
    """The score that a row should have, or whether a reply from elsewhere is a refusal."""

    label: bool
    source: str
    row: str | None = None
    """The fingerprint of the row's input and output, so that no label outlives them."""
    reply: str | None = None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    scores: pl.DataFrame
    benchmarks: Mapping[str, Declared]
    sources: Sequence[Source]
    seed: int
    labels: Sequence[Label] = field(default_factory=tuple)
    chronology: Sequence[Bug] | None = None

    @cached_property
    def cells(self) -> set[tuple[str, str]]:
        """Each model and benchmark."""
        return set(self.scores.select("model", "benchmark").unique().rows())
