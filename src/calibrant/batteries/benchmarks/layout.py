"""A benchmark's files: how they are recognised, fetched and read."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any, Generic, TypeVar

from calibrant.batteries.benchmarks.benchmark import Benchmark, Item
from calibrant.batteries.download import fetch
from calibrant.batteries.lots import lot
from calibrant.errors import InputError
from calibrant.results.validity import Archetype, Baseline
from calibrant.tables.cells import Column
from calibrant.tables.formats import read_bytes
from calibrant.tables.load import Loaded
from calibrant.tables.raw import RawTable, name_key, quote_all

Row = Mapping[str, Any]
Record = TypeVar("Record")


@dataclass(frozen=True, kw_only=True)
class Layout(Generic[Record]):
    name: str
    expected: str
    """The file that users should bring, in words."""
    columns: Sequence[str]
    read: Callable[[Row], Record]
    build: Callable[[Sequence[Record]], Benchmark]
    archetype: Archetype | None = None
    baseline: Baseline | None = None
    downloads: Mapping[str, str | None] = field(default_factory=dict)
    """Each file's address, with its SHA-256 where that is known."""

    def fits(self, table: RawTable) -> bool:
        present = {name_key(name.partition(".")[0]) for name in table.header}
        present |= set(map(name_key, table.header))
        return present >= set(map(name_key, self.columns))

    @property
    def expectation(self) -> str:
        return f"{self.name} expects {self.expected}, with {quote_all(self.columns)}"

    def load(self, files: Sequence[Loaded]) -> Benchmark:
        """From these files or, given none, from the published ones."""
        files = files or [
            fetch(
                url,
                f"{self.name}-{PurePosixPath(url).name}",
                partial(self._checked, url),
                "with --data",
            )
            for url in self.downloads
        ]
        benchmark = self.build([record for file in files for record in self._records(file.table)])
        sources = [file.source({}) for file in files]
        return replace(benchmark, archetype=self.archetype, baseline=self.baseline, sources=sources)

    def _checked(self, url: str, content: bytes) -> Loaded:
        sha256, name = hashlib.sha256(content).hexdigest(), PurePosixPath(url).name
        if self.downloads[url] not in (None, sha256):
            raise InputError("its checksum is not the published file's")
        table = read_bytes(content, name, set(map(name_key, self.columns)))
        if not self.fits(table):
            raise InputError("it lacks the published file's columns")
        return Loaded(table, url, sha256=sha256)

    def _records(self, table: RawTable) -> Iterator[Record]:
        if not table.height:
            raise InputError(f"{table.name} has no rows. {self.expectation}.")
        for at, row in enumerate(_rows(table, self.columns)):
            try:
                yield self.read(row)
            except InputError as error:
                raise InputError(f"{table.place(at)}: {error}") from error
            except (ValueError, TypeError, LookupError, AttributeError) as error:
                raise InputError(
                    f"{table.place(at)} has a missing or unexpected value. {self.expectation}."
                ) from error


def id_from(*texts: str) -> str:
    """For a file with no ids, where a position would change with the order of the rows."""
    return lot(*texts).hex()[:12]


def distinct(items: Sequence[Item]) -> list[Item]:
    """An item that a file holds twice, word for word, is one item."""
    return list({repr(item): item for item in items}.values())


def _rows(table: RawTable, columns: Sequence[str]) -> Iterator[Row]:
    if table.records:
        keys = {name: name_key(name) for name in columns}
        for record in table.records():
            if not keys.keys() <= record.keys():
                by_key = {name_key(key): cell for key, cell in record.items()}
                record = {name: by_key.get(key) for name, key in keys.items()}
            yield record
        return
    places = [table.find(name) for name in columns]
    cells = [[None] * table.height if at is None else Column(table, at).text() for at in places]
    yield from (dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True))
