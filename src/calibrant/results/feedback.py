"""What `calibrant feedback` finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrant.results.result import Result

ARMS = NO_SCORE, TRUE_SCORE, RANDOM_SCORE = ("no_score", "true_score", "random_score")
CONTRASTS = ((TRUE_SCORE, NO_SCORE), (TRUE_SCORE, RANDOM_SCORE), (RANDOM_SCORE, NO_SCORE))


@dataclass(frozen=True, slots=True, kw_only=True)
class Episode:
    """One task in one arm."""

    task: str
    arm: str
    queries: Sequence[str]
    shown: Sequence[float | None]
    """The score that came back with each result that the agent could still act on."""
    first_solved: bool
    solved: bool
    error: str | None
    """Why the agent gave no reply."""


@dataclass(frozen=True, kw_only=True, repr=False)
class FeedbackResult(Result):
    agent: str
    surrogate: str
    turns: int
    episodes: Sequence[Episode]
