"""The review database's file: its format, and who may read it."""

import os
import sqlite3
from pathlib import Path

from calibrant.errors import InputError
from calibrant.gate.defaults import RETENTION_DAYS
from calibrant.store.database import has_tables

FORMAT = 1
_APPLICATION = int.from_bytes(b"CLBQ")
_OWNER_ONLY = 0o600
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS decisions (
    number       INTEGER PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    at           REAL NOT NULL,
    conversation TEXT NOT NULL,
    escalated    INTEGER NOT NULL,
    draw         REAL,  -- set while this is its conversation's one sampled call
    score        REAL,
    surrogate    TEXT NOT NULL,
    fingerprint  TEXT,
    review       TEXT CHECK (review IN ('approved', 'rejected')),
    reviewed_at  REAL,
    decision     TEXT NOT NULL,
    card         TEXT NOT NULL,
    row          TEXT   -- the conversation, kept only for a call that goes to review
);
CREATE TABLE IF NOT EXISTS retention AS SELECT {RETENTION_DAYS} AS days;
CREATE INDEX IF NOT EXISTS by_conversation ON decisions (conversation);
CREATE INDEX IF NOT EXISTS by_age ON decisions (at);
CREATE INDEX IF NOT EXISTS by_fingerprint ON decisions (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX IF NOT EXISTS held ON decisions (number) WHERE escalated AND review IS NULL;
CREATE INDEX IF NOT EXISTS due ON decisions (number) WHERE draw IS NOT NULL AND review IS NULL;
CREATE UNIQUE INDEX IF NOT EXISTS sample ON decisions (conversation) WHERE draw IS NOT NULL;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_SETTINGS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"


def connect(path: Path | None) -> sqlite3.Connection:
    """Makes the file if need be. With no path, the database is in memory."""
    try:
        if path and not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, _OWNER_ONLY))
        database = sqlite3.connect(path or ":memory:", timeout=30, check_same_thread=False)
        try:
            is_new = _is_empty(database, path)
            for suffix in ("", "-wal", "-shm") if path else ():
                if (part := Path(f"{path}{suffix}")).is_file():
                    part.chmod(_OWNER_ONLY)
            database.executescript(f"{_SETTINGS}; {_SCHEMA if is_new else ''}")
        except BaseException:
            database.close()
            raise
    except (OSError, sqlite3.Error) as error:
        why = getattr(error, "strerror", error)
        raise InputError(f"Cannot use {path} as the review database: {why}.") from error
    return database


def _is_empty(database: sqlite3.Connection, path: Path | None) -> bool:
    refusal = f"{path} is not a Calibrant review database. Choose another file."
    return not has_tables(database, path, _APPLICATION, FORMAT, refusal)
