"""The journal: every result of a run, committed to one SQLite file as it arrives."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from calibrant.errors import InputError
from calibrant.store.database import has_tables
from calibrant.store.files import make_folder

FILE_NAME = "journal.sqlite"
FORMAT = 1
_APPLICATION = int.from_bytes(b"CLBR")
_SCHEMA = f"""
BEGIN;
CREATE TABLE entries (
    digest  BLOB NOT NULL UNIQUE,
    model   TEXT NOT NULL,
    key     TEXT NOT NULL,
    request TEXT NOT NULL,
    result  TEXT,
    error   TEXT,
    CHECK ((result IS NULL) != (error IS NULL))
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_ADD = """
INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (digest)
DO UPDATE SET result = excluded.result, error = excluded.error WHERE result IS NULL
"""


class CannotWrite(OSError):
    """The disk is full or failing. All that was committed before is safe."""


@dataclass(frozen=True)
class Entry:
    """One request with its result, or with the error that it last met."""

    digest: bytes
    model: str
    key: str
    request: Mapping[str, Any]
    result: Mapping[str, Any] | None = None
    error: str | None = None


class Journal:
    """Open with `reading` or `writing`. Threads may share it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._turn = threading.Lock()

    @classmethod
    @contextmanager
    def reading(cls, folder: Path) -> Iterator[Self]:
        """Creates nothing and works beside a writer. A folder with no journal reads as empty."""
        path = folder / FILE_NAME
        with _explaining(path):
            if path.exists():
                with closing(_connect(f"{path.resolve().as_uri()}?mode=rw", uri=True)) as database:
                    if _is_journal(database, path):
                        yield cls(database)
                        return
            with closing(_connect(":memory:")) as database:
                database.executescript(_SCHEMA)
                yield cls(database)

    @classmethod
    @contextmanager
    def writing(cls, folder: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[Self]:
        """Waits for any other writer to finish, so that no request is ever made by both."""
        path = folder / FILE_NAME
        make_folder(folder)
        with _explaining(path), _alone(folder, on_wait), closing(_connect(path)) as database:
            if not _is_journal(database, path):
                database.executescript(_SCHEMA)
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            try:
                yield cls(database)
            finally:
                # Leave one file, which opens even in a read-only folder. A reader can prevent it.
                with suppress(sqlite3.OperationalError):
                    database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")

    def add(self, entries: Iterable[Entry]) -> None:
        """Commit all or none. A result replaces an error, and is itself never replaced."""
        rows = [
            (e.digest, e.model, e.key, _encode(e.request), _encode(e.result), _encode(e.error))
            for e in entries
        ]
        try:
            with self._turn, self._database:
                self._database.executemany(_ADD, rows)
        except sqlite3.OperationalError as error:
            raise CannotWrite(f"Cannot write the journal: {error}.") from error

    def succeeded(self, digest: bytes) -> bool | None:
        """None if the request has no entry."""
        row = self._find("result IS NOT NULL", digest)
        return None if row is None else bool(row[0])

    def get(self, digest: bytes) -> Entry | None:
        row = self._find("*", digest)
        return None if row is None else _entry(*row)

    def __iter__(self) -> Iterator[Entry]:
        """Every entry, in order of arrival."""
        return (_entry(*row) for row in self._database.execute("SELECT * FROM entries"))

    def _find(self, columns: str, digest: bytes) -> Any:
        with self._turn:
            query = f"SELECT {columns} FROM entries WHERE digest = ?"
            return self._database.execute(query, (digest,)).fetchone()


def _encode(value: object) -> str | None:
    return None if value is None else json.dumps(value, separators=(",", ":"))


def _entry(digest: bytes, model: str, key: str, *encoded: str | None) -> Entry:
    request, result, error = (json.loads(text or "null") for text in encoded)
    return Entry(digest, model, key, request, result, error)


def _connect(path: str | Path, *, uri: bool = False) -> sqlite3.Connection:
    return sqlite3.connect(path, uri=uri, timeout=60, check_same_thread=False)


def _is_journal(database: sqlite3.Connection, path: Path) -> bool:
    """False for a database with nothing in it yet."""
    refusal = f"{path} is not a Calibrant journal. Choose another folder."
    return has_tables(database, path, _APPLICATION, FORMAT, refusal)


@contextmanager
def _alone(folder: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold SQLite's lock on an empty file: it is portable, and ends with its process."""
    with closing(sqlite3.connect(folder / ".journal.lock", timeout=0)) as lock:
        if not _acquire(lock):
            on_wait()
            while not _acquire(lock):
                time.sleep(0.1)
        yield


def _acquire(lock: sqlite3.Connection) -> bool:
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise CannotWrite(f"Cannot write the journal: {error}.") from error
        raise InputError(f"Cannot use the journal {path}: {error}.") from error
