"""The form as a sheet for people, and their filled-in sheets as marked rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import polars as pl

from calibrant.batteries.probe import MAX_LENGTH, form
from calibrant.batteries.probe.items import BRIEFS, Item
from calibrant.batteries.probe.marking import COLUMNS, Row, as_table, mark, unmarked, verdict_in
from calibrant.batteries.probe.marking import is_control as gold_is_control
from calibrant.errors import InputError
from calibrant.results.probe import Task
from calibrant.results.result import Source
from calibrant.tables.answers import Status
from calibrant.tables.cells import Column
from calibrant.tables.raw import quote
from calibrant.tables.subjects import Sheet

NO_ANSWER = "no answer"


@dataclass(frozen=True)
class Filled:
    rows: pl.DataFrame
    are_people: bool
    """False where the table names its subjects in a `model` column."""
    covariate: Mapping[str, float]
    source: Source


def blank_sheet(items: Sequence[Item]) -> pl.DataFrame:
    """It holds no right answer."""
    return pl.DataFrame(
        {
            "person": None,
            "task": item.task.value,
            "item": item.id,
            "instruction": BRIEFS[item.task].instruction,
            "question": item.question,
            "answer": None,
            "confidence": None,
        }
        for item in items
    )


def read_sheet(sheet: Sheet, stem: str, *, seed: int, covariate: str | None) -> Filled:
    """Answers to the form are marked here. Rows with their own `correct` are kept as given."""
    role = "model" if sheet.find("model") and not sheet.find("person") else "person"
    named = sheet.find(role)
    if named and named.text().count():
        subjects = sheet.ids(role)
    else:  # one person's own file
        subjects = pl.Series([stem] * sheet.table.height)
    ids = sheet.ids("item")
    repeats = sheet.ids("repeat").rank("dense") if sheet.find("repeat") else [1] * len(ids)
    correct = sheet.find("correct")
    items = {} if correct else _items_by_id(seed)
    tasks = sheet.tasks() if correct else _tasks_on_form(sheet, ids, items)
    sheet.once_each(
        [subjects, tasks, ids, pl.Series(repeats)],
        f"repeats an item for one {role}. Remove it, or number the sittings in a `repeat` column.",
    )
    stated = _confidences(sheet, tasks)
    if correct:
        keys = {"model": subjects, "task": tasks, "item": ids, "repeat": repeats}
        rows = pl.DataFrame(keys | {"confidence": stated} | _as_given(sheet, correct, tasks))
        table = pl.concat([as_table([]), rows], how="diagonal_relaxed").cast(pl.Schema(COLUMNS))
    else:
        answers = sheet.need("answer").text()
        table = as_table(_marked(items, zip(subjects, ids, repeats, answers, stated, strict=True)))
    values = _per_subject(sheet, covariate, subjects) if covariate and role == "person" else {}
    return Filled(table, role == "person", values, sheet.source())


@lru_cache(maxsize=1)
def _items_by_id(seed: int) -> Mapping[str, Item]:
    """Of the longest form, which holds all the others. Kept, as each person may have a file."""
    return {item.id: item for item in form(MAX_LENGTH, seed)}


def _tasks_on_form(sheet: Sheet, ids: pl.Series, items: Mapping[str, Item]) -> pl.Series:
    known = {item.id: item.task.value for item in items.values()}
    tasks = ids.str.to_lowercase().replace_strict(known, default=None, return_dtype=pl.String)
    sheet.need("item").reject(
        tasks.is_null(),
        "is not on the form. Give the --seed that the form was written with or, for items of your"
        " own, add the columns task and correct.",
    )
    return tasks


def _confidences(sheet: Sheet, tasks: pl.Series) -> pl.Series:
    """On 0–1, from the scale that each task asks for; a % sign means out of 100."""
    column = sheet.find("confidence")
    shares = pl.repeat(None, len(tasks), dtype=pl.Float64, eager=True)
    if column is None:
        return shares
    stated, percent = column.numbers()
    if percent is not None:
        column.reject(percent & ~stated.is_between(0, 100), "is not from 0% to 100%.")
        shares, stated = (stated / 100).zip_with(percent, shares), shares.zip_with(percent, stated)
    for task, brief in BRIEFS.items():
        if brief.scale is None:
            continue
        (low, high), own = brief.scale, (tasks == task.value) & stated.is_not_null()
        off = own & ~stated.is_between(low, high)
        if own.any() and high > 10 and not (stated.filter(own) > 10).any():
            off = own & (stated > 0)  # all of them, so they may be out of 1 or of 10
        column.reject(off, f"does not read as {task}'s scale of {low} to {high}. Or write 85%.")
        shares = (stated / high).zip_with(own, shares)
    return shares.round(12)


def _marked(
    items: Mapping[str, Item], cells: Iterator[tuple[str, str, int, str | None, float | None]]
) -> Iterator[Row]:
    for subject, id_, repeat, answer, confidence in cells:
        item = items[id_.lower()]
        row = unmarked(item, subject, repeat, NO_ANSWER)
        yield row if answer is None else row | mark(item, answer, confidence)


def _as_given(sheet: Sheet, column: Column, tasks: pl.Series) -> dict[str, object]:
    correct, unclear = column.labels()
    column.reject(unclear, "is neither right nor wrong. Write 1 or 0.")
    gold = sheet.find("gold")
    golds = gold.text() if gold else [None] * len(tasks)
    controls = list(map(cache(_is_control), tasks, golds))
    statuses = [NO_ANSWER if each is None else Status.ANSWERED.value for each in correct]
    return {
        "correct": correct,
        "control": pl.Series(controls, dtype=pl.Boolean),
        "status": statuses,
    }


def _is_control(name: str, gold: str | None) -> bool | None:
    task = Task(name)
    if not BRIEFS[task].choices:
        return gold_is_control(task, (gold or "").upper())
    verdict = verdict_in(task, gold or "")
    return gold_is_control(task, verdict) if verdict else None


def _per_subject(sheet: Sheet, name: str, subjects: pl.Series) -> dict[str, float]:
    values: dict[str, float] = {}
    for subject, value in zip(subjects, sheet.need(name).numbers()[0], strict=True):
        if value is not None and values.setdefault(subject, value) != value:
            raise InputError(
                f"{sheet.table.name} gives {quote(subject)} two values of {quote(name)}. Keep one."
            )
    return values
