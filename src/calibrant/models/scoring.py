"""How likely a model finds given tokens: what local and served scorers take, and return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Continuation:
    context: Sequence[int]
    tokens: Sequence[int]

    def __post_init__(self) -> None:
        if not self.context or not self.tokens:
            raise ValueError("A continuation needs a token to score and a token before it.")

    @property
    def whole(self) -> list[int]:
        return [*self.context, *self.tokens]


class TokenScore(NamedTuple):
    """From the whole distribution, before any temperature."""

    logprob: float
    likeliest: int
    """The token that the model would have put there."""
    likeliest_logprob: float


Scores = list[list[TokenScore]]
"""For each continuation, a score for each of its tokens."""


def shared_length(sequences: Sequence[list[int]]) -> int:
    """How many tokens they all begin with."""
    first, last = min(sequences), max(sequences)
    return next((at for at, token in enumerate(first) if token != last[at]), len(first))
