"""Which files a folder stands for."""

import os
from collections.abc import Iterator
from pathlib import Path

from calibrant.store.journal import FILE_NAME
from calibrant.tables import limits
from calibrant.tables.formats import FORMATS
from calibrant.tables.logs.lm_eval import samples_beside
from calibrant.tables.raw import RawTable
from calibrant.tables.roles import DEFAULT_SIGNALS, Roles
from calibrant.tables.wishes import Wishes

RUN_ANSWERS = "answers.parquet"
"""A run's table. The other files of its folder are not inputs."""

_RUN_RECORDS = {"ask.json", "probe.json", "ladder.json", FILE_NAME}
_VALIDITY_FILES = ("validity.json", "scores.jsonl", "to_label.csv")
_SUFFIXES = {".eval"}.union(*(each.suffixes for each in FORMATS))
# Inspect's indexes of a folder of logs.
_INDEXES = {"logs.json", "listing.json", "eval-set.json"}


def files_in(folder: Path) -> list[Path]:
    """The tables and logs in a folder and those below it, in order, leaving out hidden ones."""
    files = []
    for path in _walk(folder):
        files.append(path)
        limits.check_limit(str(folder), len(files), limits.MAX_FILES, "files", "Give a part of it.")
    return files


def is_validity_run(folder: Path) -> bool:
    return all((folder / name).is_file() for name in _VALIDITY_FILES[:2])


def holds_answers(table: RawTable, wishes: Wishes) -> bool:
    """Whether a file that was found in a folder is an input, and not settings or a summary."""
    if not table.height or table.log:
        return bool(table.height)
    named = set(wishes.named) - set(wishes.by)
    return Roles(table, {}).has("correct", "gold", "answer", "reply", *DEFAULT_SIGNALS, *named)


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for root, folders, names in os.walk(folder, onerror=fail):
        if RUN_ANSWERS in names and not _RUN_RECORDS.isdisjoint(names):
            folders.clear()
            yield Path(root, RUN_ANSWERS)
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        own = _VALIDITY_FILES if is_validity_run(Path(root)) else ()
        for name in sorted(set(names).difference(own)):
            path = Path(root, name)
            wanted = path.suffix.lower() in _SUFFIXES and name not in _INDEXES
            if wanted and not name.startswith((".", "~$")) and not samples_beside(path):
                yield path
