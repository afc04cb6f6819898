"""Paths, standard input and frames, each loaded as a raw table."""

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeAlias

import polars as pl

from calibrant.errors import InputError
from calibrant.tables import limits
from calibrant.tables.formats import read_bytes
from calibrant.tables.formats.frames import PandasFrame, from_pandas, from_polars
from calibrant.tables.raw import RawTable
from calibrant.tables.wishes import Wishes

Input: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame
Data: TypeAlias = Input | Sequence[Input]
"""A path, "-" for standard input, a pandas or Polars frame, or several of those."""


@dataclass(frozen=True, slots=True)
class Loaded:
    table: RawTable
    name: str
    path: Path | None = None
    sha256: str | None = None
    """Of the bytes; a frame has none."""


def load(data: Data, wishes: Wishes = Wishes()) -> list[Loaded]:
    """Every input's own rows and fields. `known` holds the `name_key`s that mark a header."""
    known = wishes.known
    inputs = list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    if not inputs:
        raise InputError("There is nothing to read. Give at least one file or frame.")
    seen: set[object] = set()
    loaded = []
    for number, source in enumerate(inputs, 1):
        if isinstance(source, str | os.PathLike):
            one = _load_file(os.fspath(source), known, seen)
        else:
            one = _load_frame(source, f"frame {number}" if len(inputs) > 1 else "the frame")
        limits.check_shape(one.name, one.table.height, len(one.table.header))
        loaded.append(one)
        limits.check_shape("The input", sum(each.table.height for each in loaded), 1)
    return loaded


def default_models(loaded: Sequence[Loaded]) -> list[str]:
    """Each file's stem, with as much of its path as it takes to tell it from the others."""
    choices = [
        _model_names(Path(each.name)) if each.path else ["model", each.name] for each in loaded
    ]
    counts = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if counts[name] == 1), names[-1]) for names in choices]


def _model_names(path: Path) -> list[str]:
    folders = path.absolute().parent.parts[1:]
    starts = range(len(folders), -1, -1)
    return ["/".join((*folders[at:], last)) for last in (path.stem, path.name) for at in starts]


def _load_frame(frame: object, name: str) -> Loaded:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return Loaded(from_polars(frame.lazy().collect(), name), name)
    if isinstance(frame, PandasFrame):
        return Loaded(from_pandas(frame, name), name)
    raise InputError(
        f"Cannot read a {type(frame).__name__}. Give a path, or a pandas or Polars frame."
    )


def _load_file(given: str, known: Collection[str], seen: set[object]) -> Loaded:
    path = None if given == "-" else Path(given)
    name = "standard input" if path is None else os.fsencode(given).decode(errors="replace")
    try:
        if path is None:
            _check_new(given, name, seen)
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("Nothing is piped to standard input. Give a file instead of -.")
            content = _read_all(sys.stdin.buffer, name)
        else:
            path = path.expanduser() if given.startswith("~/") else path
            status = path.stat()
            _check_new((status.st_dev, status.st_ino or path.resolve()), name, seen)
            _check_size(status.st_size, name)
            with path.open("rb") as file:
                content = _read_all(file, name, status.st_size)
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}. Give the path of a file of answers."
        ) from error
    return Loaded(read_bytes(content, name, known), name, path, hashlib.sha256(content).hexdigest())


def _check_new(identity: object, name: str, seen: set[object]) -> None:
    if identity in seen:
        raise InputError(f"{name} is given twice, which would count its rows twice. Give it once.")
    seen.add(identity)


def _read_all(file: BinaryIO, name: str, expected: int = 0) -> bytes:
    """A pipe's size is not known beforehand, so the limit is checked on the way."""
    blocks, size = [], 0
    while block := file.read(max(expected - size, 1 << 20)):
        blocks.append(block)
        size += len(block)
        _check_size(size, name)
    return b"".join(blocks)


def _check_size(size: int, name: str) -> None:
    fix = "Keep only the columns that you need, or save it as Parquet."
    limits.check_limit(name, size, limits.MAX_FILE_BYTES, "bytes", fix)
