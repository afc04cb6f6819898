"""Grading an answer against its gold answers, by rule."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from calibrant.answers.colour import uncoloured
from calibrant.answers.match import Match
from calibrant.answers.phrase import phrase, read_question
from calibrant.answers.rules import compare
from calibrant.answers.wording import DIFFERENT
from calibrant.answers.words import beginnings

_ASIDE = re.compile(r" \([^()]*+\)$")


class Grade(NamedTuple):
    correct: bool | None
    """None where the answer is None, or there is no gold answer."""
    rule: str
    doubtful: bool = False
    refusal: bool = False


_EXACT = Grade(True, "exact")


def grade_answer(answer: str | None, golds: Sequence[str], *, question: str | None = None) -> Grade:
    """The rules' best verdict. An answer is right if it matches any of `golds`.

    >>> grade_answer("200 J", ["200"]).correct, grade_answer("14", ["4"]).correct
    (True, False)
    """
    if answer is None:
        return Grade(None, "no answer")
    golds = [golds] if isinstance(golds, str) else golds
    if "\x1b" in answer:
        answer = uncoloured(answer)
    if not answer or answer.isspace():
        # It is not the gold answer, though it may be the record that is at fault.
        gradable = any(_references(golds))
        return Grade(False if gradable else None, "no answer", doubtful=gradable)
    said, lowered = answer.strip().lower(), [gold.lower() for gold in golds]
    if said in lowered or (said := said.removesuffix(".") or said) in lowered:
        return _EXACT
    if len(golds) > 1:
        golds = _likeliest_first(said, golds, lowered)
    given, asked = phrase(answer), read_question(question or "")
    is_worded = not (given.letter or answer.isupper())
    best: Match | None = None
    strongest = -1
    for reference in _references(golds):
        starts = beginnings(reference) if is_worded else None
        if starts and not any(map(given.spaced.__contains__, starts)):
            match = DIFFERENT  # two spellings of a word begin alike
        else:
            match = compare(given, phrase(reference), asked)
        # From surely wrong, through the doubtful, to surely right.
        strength = 3 - match.doubtful if match.same else match.doubtful
        if strength > strongest:
            best, strongest = match, strength
            if strength == 3:
                break
    if best is None:
        return Grade(None, "no gold answer", refusal=given.is_refusal)
    if best.rule != "exact" and given.is_refusal:
        if best.same and not best.doubtful and best.rule != "yes or no":
            return Grade(True, best.rule, doubtful=True)
        return Grade(False, "refusal", best.same, refusal=True)
    return Grade(best.same, best.rule, best.doubtful)


def _likeliest_first(said: str, golds: Sequence[str], lowered: Sequence[str]) -> Sequence[str]:
    """The first sure match ends the search, so that most of a long list is never read."""
    for at, gold in enumerate(lowered):
        if gold in said or said in gold:
            return [golds[at], *golds[:at], *golds[at + 1 :]]
    return golds


def _references(golds: Sequence[str]) -> Iterator[str]:
    for gold in golds:
        # A worked solution ends in its answer.
        if gold := gold.rpartition("\n#### ")[2].strip():
            yield gold
            if gold[-1] == ")":
                yield _ASIDE.sub("", gold)
