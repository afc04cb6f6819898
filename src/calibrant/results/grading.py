"""What `calibrant grade` finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from calibrant.results.result import Result

FLIP_RATE = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class RuleCount:
    """The rows that one rule decided."""

    rule: str
    right: int
    wrong: int
    doubtful: int


@dataclass(frozen=True, kw_only=True, repr=False)
class GradingResult(Result):
    models: Sequence[str]
    signals: Sequence[str]
    rules: Sequence[RuleCount]
    references: Mapping[str, str | None]
    """Each column of labels that the grades were compared with, and the model that wrote it."""
