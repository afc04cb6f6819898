"""The value that is most in doubt, and what the surrogate would have written in its place."""

import json
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from calibrant.surrogate.checks import Problem
from calibrant.surrogate.evidence import CallToken
from calibrant.surrogate.writing import Span, Value, Written

_LEAD_IN, _LONG_VALUE = 40, 200
_CLEAR_PREFERENCE = math.log(2)
_UNQUOTED = re.compile(r'(?!["\[{])[^,\]}]*(?=[,\]}])')


@dataclass(frozen=True)
class Suspect:
    path: str
    """As in `book.flights[0].date`, or `book#2.date` where there are several calls."""
    value: Any
    expected: str | None
    """The value that the surrogate would have written, if it clearly prefers another."""
    span: Span
    """What to highlight in the assessment's `text`: the value or, of a long one such as a program,
    the part around the token."""


@dataclass(frozen=True)
class Doubt:
    """The most surprising token of the suspect value."""

    text: str
    value: Value
    token: CallToken

    @classmethod
    def among(
        cls, written: Written, tokens: Sequence[CallToken], problems: Iterable[Problem]
    ) -> Self:
        """A value that breaks a rule comes before any other."""
        broken = {each.path for each in problems} - set(written.paths)
        faulty = [each for each in written.values if not broken.isdisjoint(_enclosing(each.path))]
        pairs = ((each, t) for each in faulty or written.values for t in tokens_of(each, tokens))
        return cls(written.text, *max(pairs, key=lambda pair: surprise(*pair)))

    @property
    def has_rival(self) -> bool:
        """An object in place of a plain value is none: a small model is copying the schema."""
        token, is_object = self.token, isinstance(self.value.value, dict)
        is_copying = not is_object and self._rewritten(token.likeliest).startswith("{")
        return token.likeliest_logprob - token.logprob > _CLEAR_PREFERENCE and not is_copying

    def is_answered_by(self, instead: str) -> bool:
        """Whether the surrogate's own text, from the token on, ends the value."""
        return _first_value(self._rewritten(instead)) is not None

    def suspect(self, instead: str) -> Suspect:
        start, end = self.value.span
        if end - start > _LONG_VALUE:
            start = max(start, self.token.start - _LEAD_IN)
            end = min(end, self.token.end + _LEAD_IN)
        expected = self._expected(instead or self.token.likeliest) if self.has_rival else None
        return Suspect(self.value.path, self.value.value, expected, (start, end))

    def _expected(self, instead: str) -> str | None:
        (start, end), rewritten = self.value.span, self._rewritten(instead)
        skipped = max(self.token.start - start - _LEAD_IN, 0)
        if (value := _first_value(rewritten)) is None:
            # Punctuation alone, such as `{"…`, names no other value.
            is_telling = any(map(str.isalnum, instead))
            return "…" * bool(skipped) + f"{rewritten[skipped:]}…" if is_telling else None
        shown = "…" * bool(skipped) + value[skipped:]
        if value != self.text[start:end]:
            return shown or None
        match self.text[end], rewritten[len(value) :].lstrip()[:1]:
            case "]" | "}", ",":
                return f"{shown} and more after it"
            case ",", "]" | "}":
                return f"{shown} and nothing after it"
        return None

    def _rewritten(self, instead: str) -> str:
        return (self.text[self.value.span[0] : self.token.start] + instead).lstrip()


def tokens_of(value: Value, tokens: Sequence[CallToken]) -> Sequence[CallToken]:
    """Those that spell any of it."""
    start, end = value.span
    first = bisect_right(tokens, start, key=lambda token: token.end)
    return tokens[first : bisect_left(tokens, end, key=lambda token: token.start)]


def surprise(value: Value, token: CallToken) -> float:
    """A token that only closes the value counts half. It also says that no argument follows, and
    leaving out an optional one is often harmless."""
    end = value.span[1] - isinstance(value.value, str)
    return -token.logprob / (2 if token.start >= end else 1)


def _first_value(text: str) -> str | None:
    """None if it is unfinished, as a number is until something follows it."""
    if unquoted := _UNQUOTED.match(text):
        return unquoted[0].rstrip()
    try:
        end = json.JSONDecoder(strict=False).raw_decode(text)[1]
    except ValueError:
        return None
    return text[:end] if text[0] in '"[{' else None


def _enclosing(path: str) -> list[str]:
    """The path, and those of the lists and objects that it lies in."""
    return [path, *(path[:at] for at, mark in enumerate(path) if mark in ".[")]
