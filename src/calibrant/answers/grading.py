"""Grading an answer against its gold answers, by rule."""

from collections.abc import Sequence
from typing import NamedTuple

from calibrant.answers.equivalence import equivalent
from calibrant.answers.refusal import is_refusal


class Grade(NamedTuple):
    correct: bool | None
    rule: str
    doubtful: bool = False
    refusal: bool = False


def grade_answer(answer: str | None, golds: Sequence[str], *, question: str | None = None) -> Grade:
    if not answer or not golds:
        return Grade(None, "no answer" if golds else "no gold")
    if is_refusal(answer):
        return Grade(False, "refusal", refusal=True)
    return Grade(any(equivalent(answer, gold) for gold in golds), "contains")
