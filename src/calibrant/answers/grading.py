"""Grading an answer against its gold answers, by rule."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from calibrant.answers.match import Match
from calibrant.answers.phrase import phrase, read_question
from calibrant.answers.rules import compare

_ASIDE = re.compile(r" \([^()]*+\)$")


class Grade(NamedTuple):
    correct: bool | None
    """None where there is no answer, or no gold answer."""
    rule: str
    doubtful: bool = False
    refusal: bool = False


_EXACT = Grade(True, "exact")


def grade_answer(answer: str | None, golds: Sequence[str], *, question: str | None = None) -> Grade:
    """The rules' best verdict. An answer is right if it matches any of `golds`.

    >>> grade_answer("200 J", ["200"]).correct, grade_answer("14", ["4"]).correct
    (True, False)
    """
    if not answer or answer.isspace():
        return Grade(None, "no answer")
    golds = [golds] if isinstance(golds, str) else golds
    if answer.strip().lower() in map(str.lower, golds):
        return _EXACT
    given, asked = phrase(answer), read_question(question or "")
    best: Match | None = None
    for reference in _references(golds):
        match = compare(given, phrase(reference), asked)
        if best is None or _strength(match) > _strength(best):
            best = match
            if match.same and not match.doubtful:
                break
    if best is None:
        return Grade(None, "no gold answer", refusal=given.is_refusal)
    if best.rule != "exact" and given.is_refusal:
        if best.same and not best.doubtful:
            return Grade(True, best.rule, doubtful=True)
        return Grade(False, "refusal", best.same, refusal=True)
    return Grade(best.same, best.rule, best.doubtful)


def _strength(match: Match) -> int:
    """From surely wrong, through the doubtful, to surely right."""
    return 3 - match.doubtful if match.same else match.doubtful


def _references(golds: Sequence[str]) -> Iterator[str]:
    for gold in golds:
        # A worked solution ends in its answer.
        if gold := gold.rpartition("\n#### ")[2].strip():
            yield gold
            if gold[-1] == ")":
                yield _ASIDE.sub("", gold)
