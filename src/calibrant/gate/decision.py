"""What the gate says of one assistant turn's calls."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from calibrant.surrogate.feedback import note, with_note

ModeName = Literal["policy", "budget", "shadow"]
Review = Literal["approved", "rejected"]


class ReviewOutcome(StrEnum):
    """True only if approved, so that `if gate.wait(...)` never runs a rejected call."""

    APPROVED = "approved"
    REJECTED = "rejected"

    def __bool__(self) -> bool:
        return self is ReviewOutcome.APPROVED


@dataclass(frozen=True, kw_only=True)
class GateDecision:
    """It covers all the calls of the turn, and is true only if they are accepted."""

    id: str | None
    """Its name in the review database. None if it could not be recorded."""
    decision: Literal["accept", "escalate"]
    reason: str
    score: float | None
    """From 0 to 1, higher being more trustworthy. None if the calls could not be scored."""
    probability: float | None
    """The policy's estimate of the chance that the calls are right, outside its guarantee."""
    suspect_argument: str | None
    """The least trusted value's path, such as `book.flights[0].date`."""
    suspect_value: str | None
    """That value as JSON text or, of a long one, the doubted part."""
    surrogate_expected: str | None = None
    """The value that the surrogate would have written there, if it clearly prefers another."""
    problems: tuple[str, ...]
    """What is wrong or odd whatever the score, such as a value that its schema forbids."""
    mode: ModeName
    guarantee: str
    """In words: what the policy certifies, or that there is no guarantee."""

    @property
    def accepted(self) -> bool:
        return self.decision == "accept"

    def __bool__(self) -> bool:
        return self.accepted

    def with_feedback(self, result: Any) -> Any:
        """A tool's result, as text or content blocks, with the score after it for the model."""
        if not isinstance(result, str | list):
            raise TypeError("Give the tool's result as the model gets it: text or content blocks.")
        return result if self.score is None else with_note(result, note(self.score))
