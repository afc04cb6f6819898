"""Looking at which columns an input has, apart from reading its answers."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from calibrant.tables.load import Data, load
from calibrant.tables.raw import RawTable
from calibrant.tables.wishes import Wishes


def paths(data: Data) -> list[str] | None:
    """The inputs as they were typed, or None if any is a frame."""
    inputs = _inputs(data)
    named = [os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike)]
    return named if len(named) == len(inputs) else None


def _can_reread(data: Data) -> bool:
    """Standard input and pipes give their rows only once."""
    named = [os.fspath(each) for each in _inputs(data) if isinstance(each, str | os.PathLike)]
    found = (Path(name).expanduser() if name.startswith("~/") else Path(name) for name in named)
    return "-" not in named and all(path.is_file() or path.is_dir() for path in found)


def peek(data: Data, signals: Sequence[str], columns: Mapping[str, str] | None) -> list[RawTable]:
    """Each input's own table, or none if looking would use the rows up."""
    wishes = Wishes.of(signals=signals, columns=columns)
    return [each.table for each in load(data, wishes)] if _can_reread(data) else []


def present(tables: Sequence[RawTable], names: Sequence[str]) -> list[str]:
    return [name for name in names if any(table.find(name) is not None for table in tables)]


def _inputs(data: Data) -> list[object]:
    return list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
