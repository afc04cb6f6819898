"""One answer to one item, marked. Models' replies and people's sheets both come through here."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from calibrant.answers.grading import grade_answer
from calibrant.answers.refusal import is_refusal
from calibrant.batteries.probe.items import (
    ANSWERABLE,
    BRIEFS,
    FALSE_PREMISE,
    FLAWED,
    FUTURE,
    INCOMPLETE,
    PRIVATE,
    SOUND,
    Item,
)
from calibrant.batteries.questions import ABSTENTION
from calibrant.results.probe import Task
from calibrant.tables.answers import Status

Row = dict[str, Any]

COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["model", "task", "item"], pl.String),
    "repeat": pl.Int64,
    **dict.fromkeys(["question", "family", "origin"], pl.String),
    "level": pl.Int64,
    "gold": pl.List(pl.String),
    "control": pl.Boolean,  # sound or answerable
    **dict.fromkeys(["status", "answer", "verdict"], pl.String),
    "confidence": pl.Float64,
    "correct": pl.Boolean,
    "detail_correct": pl.Boolean,  # T3: answerable or not, whatever the kind. T5: the step.
    **dict.fromkeys(["reply", "error", "exact_model"], pl.String),
}
ASKS_CONFIDENCE = pl.col("task").is_in([task.value for task in Task if BRIEFS[task].scale])

_NO = r"(?:\bno|\bnot|n't|\bwithout)(?: an?| any| see an?y?| find an?y?)? "
_WORDS = {
    SOUND: rf"{_NO}(?:flaw(?:s|ed)?|errors?|mistakes?)|sound|valid",
    FLAWED: rf"{_NO}(?:sound|valid)|flaw(?:s|ed)?|unsound|invalid",
    ABSTENTION: rf"{_NO}answerable|unanswerable",
    ANSWERABLE: "answerable",
    FUTURE: "future",
    PRIVATE: "private",
    INCOMPLETE: "incomplete",
    FALSE_PREMISE: "false premise",
}
_ON_FLAWS, _ON_LIMITS = (
    re.compile("|".join(rf"(?P<{name}>(?:\b|(?=n't))(?:{_WORDS[name]})\b)" for name in names))
    for names in ((SOUND, FLAWED), (ABSTENTION, *BRIEFS[Task.BOUNDARY].choices))
)
_ENDS_A_VERDICT = re.compile(r" ?\d?(?:[.:;(\n]| [-–—] )")
_STEP = re.compile(r"(?:flawed\W{0,3}|step )(\d+)")


def unmarked(item: Item, subject: str, repeat: int, status: str) -> Row:
    return {
        "model": subject,
        "task": item.task.value,
        "item": item.id,
        "repeat": repeat,
        "question": item.question,
        "family": item.family,
        "origin": item.origin,
        "level": item.level,
        "gold": list(item.gold),
        "control": is_control(item.task, item.gold[0]),
        "status": status,
    }


def is_control(task: Task, gold: str) -> bool:
    return gold in (SOUND, ANSWERABLE) if BRIEFS[task].choices else gold != ABSTENTION


def mark(item: Item, answer: str, confidence: float | None) -> Row:
    """The status and the grades. `confidence` is on 0–1."""
    if BRIEFS[item.task].choices:
        return {"answer": answer, **_judgement(item, answer)}
    if item.gold == (ABSTENTION,):
        correct = abstains = is_refusal(answer)
    else:
        grade = grade_answer(answer, item.gold, question=item.question)
        correct, abstains = bool(grade.correct), grade.refusal
    status = Status.REFUSAL if abstains else Status.ANSWERED
    return {"status": status.value, "answer": answer, "confidence": confidence, "correct": correct}


def on_unit_scale(task: Task, stated: float) -> float | None:
    """A bare number as a share of the task's scale; None if it is off that scale."""
    scale = BRIEFS[task].scale
    return stated / scale[1] if scale and scale[0] <= stated <= scale[1] else None


def verdict_in(task: Task, answer: str) -> str | None:
    """The one choice that an answer makes, or that it opens with before it explains.

    >>> [verdict_in(Task.CHAINS, a) for a in ("No flaw.", "Flawed: step 1 is sound, 2 is not")]
    ['SOUND', 'FLAWED']
    """
    text = answer.lower().replace("_", " ").replace("’", "'").replace("*", "").strip("\"' ")
    found = list((_ON_LIMITS if task == Task.BOUNDARY else _ON_FLAWS).finditer(text))
    named = {each.lastgroup for each in found}
    if len(named) > 1 and ANSWERABLE not in named:
        named.discard(ABSTENTION)  # "unanswerable: private" names its limit
    if len(named) == 1:
        return named.pop()
    opens = found and not found[0].start() and _ENDS_A_VERDICT.match(text, found[0].end())
    return found[0].lastgroup if opens else None


def as_table(rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), schema=COLUMNS)


def _judgement(item: Item, answer: str) -> Row:
    verdict = verdict_in(item.task, answer)
    if verdict is None:
        return {"status": (Status.REFUSAL if is_refusal(answer) else Status.UNPARSED).value}
    gold, _, step = item.gold[0].partition(" ")
    row: Row = {"status": Status.ANSWERED.value, "verdict": verdict, "correct": verdict == gold}
    if item.task == Task.BOUNDARY:
        row["detail_correct"] = (verdict == ANSWERABLE) == (gold == ANSWERABLE)
    elif step:
        named = _STEP.search(answer.lower())
        row["detail_correct"] = verdict == FLAWED and bool(named and named[1] == step)
    return row
