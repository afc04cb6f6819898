"""A table as the user gave it, before any column has a meaning."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from calibrant.errors import InputError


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


Reader = Callable[[bytes, str, Collection[str]], RawTable]
"""Takes a file's bytes, its name, and the `name_key`s by which to know the header row."""


def name_key(name: str) -> str:
    """A name without its letter case, spaces and underscores."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold())


def quote(value: object) -> str:
    """The user's text, short and with no control characters, for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:60]}…")


def quote_all(values: Iterable[object], most: int = 20) -> str:
    quoted = [quote(value) for value in values]
    return ", ".join(quoted[:most]) + (", …" if len(quoted) > most else "")
