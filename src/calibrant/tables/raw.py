"""A table as the user gave it, before any column has a meaning."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import polars as pl

from calibrant.errors import InputError
from calibrant.results.result import Finding


@dataclass(frozen=True, kw_only=True)
class Log:
    """What a harness's file says beyond its rows."""

    roles: Mapping[str, str] = field(default_factory=dict)
    """The column that fills a role unless the user chooses another."""
    scores: Mapping[str, float | None] = field(default_factory=dict)
    """The columns of credit from 0 to 1, each with the mean that the harness recorded."""
    ratings: Sequence[str] = ()
    """Other numeric scores, which the user may choose as the label or as a signal."""
    signals: Sequence[str] = ()
    """Columns that are signals without being asked for."""
    signal_advice: str = ""
    label_advice: str = ""
    empty_advice: str = "Run the evaluation again, with its samples logged."
    why_totals_differ: str = ""
    requests_only: bool = False
    attempt: tuple[str, str] | None = None
    """Which run this is, and when it began: a retry repeats the rows of the attempt before."""


@dataclass(frozen=True, kw_only=True)
class RawTable:
    """The user's rows in their order, with no cell parsed. Headers may be blank or repeated."""

    name: str
    header: Sequence[str]
    height: int
    fetch: Callable[[int], pl.Series]
    """The column at a position; a format that can do so reads it only when asked."""
    row_word: str = "row"
    row_numbers: pl.Series | range
    """Where the user would find each row."""
    records: Callable[[], Iterable[Mapping[str, object]]] | None = None
    """The rows themselves, where columns cannot hold them: JSON's nesting and absent keys."""
    log: Log | None = None
    findings: Sequence[Finding] = ()

    def place(self, row: int) -> str:
        return f"{self.name}, {self.row_word} {self.row_numbers[row]}"

    def find(self, name: str) -> int | None:
        """The position of the column with this name: exactly, or else in any spelling."""
        key = name_key(name)
        matches = [at for at, column in enumerate(self.header) if name_key(column) == key]
        matches = [at for at in matches if self.header[at] == name] or matches
        if len(matches) > 1:
            raise InputError(
                f"{self.name}: columns {matches[0] + 1} and {matches[1] + 1} are both called "
                f"{quote(name)}. Rename or remove one."
            )
        return matches[0] if matches else None

    def with_finding(self, code: str, text: str) -> "RawTable":
        return replace(self, findings=(*self.findings, Finding(model=None, code=code, text=text)))

    def take(self, rows: pl.Series) -> "RawTable":
        return replace(
            self,
            height=len(rows),
            fetch=lambda at: self.fetch(at).gather(rows),
            row_numbers=pl.Series(self.row_numbers).gather(rows),
            records=None,
        )

    def with_columns(self, columns: Mapping[str, pl.Series]) -> "RawTable":
        """With these columns at the end, or in place of those that have their names."""
        header, added = list(self.header), {}
        for name, cells in columns.items():
            if (at := self.find(name)) is None:
                at = len(header)
                header.append(name)
            added[at] = cells

        def records() -> Iterator[Mapping[str, object]]:
            assert self.records
            names = [header[at] for at in added]
            values = zip(*(cells.to_list() for cells in added.values()), strict=True)
            for row in self.records():
                yield {**row, **dict(zip(names, next(values, ()), strict=True))}

        return replace(
            self,
            header=header,
            fetch=lambda at: added[at] if at in added else self.fetch(at),
            records=self.records and records,
        )


Reader = Callable[[bytes, str, Collection[str]], RawTable]
"""Takes a file's bytes, its name, and the `name_key`s by which to know the header row."""


@lru_cache(maxsize=1 << 14)
def name_key(name: str) -> str:
    """A name without its letter case, spaces and underscores."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold())


def quote(value: object) -> str:
    """The user's text, short and with no control characters, for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:60]}…")


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (", …" if len(names) > 5 else "")


def quote_all(values: Iterable[object], most: int = 20) -> str:
    quoted = [quote(value) for value in values]
    return ", ".join(quoted[:most]) + (", …" if len(quoted) > most else "")
