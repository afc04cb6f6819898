"""Telling one of Calibrant's SQLite files from any other, before it is read or written."""

import sqlite3
from pathlib import Path

from calibrant.errors import InputError


def has_tables(
    database: sqlite3.Connection, path: Path | None, application: int, newest: int, refusal: str
) -> bool:
    """False while it is empty. Refuses another application's file, and a format after `newest`."""
    owner, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and owner != application:
        raise InputError(refusal)
    if tables and version > newest:
        raise InputError(f"{path} was written by a newer Calibrant. Upgrade to open it.")
    return bool(tables)
