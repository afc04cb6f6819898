"""Small tables that stand beside a probe: raters' ratings, and outside scores of models."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from calibrant.errors import InputError
from calibrant.results.probe import Task
from calibrant.results.result import Source
from calibrant.tables.cells import Column, without_missing
from calibrant.tables.items import read_ids
from calibrant.tables.load import Data, Loaded, load
from calibrant.tables.raw import RawTable, name_key, quote, quote_all
from calibrant.tables.roles import SPELLINGS
from calibrant.tables.wishes import Wishes

ALL_TASKS = "all"
"""Stands for the task in ratings that name none."""

NAMES = {
    "model": ("model", *SPELLINGS["model"]),
    "person": ("person", "participant", "subject", "person_id", "participant_id", "subject_id"),
    "item": ("item", *SPELLINGS["item"], "unit", "id"),
    "rater": ("rater", "coder", "annotator", "judge", "rater_id"),
    "rating": ("rating", "label", "score", "value"),
    "repeat": ("repeat", "run"),
    **{role: (role, *SPELLINGS[role]) for role in ("answer", "confidence", "correct", "gold")},
    "task": ("task",),
}
_TASKS = {name_key(name): task.value for task in Task for name in (task, task.partition("-")[0])}
_RATER = re.compile("|".join(NAMES["rater"]), re.IGNORECASE)
_NOT_RATERS = frozenset(("question", "answer", "reply", "gold", "note", "notes", "comment", ""))


class Sheet:
    """A table whose columns are found by any of their usual names."""

    def __init__(self, loaded: Loaded) -> None:
        self.table: RawTable = loaded.table
        self.taken: dict[str, int] = {}
        self.loaded = loaded
        if not self.table.height:
            raise InputError(f"{loaded.name} has no rows under its header.")

    def find(self, role: str) -> Column | None:
        for name in NAMES.get(role, (role,)):
            if (at := self.table.find(name)) is not None:
                self.taken[role] = at
                return Column(self.table, at)
        return None

    def need(self, role: str) -> Column:
        column = self.find(role)
        if column is None:
            raise InputError(
                f"{self.table.name} has no {role} column, only {quote_all(self.table.header)}."
                " Add one, or rename yours."
            )
        return column

    def others(self) -> list[Column]:
        """The named columns that are not yet taken and are not empty."""
        named = (at for at, name in enumerate(self.table.header) if name.strip())
        columns = (Column(self.table, at) for at in named if at not in self.taken.values())
        return [column for column in columns if without_missing(column.text()).count()]

    def filled(self, role: str, cells: pl.Series) -> pl.Series:
        if cells.has_nulls():
            raise InputError(f"{self.table.place(cells.is_null().arg_true()[0])} has no {role}.")
        return cells.cast(pl.String)

    def ids(self, role: str) -> pl.Series:
        return self.filled(role, read_ids(self.need(role)))

    def tasks(self) -> pl.Series:
        column = self.need("task")
        written = self.filled("task", column.text())
        known = {name: _TASKS.get(name_key(name)) for name in written.unique()}
        tasks = written.replace_strict(known, return_dtype=pl.String)
        column.reject(tasks.is_null(), f"is no task. Write one of {', '.join(Task)}.")
        return tasks

    def once_each(self, keys: Sequence[pl.Series], complaint: str) -> None:
        frame = pl.DataFrame({str(at): key for at, key in enumerate(keys)})
        if (again := ~frame.to_struct().is_first_distinct()).any():
            raise InputError(f"{self.table.place(again.arg_true()[0])} {complaint}")

    def source(self, **more: str) -> Source:
        header = self.table.header
        return self.loaded.source({r: header[at].strip() for r, at in self.taken.items()} | more)


def sheets(data: Data, also: Collection[str] = ()) -> list[Sheet]:
    known = {name_key(name) for names in (*NAMES.values(), also) for name in names}
    return [Sheet(loaded) for loaded in load(data, Wishes(known))]


@dataclass(frozen=True)
class Ratings:
    frame: pl.DataFrame
    """A row for each rating: its `task`, its `unit`, and its `value` as a number."""
    source: Source


@dataclass(frozen=True)
class Benchmarks:
    scores: Mapping[str, Mapping[str, float]]
    """By benchmark, then by model."""
    source: Source


def read_ratings(data: Data, level: str) -> Ratings:
    """A row for each rating, or a row for each item and a column for each rater."""
    sheet, numeric = _one(data, "ratings"), level != "nominal"
    task = sheet.tasks() if sheet.find("task") else pl.Series([ALL_TASKS] * sheet.table.height)
    whose = [sheet.ids(role) for role in ("model", "person", "repeat") if sheet.find(role)]
    unit = pl.select(pl.concat_str(sheet.ids("item"), *whose, separator="\0")).to_series()
    if sheet.find("rater") and sheet.find("rating"):
        sheet.once_each([task, unit, sheet.ids("rater")], "repeats a rater's rating of one item.")
        columns, named = [sheet.need("rating")], {}
    else:
        sheet.taken.pop("rater", None)
        columns = _rater_columns(sheet)
        sheet.once_each([task, unit], "repeats an item. Give each rater a column, or add `rater`.")
        named = {"raters": " + ".join(column.name for column in columns)}
    values = [column.numbers()[0] if numeric else _category(column) for column in columns]
    frame = pl.concat(pl.DataFrame({"task": task, "unit": unit, "value": v}) for v in values)
    frame = frame.drop_nulls("value")
    if frame.is_empty():
        raise InputError(f"{sheet.table.name} has no ratings: every one is blank.")
    if not numeric:
        frame = frame.with_columns(pl.col("value").rank("dense").cast(pl.Float64))
    return Ratings(
        frame.with_columns(pl.col("unit").rank("dense")), sheet.source(**named, level=level)
    )


def read_benchmarks(data: Data) -> Benchmarks:
    """A row for each model, and a column of numbers for each benchmark."""
    sheet = _one(data, "benchmark scores")
    models = sheet.ids("model")
    sheet.once_each([models.str.to_lowercase()], "repeats a model. Keep one row for each.")
    # A column with no number in it is a label, such as the model's maker.
    columns = [c for c in sheet.others() if c.text().str.contains(r"^[\d\s.,%+-]*\d\s*%?$").any()]
    if not columns:
        raise InputError(f"{sheet.table.name} has no column of scores beside the models.")
    scores = {
        column.name: {
            model: score
            for model, score in zip(models, column.numbers()[0], strict=True)
            if score is not None
        }
        for column in columns
    }
    return Benchmarks(scores, sheet.source(benchmarks=" + ".join(scores)))


def _one(data: Data, what: str) -> Sheet:
    first, *others = sheets(data)
    if others:
        raise InputError(f"Give the {what} as one table.")
    return first


def _category(column: Column) -> pl.Series:
    """So that 1, 1.0 and true, or Yes and yes, are one rating."""
    text = without_missing(column.text()).str.normalize("NFKC").str.to_lowercase()
    column.reject(text.str.contains(r"^#.+[!?]$"), "is a spreadsheet's error. Fix it or clear it.")
    digits = text.replace({"true": "1", "false": "0"}).str.replace(",", ".", literal=True)
    return digits.cast(pl.Float64, strict=False).cast(pl.String).fill_null(text)


def _rater_columns(sheet: Sheet) -> list[Column]:
    others = [column for column in sheet.others() if name_key(column.name) not in _NOT_RATERS]
    columns = [column for column in others if _RATER.match(column.name)] or others
    if len(columns) < 2:
        raise InputError(
            f"{sheet.table.name} needs the columns rater and rating, or a column for each of two"
            " raters or more."
        )
    if not _RATER.match(columns[0].name):
        used = [set(_category(column).drop_nulls()) for column in columns]
        for at, column in enumerate(columns):
            if used[at].isdisjoint(set().union(*used[:at], *used[at + 1 :])):
                raise InputError(
                    f"{sheet.table.name}: {quote(column.name)} shares no value with the other"
                    " columns, so it may not be a rater. Name the raters rater_1, rater_2, …"
                )
    return columns
