"""What evaluation harnesses write. A new one is a file here and a line in `HARNESSES`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from calibrant.tables.formats import json_rows, read_bytes
from calibrant.tables.formats.json_rows import JsonFile
from calibrant.tables.logs import batches, inspect_ai, lm_eval, promptfoo, uqlm
from calibrant.tables.logs.records import Origin, reporting_damage
from calibrant.tables.raw import RawTable
from calibrant.tables.wishes import Wishes


class Harness(NamedTuple):
    recognises: Callable[[dict[str, Any]], bool]
    """Given the file's first JSON object."""
    read: Callable[[JsonFile, Origin], RawTable]


HARNESSES = (
    Harness(inspect_ai.recognises, inspect_ai.read),
    Harness(lm_eval.recognises, lm_eval.read),
    Harness(batches.recognises, batches.read),
    Harness(batches.recognises_requests, batches.read_requests),
    Harness(promptfoo.recognises, promptfoo.read),
    Harness(uqlm.recognises, uqlm.read),
)


def read_file(content: bytes, name: str, path: Path | None, wishes: Wishes) -> RawTable:
    """A file as a harness's log if it is one, and otherwise as a table."""
    origin = Origin(name, path, wishes)
    if inspect_ai.is_archive(content, name):
        with reporting_damage(name):
            return inspect_ai.read_archive(content, origin)
    if not json_rows.recognises(content):
        return read_bytes(content, name, wishes.known)
    file = JsonFile(content, name)
    for harness in HARNESSES:
        if harness.recognises(file.first_object):
            with reporting_damage(name):
                return harness.read(file, origin)
    return file.table(wishes.known)
