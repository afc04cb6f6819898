"""What evaluation harnesses write. A new one is a file here and a line in `HARNESSES`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from calibrant.tables.formats import json_rows, read_bytes
from calibrant.tables.formats.json_rows import JsonFile
from calibrant.tables.formats.text import unfenced
from calibrant.tables.logs import batches, inspect_ai, lm_eval, promptfoo, records, uqlm
from calibrant.tables.logs.records import Origin, reporting_damage
from calibrant.tables.raw import Log, RawTable
from calibrant.tables.wishes import Wishes


class Harness(NamedTuple):
    recognises: Callable[[dict[str, Any]], bool]
    """Given the file's first JSON object."""
    read: Callable[[JsonFile, Origin], RawTable]


def _is_own_output(first: dict[str, Any]) -> bool:
    """A result saved from `--json`, or a policy."""
    own = "estimates" in first or str(first.get("kind")).startswith("calibrant")
    return own and isinstance(first.get("format"), int)


def _no_rows(_: JsonFile, origin: Origin) -> RawTable:
    advice = "Calibrant wrote it as a result. Give the answers that it was made from."
    return records.log_table(origin.name, "record", [], Log(empty_advice=advice))


HARNESSES = (
    Harness(_is_own_output, _no_rows),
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
    content = unfenced(content)
    if not json_rows.recognises(content):
        return read_bytes(content, name, wishes.known)
    file = JsonFile(content, name)
    for harness in HARNESSES:
        if harness.recognises(file.first_object):
            with reporting_damage(name):
                return harness.read(file, origin)
    return file.table(wishes.known)
