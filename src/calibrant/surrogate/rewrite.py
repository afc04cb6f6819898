"""The suspect value as the surrogate would have written it, by greedy decoding.

A scorer only reads, but it names the likeliest token at each place. So each round has it read a
guess, and keeps what it agrees with and the one token of its own that follows.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from calibrant.models.scoring import Continuation, Scores
from calibrant.surrogate import checks
from calibrant.surrogate.evidence import Evidence, Inquiry
from calibrant.surrogate.step import Step
from calibrant.surrogate.suspect import Doubt
from calibrant.surrogate.writing import Written

if TYPE_CHECKING:
    from calibrant.surrogate.reader import Reader

_MOST_ROUNDS, _GUESSED, _MATCHED = 6, 12, 3


class Rewrite:
    """While there are `continuations`, give their scores to `extend`. Then read `evidence`."""

    def __init__(self, step: Step, reader: "Reader", inquiry: Inquiry, scores: Scores) -> None:
        self.evidence: Evidence = inquiry.evidence(scores)
        self.continuations: list[Continuation] = []
        self._text, self._window, self._rounds = reader.text, reader.window, 0
        written, tokens = Written(step.calls, step.schemas), self.evidence.tokens
        problems = [*checks.schema_problems(step, written), *checks.slips(step, written)]
        self._doubt = doubt = Doubt.among(written, tokens, problems)
        if doubt.has_rival:
            call, at = inquiry.continuations[0], tokens.index(doubt.token)
            self._context = list(call.context)
            self._tokens = [*call.context, *call.tokens[:at], scores[0][at].likeliest]
            # The token may be a later byte of a character.
            self._start = len(call.context) + sum(t.end <= doubt.token.start for t in tokens)
            self._go_on()

    def extend(self, scores: Scores) -> None:
        for guessed, score in zip(self.continuations[0].tokens, scores[0], strict=True):
            self._tokens.append(score.likeliest)
            if score.likeliest != guessed:
                break
        self._rounds += 1
        self._go_on()

    def _go_on(self) -> None:
        instead = self._text.spell(*self._tokens[self._start :])
        self.evidence = replace(self.evidence, instead=instead)
        has_room = self._rounds < _MOST_ROUNDS and len(self._tokens) + _GUESSED < self._window
        goes_on = has_room and not self._doubt.is_answered_by(instead)
        self.continuations = [Continuation(self._tokens.copy(), self._guess())] if goes_on else []

    def _guess(self) -> list[int]:
        """Most values are copied, so: what followed the latest tokens in the conversation."""
        for length in range(_MATCHED, 0, -1):
            latest = self._tokens[-length:]
            for end in range(len(self._context) - 1, length, -1):
                if self._context[end - length : end] == latest:
                    return self._context[end : end + _GUESSED]
        return self._tokens[-1:]
