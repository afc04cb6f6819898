"""A run's rows as one Parquet file, written a piece at a time."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from calibrant.answers.phrase import forget_phrases
from calibrant.batteries.questions import QuestionSet
from calibrant.results.result import Finding
from calibrant.runs.ask.collection import Collection
from calibrant.runs.progress import tracked
from calibrant.runs.receipts import Receipts
from calibrant.runs.trials.rows import COLUMNS, SIGNALS, Row, frame_of, row_of
from calibrant.runs.trials.scale import BARE, on_one_scale
from calibrant.tables.raw import name_key

_ROWS_AT_ONCE = 2000
_TYPES = {bool: pl.Boolean, int: pl.Int64, float: pl.Float64, str: pl.String}
_ONLY_IF_FILLED = (*SIGNALS, "sampled_answers", "judge")


def write_table(
    collection: Collection, receipts: Receipts, path: Path, *, quiet: bool
) -> list[Finding]:
    """A row for every trial, answered or not. Returns what is amiss with the signals."""
    carried = carried_columns(collection.questions)
    schema = COLUMNS | dict(carried.values()) | {BARE: pl.Float64}
    rows = _rows(collection, receipts, {name: new for name, (new, _) in carried.items()})
    # The first signal stays even if it is empty, so that an audit can say that it is.
    empty = set(_ONLY_IF_FILLED) - {collection.design.signals[0]}
    with TemporaryDirectory(dir=path.parent) as scratch:
        pieces: list[Path] = []
        for _ in tracked(range(0, collection.row_count, _ROWS_AT_ONCE), "Grading", quiet=quiet):
            frame = frame_of(list(islice(rows, _ROWS_AT_ONCE)), schema)
            empty -= {name for name in empty if frame[name].count()}
            pieces.append(Path(scratch, f"{len(pieces)}.parquet"))
            frame.write_parquet(pieces[-1])
            forget_phrases()
        table, doubts = on_one_scale(pl.scan_parquet(pieces, glob=False), collection.design)
        table.drop(empty).sink_parquet(path, row_group_size=10_000)
    return [*_missing_signals(path, collection.design.signals), *doubts]


def carried_columns(questions: QuestionSet) -> dict[str, tuple[str, Any]]:
    """Each of the questions' other columns, with its name and type in the table."""
    types: dict[str, Any] = {}
    for question in questions:
        for name, value in question.columns.items():
            found, known = _TYPES.get(type(value)), types.get(name)
            types[name] = pl.String if found and known and found != known else known or found
    taken, carried = set(map(name_key, [*COLUMNS, BARE])), {}
    for name, kind in types.items():
        new = name
        while name_key(new) in taken:
            new = f"source_{new}"
        taken.add(name_key(new))
        carried[name] = (new, kind or pl.String)
    return carried


def _missing_signals(path: Path, wanted: list[str]) -> Iterator[Finding]:
    table = pl.scan_parquet(path, glob=False).filter(pl.col("answer").is_not_null())
    present = [name for name in wanted if name in table.collect_schema()]
    tops = table.group_by("model").agg(pl.len(), *(pl.col(name).max() for name in present))
    for top in tops.sort("model").collect().iter_rows(named=True):
        if missing := [name for name in wanted if top.get(name) is None]:
            text = f"No answer came with {' or '.join(missing)}."
            yield Finding(model=top["model"], code="signal_missing", text=text)


def _rows(collection: Collection, receipts: Receipts, names: dict[str, str]) -> Iterator[Row]:
    judge = collection.judge
    for trial in collection.trials():
        carried = {names[name]: value for name, value in trial.question.columns.items()}
        yield row_of(trial, receipts, judge) | carried
