"""The columns that an audit left unread, from which it may suggest something better."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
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
    texts: Mapping[str, pl.Series]
    """The roles `answer` and `question`, where every input has them."""


def spare_columns(
    tables: Sequence[RawTable],
    sources: Sequence[Source],
    mapping: Mapping[str, str],
    *,
    with_texts: bool,
) -> Spare:
    inputs = [Roles(table, {name_key(r): c for r, c in mapping.items()}) for table in tables]
    if not inputs or [table.height for table in tables] != [source.rows for source in sources]:
        return Spare({}, {})
    texts = {}
    for role in ("answer", "question") if with_texts else ():
        with suppress(InputError):  # what the audit did not need must not make it fail
            found = [text for roles in inputs if (text := Texts(roles).named(role)) is not None]
            if len(found) == len(inputs):
                texts[role] = pl.concat(found)
    used = {name_key(column) for source in sources for column in source.columns.values()}
    return Spare(dict(islice(_numbers(inputs, used), _MAX_NUMBERS)), texts)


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
        if ((values != values.min()) & (values != values.max())).any():
            yield name.strip(), values


def _as_numbers(table: RawTable, name: str) -> pl.Series:
    at = table.find(name)
    if at is None:
        return pl.repeat(None, table.height, dtype=pl.Float64, eager=True)
    return Column(table, at).numbers()[0]
