"""Grading an answer against its gold answers, by rule."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from calibrant.answers.colour import uncoloured
from calibrant.answers.phrase import Phrase, phrase
from calibrant.answers.rules import compare
from calibrant.answers.screening import read_question, worth_reading
from calibrant.answers.wording import DIFFERENT
from calibrant.answers.words import without_aside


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
    whole = answer.strip().lower()
    said, likeliest = whole.removesuffix(".") or whole, None
    for gold in golds:
        lowered = gold.lower()
        if lowered in (said, whole):
            return _EXACT
        if likeliest is None and (lowered in said or said in lowered):
            likeliest = gold
    given, asked = phrase(answer), read_question(question or "")
    best, strongest = DIFFERENT, -1
    for reference in _references(_shortlist(given, golds, likeliest)):
        match = compare(given, phrase(reference), asked)
        # From surely wrong, through the doubtful, to surely right.
        strength = 3 - match.doubtful if match.same else match.doubtful
        if strength > strongest:
            best, strongest = match, strength
            if strength == 3:
                break
    if strongest < 0 and not any(_references(golds)):
        return Grade(None, "no gold answer", refusal=given.is_refusal)
    if best.rule != "exact" and given.is_refusal:
        if best.same and not best.doubtful and best.rule != "yes or no":
            return Grade(True, best.rule, doubtful=True)
        return Grade(False, "refusal", best.same, refusal=True)
    return Grade(best.same, best.rule, best.doubtful)


def _shortlist(answer: Phrase, golds: Sequence[str], likeliest: str | None) -> Iterator[str]:
    """The first sure match ends the search, so that most of a long list is never read."""
    if likeliest is not None:
        yield likeliest
        golds = [gold for gold in golds if gold is not likeliest]
    if golds:
        yield from worth_reading(answer, golds)


def _references(golds: Iterable[str]) -> Iterator[str]:
    for gold in golds:
        # A worked solution ends in its answer.
        if gold := gold.rpartition("\n#### ")[2].strip():
            yield gold
            if gold[-1] == ")":
                yield without_aside(gold)
