"""The questions as they were asked, kept in the run's folder."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

from calibrant.batteries.questions import Question, QuestionSet
from calibrant.runs.ask.record import Setup

ASKED = "asked.jsonl"
_FIELDS = [field.name for field in fields(Question)]


def save_questions(questions: QuestionSet, folder: Path) -> None:
    with (folder / ASKED).open("w", encoding="ascii", newline="\n") as file:
        for one in questions:
            print(json.dumps({name: getattr(one, name) for name in _FIELDS}), file=file)


def saved_questions(setup: Setup, folder: Path) -> QuestionSet:
    with (folder / ASKED).open(encoding="ascii") as file:
        questions = tuple(_question(json.loads(line)) for line in file)
    return QuestionSet(name=setup.questions_name, questions=questions, abstention=setup.abstention)


def _question(stored: dict[str, Any]) -> Question:
    stored["gold"] = tuple(stored["gold"])
    return Question(**stored)
