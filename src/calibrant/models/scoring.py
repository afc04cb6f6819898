"""The second protocol: how likely a model finds tokens that are given to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable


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


@runtime_checkable
class TokenScorer(Protocol):
    def score(self, continuations: Sequence[Continuation]) -> Scores:
        """Put first the one whose context is likeliest to come again: it may be cached."""


@runtime_checkable
class RemoteTokenScorer(Protocol):
    async def fetch(self, continuations: Sequence[Continuation]) -> Scores:
        """Never retries: it raises the faults of `models.protocol`."""

    async def disconnect(self) -> None: ...


def shared_length(sequences: Sequence[list[int]]) -> int:
    """How many tokens they all begin with."""
    first, last = min(sequences), max(sequences)
    return next((at for at, token in enumerate(first) if token != last[at]), len(first))
