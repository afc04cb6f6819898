"""Writing one reply, freely or into a form.

Each writer is a generator that yields the sequences whose next-token log-probabilities it needs,
so that many replies share each pass through the model.
"""

import heapq
import math
import re
from collections.abc import Generator, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from calibrant.models.local.form import Form, Gap
from calibrant.models.local.passes import Logprobs
from calibrant.models.local.vocabulary import Mask, Vocabulary
from calibrant.models.protocol import Stop
from calibrant.models.scoring import shared_length

Result = TypeVar("Result")
Steps = Generator[list[list[int]], Logprobs, Result]

_PLAIN = r'[^"\\\x00-\x1f]'
_BRANCHES_PER_PASS = 3


class Rules:
    """What a form allows, worked out once for a vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.matching = cache(vocabulary.matching)
        self.encode = cache(vocabulary.encode)
        self.in_string = cache(self._in_string)
        self.routes = cache(self._routes)

    def _in_string(self, after: str) -> Mask:
        """Plain text, text that runs on into `after`, and every way of stopping."""
        openings = "|".join(re.escape(after[:end]) for end in range(1, len(after) + 1))
        allowed = self.vocabulary.matching(rf'{_PLAIN}+(?:{openings})?| ?["\n].*')
        allowed[list(self.vocabulary.ends)] = True
        return allowed

    def _routes(self, before: str, choices: tuple[str, ...]) -> tuple[list[int], list[list[int]]]:
        """The tokens that all choices begin with, and the rest of each, as it is usually split."""
        routes = [self.vocabulary.encode(before + choice) for choice in choices]
        shared = shared_length(routes)
        return routes[0][:shared], [route[shared:] for route in routes]


class _Branch(NamedTuple):
    cost: float
    """The negative of the best score that a choice down this branch could have."""
    is_open: bool
    tokens: list[int]
    logprobs: list[float]
    choices: list[int]


class Reply:
    def __init__(
        self,
        prompt: list[int],
        rules: Rules,
        *,
        max_tokens: int,
        temperature: float,
        rng: np.random.Generator,
    ) -> None:
        self.prompt = prompt
        self.tokens: list[int] = []
        self.logprobs: list[float | None] = []
        """None for a token that the form forced."""
        self.stop: Stop = "end"
        self._rules = rules
        self._vocabulary = rules.vocabulary
        self._max_tokens = max_tokens
        self._temperature = temperature
        self._rng = rng

    def write_freely(self, first: Logprobs | None = None) -> Steps[None]:
        while len(self.tokens) < self._max_tokens:
            row = (yield from self._next()) if first is None or self.tokens else first
            token = self._draw(row)
            if token in self._vocabulary.ends:
                return
            self._add([token], [float(row[token])])
        self.stop = "length"

    def fill(self, form: Form) -> Steps[None]:
        written = 0  # characters of the next fixed text that a string's last token ran into
        for at, gap in enumerate(form.gaps):
            before, later = gap.before[written:], form.gaps[at + 1 :]
            if gap.choices:
                yield from self._choose(before, gap.choices)
                written = 0
            else:
                self._add(self._rules.encode(before))
                after = later[0].before if later else form.closing
                room = self._max_tokens - self._least_tokens(later, form.closing)
                written = yield from self._write_string(after, gap.max_length or math.inf, room)
        self._add(self._rules.encode(form.closing[written:]))

    def _write_string(self, after: str, characters: float, room: int) -> Steps[int]:
        allowed = self._rules.in_string(after)
        opening = self._rules.matching(rf"(?=\s*[^\s\"]){_PLAIN}+")
        start = len(self.tokens)
        while (first := len(self.tokens) == start) or len(self.tokens) < room:
            row = yield from self._next()
            token = self._draw(np.where(opening if first else allowed, row, -np.inf))
            text = self._vocabulary.texts[token]
            inside, quote, rest = text.partition('"')
            characters -= len(inside)
            if not text or "\n" in inside or characters < 0 or not after.startswith(quote + rest):
                return 0  # it stopped in a way that the form spells otherwise, or is full
            self._add([token], [float(row[token])])
            if quote:
                return len(quote + rest)
        self.stop = "length"
        return 0

    def _choose(self, before: str, choices: tuple[str, ...]) -> Steps[None]:
        """Draw from the model's own distribution over whole choices, by best-first search.

        A choice's probability is that of its tokens and then of any token that ends it. Masking
        token by token would instead read "0.9" as 0, and turn 10 into 100 when the model ends
        it with a line break and not a brace.
        """
        shared, routes = self._rules.routes(before, choices)
        self._add(shared)
        context = self.prompt + self.tokens
        ending = self._rules.matching(r"(?![\w.]).*")
        noise = (self._temperature * self._rng.gumbel(size=len(choices))).tolist()
        frontier = [_Branch(-math.inf, len(choices) > 1, [], [], list(range(len(choices))))]
        while frontier[0].is_open:
            branches: list[_Branch] = []
            while frontier and frontier[0].is_open and len(branches) < _BRANCHES_PER_PASS:
                branches.append(heapq.heappop(frontier))
            rows = yield [context + branch.tokens for branch in branches]
            for (_, _, tokens, logprobs, members), row in zip(branches, rows, strict=True):
                onward: dict[int, list[int]] = {}
                for choice in members:
                    if len(route := routes[choice]) > len(tokens):
                        onward.setdefault(route[len(tokens)], []).append(choice)
                    else:
                        ends = math.log(max(float(np.exp(row).sum(where=ending)), 1e-45))
                        cost = -(sum(logprobs) + ends + noise[choice])
                        heapq.heappush(frontier, _Branch(cost, False, tokens, logprobs, [choice]))
                for token, group in onward.items():
                    path = [*logprobs, float(row[token])]
                    cost = -(sum(path) + max(noise[choice] for choice in group))
                    heapq.heappush(frontier, _Branch(cost, True, [*tokens, token], path, group))
        self._add(frontier[0].tokens, frontier[0].logprobs)

    def _least_tokens(self, gaps: Sequence[Gap], closing: str) -> int:
        texts = [gap.before + max(gap.choices, key=len, default="a") for gap in gaps]
        return sum(len(self._rules.encode(text)) for text in [*texts, closing])

    def _next(self) -> Steps[Logprobs]:
        rows = yield [self.prompt + self.tokens]
        row: Logprobs = rows[0]
        return row

    def _draw(self, row: Logprobs) -> int:
        """By Gumbel noise, with which rounding in the logits rarely changes the draw."""
        if self._temperature:
            return int((row + self._temperature * self._rng.gumbel(size=len(row))).argmax())
        return int(row.argmax())

    def _add(self, tokens: Sequence[int], logprobs: Sequence[float] | None = None) -> None:
        self.tokens.extend(tokens)
        self.logprobs.extend(logprobs or [None] * len(tokens))
