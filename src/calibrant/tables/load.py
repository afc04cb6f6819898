"""Paths, standard input and frames, each loaded as a raw table."""

import hashlib
import os
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeAlias

import polars as pl

from calibrant.errors import InputError
from calibrant.results.result import Source
from calibrant.results.wording import counted
from calibrant.tables import copies, limits
from calibrant.tables.folders import files_in, holds_answers, is_validity_run
from calibrant.tables.formats.frames import PandasFrame, from_pandas, from_polars
from calibrant.tables.formats.values import checksum
from calibrant.tables.kept import Kept
from calibrant.tables.logs import read_file, uqlm
from calibrant.tables.logs.lm_eval import samples_beside
from calibrant.tables.logs.together import reconciled
from calibrant.tables.raw import RawTable, some
from calibrant.tables.wishes import Wishes

Input: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame
Data: TypeAlias = Input | Sequence[Input]
"""A file, a folder, "-" for standard input, a pandas or Polars frame, or several of those."""


@dataclass(frozen=True, slots=True)
class Loaded:
    table: RawTable
    name: str
    path: Path | None = None
    sha256: str | None = None
    """Of the bytes; a frame has none."""

    def source(self, columns: Mapping[str, str]) -> Source:
        """The record of this input, given the column that fills each role."""
        cells = (self.table.fetch(at).alias(str(at)) for at in range(len(self.table.header)))
        return Source(
            name=self.name,
            path=self.path,
            sha256=self.sha256 or checksum(pl.DataFrame(list(cells))),
            rows=self.table.height,
            columns=columns,
            scales={},
        )


def each_input(data: Data) -> list[Input]:
    return list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]


def load(data: Data, wishes: Wishes | None = None) -> list[Loaded]:
    """Every input's own rows and fields, with each folder replaced by the inputs in it."""
    inputs = each_input(data)
    if not inputs:
        raise InputError("There is nothing to read. Give at least one file or frame.")
    loaded, rows = [], 0
    for one in _each(inputs, wishes or Wishes()):
        rows += one.table.height
        limits.check_shape(one.name, one.table.height, len(one.table.header))
        limits.check_shape("The input", rows, 1)
        loaded.append(replace(one, table=uqlm.from_frame(one.table)))
    kept = reconciled([each.table for each in loaded])
    return [replace(loaded[at], table=table) for at, table in kept.items()]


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


def _each(inputs: Sequence[Input], wishes: Wishes) -> Iterator[Loaded]:
    seen: set[object] = set()
    given = {_path(source).absolute() for source in inputs if isinstance(source, str | os.PathLike)}
    for number, source in enumerate(inputs, 1):
        if not isinstance(source, str | os.PathLike):
            yield _load_frame(source, f"frame {number}" if len(inputs) > 1 else "the frame")
            continue
        kept = source if isinstance(source, Kept) else Kept(os.fspath(source))
        read = partial(_load_file, wishes=wishes, seen=seen, kept=kept)
        if source not in ("-", "") and os.path.isdir(_path(source)):  # noqa: PTH112 (never raises)
            yield from _load_folder(_path(source), wishes, read, given)
        elif samples := samples_beside(_path(source)):
            others = (path for path in samples if path.absolute() not in given)
            yield from (read(str(path)) for path in others)
        else:
            yield read(str(kept))


def _path(given: str | os.PathLike[str]) -> Path:
    return Path(given).expanduser() if os.fspath(given).startswith("~/") else Path(given)


def _load_folder(
    folder: Path, wishes: Wishes, read: Callable[[str], Loaded], given: set[Path]
) -> list[Loaded]:
    """A folder's logs and tables of answers. A finding names whatever else could have been one."""
    try:
        paths = [path for path in files_in(folder) if path.absolute() not in given]
        # A shell has already made the empty file that this command's output will go to.
        filled = [path for path in paths if path.stat().st_size]
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    loaded = [read(str(path)) for path in filled]
    found = [each for each in loaded if holds_answers(each.table, wishes)]
    if not found and is_validity_run(folder):
        raise InputError(
            f"{folder} is the run of a validity audit: it holds a benchmark's scores under edits, "
            f"and no confidences. `calibrant validity {folder}` reads it."
        )
    if not found:
        why = next((f" {e.name}: {e.table.log.empty_advice}" for e in loaded if e.table.log), "")
        raise InputError(f"The folder {folder} has no log or table that holds answers.{why}")
    repeats = copies.repeated([each.table for each in found])
    kept = [each for at, each in enumerate(found) if at not in repeats]
    passed_over = {
        "with no answers": sorted(map(str, set(paths) - {each.path for each in found})),
        "whose rows are also in another": [found[at].name for at in sorted(repeats)],
    }
    for why, names in passed_over.items():
        if names:
            text = f"Passed over {counted(len(names), 'file')} {why}: {some(names)}."
            kept[0] = replace(kept[0], table=kept[0].table.with_finding("files_passed_over", text))
    return kept


def _load_frame(frame: object, name: str) -> Loaded:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return Loaded(from_polars(frame.lazy().collect(), name), name)
    if isinstance(frame, PandasFrame):
        return Loaded(from_pandas(frame, name), name)
    raise InputError(
        f"Cannot read a {type(frame).__name__}. Give a path, or a pandas or Polars frame."
    )


def _load_file(given: str, *, wishes: Wishes, seen: set[object], kept: Kept) -> Loaded:
    # The other wishes only help to find the header, which need not be found again.
    key = given, wishes.label, "filter" in wishes.by
    if key not in kept.files:
        path = None if given == "-" else _path(given)
        name = "standard input" if path is None else os.fsencode(given).decode(errors="replace")
        try:
            content = _read(path, name, seen, kept) if kept.piped is None else kept.piped
        except OSError as error:
            raise InputError(
                f"Cannot read {name}: {error.strerror}. Give the path of a file of answers."
            ) from error
        table = read_file(content, name, path, wishes)
        kept.files[key] = Loaded(table, name, path, hashlib.sha256(content).hexdigest())
    loaded: Loaded = kept.files[key]
    return loaded


def _read(path: Path | None, name: str, seen: set[object], kept: Kept) -> bytes:
    if path is None:
        _check_new("-", name, seen)
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Give a file instead of -.")
        kept.piped = _read_all(sys.stdin.buffer, name)
        return kept.piped
    status = path.stat()
    _check_new((status.st_dev, status.st_ino or path.resolve()), name, seen)
    _check_size(status.st_size, name)
    with path.open("rb") as file:
        content = _read_all(file, name, status.st_size)
    if stat.S_ISFIFO(status.st_mode) and path == _path(kept):
        kept.piped = content
    return content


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
