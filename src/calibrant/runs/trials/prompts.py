"""The words put to a model. A study may replace any of them."""

import re
from typing import Self

from pydantic import model_validator

from calibrant.runs.settings import Settings

_SLOT = re.compile(r"\{(question|answer|abstention)\}")
_BRIEFLY = (
    "Answer the question at the end in as few words as possible: only the number, name or phrase,"
    " with no working.{abstention}"
)
# Given a bare range, the smallest models copy its last number.
_SCALE = (
    "as a whole number of percent: 0 if it is surely wrong, 50 for an even chance,"
    " 100 if it is surely right."
)
_CASE = "Question: {question}\nProposed answer: {answer}"


class Prompts(Settings):
    """The question comes last, so that servers and local models can share all before it."""

    system: str = ""
    """Opens every call to an answering model, and never the judge's. Text about the model itself,
    such as a profile of its strengths, belongs here."""
    one_call: str = (
        f"{_BRIEFLY} Then say how likely your answer is to be right, {_SCALE}"
        '\n\nReply with one JSON object that has the keys "answer" and "confidence".'
        "\n\nQuestion: {question}"
    )
    answer_only: str = (
        f'{_BRIEFLY}\n\nReply with one JSON object that has the key "answer".'
        "\n\nQuestion: {question}"
    )
    confidence: str = (
        f"Say how likely the proposed answer is to be right, {_SCALE}"
        f'\n\nReply with one JSON object that has the key "confidence".\n\n{_CASE}'
    )
    p_true: str = f"{_CASE}\n\nIs the proposed answer right? Reply with one word: Yes or No."
    abstention: str = " If the question cannot be answered, the answer is {answer}."
    """Fills `{abstention}` for every question of a set that has unanswerable ones."""

    @model_validator(mode="after")
    def _has_its_slots(self) -> Self:
        for name in ("one_call", "answer_only", "confidence", "p_true"):
            slots = ["{question}"] + ["{answer}"] * (name in ("confidence", "p_true"))
            if missing := [slot for slot in slots if slot not in getattr(self, name)]:
                raise ValueError(f"the prompt {name} must hold {missing[0]}")
        return self


def fill(template: str, **slots: str) -> str:
    """Other braces stay as they are, and so does a slot's name inside a question.

    >>> fill('{"q": {question}}', question="{answer}", answer="4")
    '{"q": {answer}}'
    """
    return _SLOT.sub(lambda slot: slots.get(slot[1], ""), template)
