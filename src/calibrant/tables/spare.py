"""The columns that an audit left unread, from which it may suggest something better."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import polars as pl

from calibrant.errors import InputError
from calibrant.results.result import Source
from calibrant.tables.cells import Column
from calibrant.tables.raw import RawTable, name_key
from calibrant.tables.roles import SPELLINGS, Roles
from calibrant.tables.texts import Texts

_MAX_NUMBERS = 12
_MAX_LOOKED_AT = 60


@dataclass(frozen=True)
class Spare:
    """Each column is in the order of the table of answers."""

    numbers: Mapping[str, pl.Series]
    answers: pl.Series | None


def spare_columns(
    tables: Sequence[RawTable],
    sources: Sequence[Source],
    mapping: Mapping[str, str],
    *,
    with_answers: bool,
) -> Spare:
    inputs = [Roles(table, {name_key(r): c for r, c in mapping.items()}) for table in tables]
    if not inputs or [table.height for table in tables] != [source.rows for source in sources]:
        return Spare({}, None)
    used = {name_key(column) for source in sources for column in source.columns.values()}
    numbers = dict(islice(_numbers(inputs, used), _MAX_NUMBERS))
    return Spare(numbers, _answers(inputs) if with_answers else None)


def _answers(inputs: Sequence[Roles]) -> pl.Series | None:
    try:
        found = [text for roles in inputs if (text := Texts(roles).named("answer")) is not None]
    except InputError:  # what the audit did not need must not make it fail
        return None
    return pl.concat(found) if len(found) == len(inputs) else None


def _numbers(inputs: Sequence[Roles], used: set[str]) -> Iterator[tuple[str, pl.Series]]:
    first = inputs[0]
    roles = {at for role in SPELLINGS if role != "confidence" for at in first.candidates(role)}
    for at, name in enumerate(first.table.header[:_MAX_LOOKED_AT]):
        if at in roles or name_key(name) in {*used, ""} or first.leaks_label(at):
            continue
        try:
            parts = [_as_numbers(each.table, name) for each in inputs]
        except InputError:
            continue
        values = pl.concat(parts)
        # A column of only two values is far more often another grading than a signal.
        if values.count() and values.is_between(values.min(), values.max(), closed="none").any():
            yield name.strip(), values


def _as_numbers(table: RawTable, name: str) -> pl.Series:
    at = table.find(name)
    if at is None or (column := Column(table, at)).cells.dtype.is_temporal():
        return pl.repeat(None, table.height, dtype=pl.Float64, eager=True)
    return column.numbers()[0]
