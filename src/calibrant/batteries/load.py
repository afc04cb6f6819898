"""Any source of questions as a `QuestionSet`."""

import hashlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from calibrant.batteries import builtin, published
from calibrant.batteries.download import fetch
from calibrant.batteries.published import Published
from calibrant.batteries.questions import ABSTENTION, QuestionSet
from calibrant.batteries.table import read_questions
from calibrant.errors import InputError
from calibrant.tables.formats import read_bytes
from calibrant.tables.load import Input, load
from calibrant.tables.raw import RawTable, name_key, quote
from calibrant.tables.roles import KNOWN_NAMES, check_mapping
from calibrant.tables.wishes import Wishes


def load_questions(
    source: Input,
    *,
    items: int | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
) -> QuestionSet:
    """Questions from `builtin`, a published set's name, a file or a frame.

    `items` takes a seeded sample, and `columns` names the column for a role, as `--map` does.

    >>> len(load_questions("builtin")), len(load_questions("builtin", items=50))
    (315, 50)
    """
    if items is not None and items < 1:
        raise InputError(f"The number of items must be at least 1, not {items}.")
    key = name_key(source) if isinstance(source, str) else None
    if key == builtin.NAME:
        return builtin.generate(items, seed)
    named = {name_key(one.name): one for one in published.SETS}
    questions = _by_name(named[key]) if key in named else _from_input(source, columns or {})
    return questions if items is None else questions.sample(items, seed)


def is_name(source: str) -> bool:
    """Whether it names a set of questions, and not a file."""
    return name_key(source) in {builtin.NAME, *(name_key(one.name) for one in published.SETS)}


def _from_input(source: Input, columns: Mapping[str, str]) -> QuestionSet:
    if isinstance(source, str) and source != "-" and not Path(source).expanduser().exists():
        names = ", ".join([builtin.NAME, *(one.name for one in published.SETS if one.url)])
        raise InputError(f"There is no file {quote(source)}. Give a table, or one of: {names}.")
    (loaded,) = load([source], Wishes.of(columns=columns))
    table, sha256 = loaded.table, loaded.sha256
    if columns:
        return _question_set(table, sha256, None, check_mapping(columns, [table]))
    layout = next((one for one in published.SETS if one.recognises(table, sha256)), None)
    return _question_set(table, sha256, layout, {})


def _by_name(wanted: Published) -> QuestionSet:
    if wanted.url is None:
        raise InputError(f"{wanted.name} is not downloaded for you. Give the path of your copy.")
    file_name = wanted.name + PurePosixPath(wanted.url).suffix

    def read(content: bytes) -> QuestionSet:
        sha256 = hashlib.sha256(content).hexdigest()
        if wanted.sha256 not in (None, sha256):
            raise InputError("its checksum is not the published file's")
        table = read_bytes(content, file_name, KNOWN_NAMES)
        if not wanted.has_columns(table) or table.height < wanted.least_rows:
            raise InputError("it lacks the published file's columns or rows")
        return _question_set(table, sha256, wanted, {})

    return fetch(wanted.url, file_name, read, "instead of the name")


def _question_set(
    table: RawTable, sha256: str | None, layout: Published | None, mapping: Mapping[str, str]
) -> QuestionSet:
    questions = read_questions(layout.as_questions(table) if layout else table, mapping)
    return QuestionSet(
        name=layout.name if layout else table.name,
        questions=questions,
        abstention=ABSTENTION if any(one.unanswerable for one in questions) else None,
        source_sha256=sha256,
        credit=layout.credit if layout else None,
    )
