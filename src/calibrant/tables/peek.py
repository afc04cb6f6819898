"""Looking at which columns an input has, apart from reading its answers."""

import os
from collections.abc import Mapping, Sequence

from calibrant.tables.load import Data, each_input, load
from calibrant.tables.raw import RawTable
from calibrant.tables.wishes import Wishes


def paths(data: Data) -> list[str] | None:
    """The inputs as they were typed, or None if any is a frame."""
    inputs = each_input(data)
    named = [os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike)]
    return named if len(named) == len(inputs) else None


def peek(data: Data, signals: Sequence[str], columns: Mapping[str, str] | None) -> list[RawTable]:
    """Each input's own table. Make `data` `rereadable` first, or this uses up a pipe."""
    return [each.table for each in load(data, Wishes.of(signals=signals, columns=columns))]


def present(tables: Sequence[RawTable], names: Sequence[str]) -> list[str]:
    return [name for name in names if any(table.find(name) is not None for table in tables)]
