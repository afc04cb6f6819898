"""What `calibrant score` finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrant.results.result import Result

SCORE = "score"
READOUTS = (
    "argument_logprob",
    "worst_argument_logprob",
    "call_logprob",
    "request_pmi",
    "verdict_logodds",
    "tool_logprob",
    "completeness",
    "schema_valid",
)
"""The fields that `score` writes beside the score. Higher is meant to be more trustworthy."""
LENGTH = "call_length"
RANKED_LAST = "missing_ranked_last"
"""The variant of the score's AUROC that keeps the rows with no score."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DoubtedCall:
    """One of the least trusted calls."""

    name: str
    score: float
    correct: bool | None
    request: str
    before: str
    suspect: str
    after: str
    """The calls as text, in three parts."""
    why: str


@dataclass(frozen=True, kw_only=True, repr=False)
class ScoringResult(Result):
    surrogate: str
    revision: str
    template_hash: str
    scored: int
    signals: Sequence[str]
    baselines: Sequence[str]
    """Those of `signals` that need no surrogate."""
    slicings: Sequence[str]
    least_trusted: Sequence[DoubtedCall]
