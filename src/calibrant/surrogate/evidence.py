"""All that one step asks of the surrogate, as continuations of shared contexts, and its answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from calibrant.models.protocol import Json, RequestFailed
from calibrant.models.scoring import Continuation, Scores, shared_length
from calibrant.surrogate.prompt import tagged
from calibrant.surrogate.step import Step
from calibrant.surrogate.writing import BETWEEN, CLOSING, OPENING, Written, as_json

if TYPE_CHECKING:
    from calibrant.surrogate.reader import Reader

_YES, _NO = ("Yes", "yes", " Yes", " yes"), ("No", "no", " No", " no")


class CallToken(NamedTuple):
    start: int
    end: int
    """Its characters in the written calls."""
    logprob: float
    without_request: float
    likeliest: str
    likeliest_logprob: float


@dataclass(frozen=True)
class Evidence:
    """Log-probabilities, as the journal keeps them."""

    tokens: Sequence[CallToken]
    verdict: float
    """Yes against no."""
    choices: Sequence[float]
    """Each call's tool, among all that were offered."""
    endings: Sequence[float]
    """After each call, going on or stopping as the agent did, between the two."""
    messages_cut: int
    input_tokens: int
    output_tokens: int = 0
    instead: str = ""
    """What the surrogate would have written from the suspect's most surprising token on."""

    def to_json(self) -> Json:
        return vars(self)

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        return cls(**{**stored, "tokens": [CallToken(*token) for token in stored["tokens"]]})


class Inquiry:
    """Give `continuations` to a scorer, and its scores to `evidence`."""

    def __init__(self, step: Step, reader: "Reader") -> None:
        self._text, prompter = reader.text, reader.prompter
        written = Written(step.calls, step.schemas)
        messages, question = prompter.fit(step, written.text, reader.window)
        self._cut, self._size = len(step.messages) - len(messages), len(question)
        self._context = prompter.context(step, messages)

        tokens, spans = self._through(written.text, len(written.text) - len(CLOSING) + 1)
        forced = sum(end <= len(OPENING) for _, end in spans)
        self._spans = spans[forced:]
        self.continuations = [
            Continuation(context + tokens[:forced], tokens[forced:])
            for context in (self._context, prompter.without_request(step, messages))
        ]
        self._yes, self._no = (self._spellings(question, words) for words in (_YES, _NO))
        self._choices = [
            self._fork(
                written.text[:start],
                [(as_json(name), ", ") for name in dict.fromkeys([call.name, *step.schemas])],
            )
            for call, (start, _) in zip(step.calls, written.names, strict=True)
        ]
        stop, go_on = (CLOSING[0], CLOSING[1:]), (BETWEEN + "{", '"name"')
        self._endings = [
            self._fork(written.text[:end], [go_on, stop] if more else [stop, go_on])
            for end in written.ends
            for more in [end != written.ends[-1]]
        ]

    def evidence(self, scores: Scores) -> Evidence:
        totals = np.array([sum(token.logprob for token in tokens) for tokens in scores])
        if not all(map(math.isfinite, totals)):
            raise RequestFailed("The surrogate gave a log-probability that is not a number.")

        def either(places: range) -> float:
            return float(np.logaddexp.reduce(totals[places]))

        def share(fork: range) -> float:
            return float(totals[fork[0]]) - either(fork) if fork else 0.0

        spelled = {token: self._text.spell(token) for token in {s.likeliest for s in scores[0]}}
        return Evidence(
            tokens=[
                CallToken(*span, s.logprob, bare.logprob, spelled[s.likeliest], s.likeliest_logprob)
                for span, s, bare in zip(self._spans, scores[0], scores[1], strict=True)
            ],
            verdict=either(self._yes) - either(self._no),
            choices=[share(fork) for fork in self._choices],
            endings=[share(fork) for fork in self._endings],
            messages_cut=self._cut,
            input_tokens=self._size,
        )

    def _through(self, text: str, end: int) -> tuple[list[int], list[tuple[int, int]]]:
        """The tokens that begin before `end`. What follows may decide how the last one is spelt."""
        tokens, spans = self._text.locate(tagged(text, self._text.chat.vouch))
        count = sum(start < end for start, _ in spans)
        return tokens[:count], spans[:count]

    def _spellings(self, question: list[int], words: Sequence[str]) -> range:
        spelt = dict.fromkeys(tuple(self._text.locate(word)[0]) for word in words)
        return self._ask([Continuation(question, tokens) for tokens in spelt])

    def _fork(self, before: str, options: Sequence[tuple[str, str]]) -> range:
        """Each option, with what would follow it, from the token at which they part."""
        if len(options) == 1:
            return range(0)
        paths = [self._through(before + a + b, len(before + a))[0] for a, b in options]
        shared = min(shared_length(paths), min(map(len, paths)) - 1)
        context = self._context + paths[0][:shared]
        return self._ask([Continuation(context, path[shared:]) for path in paths])

    def _ask(self, continuations: list[Continuation]) -> range:
        self.continuations += continuations
        return range(len(self.continuations) - len(continuations), len(self.continuations))
