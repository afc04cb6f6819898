"""Questions from a table with a `question` and a `gold` column."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any

import polars as pl

from calibrant.batteries.questions import ABSTENTION, Question, text_id
from calibrant.errors import InputError
from calibrant.tables.cells import Column
from calibrant.tables.formats.parquet import as_parquet
from calibrant.tables.items import read_ids
from calibrant.tables.raw import RawTable, name_key, quote, quote_all
from calibrant.tables.roles import KNOWN_NAMES, Roles
from calibrant.tables.texts import Texts

# With no model's answer in the table, these can only mean the question and its right answer.
_LAST_RESORTS = {"question": ("prompt", "input"), "gold": ("answer", "answers")}
_ROWS_AT_ONCE = 5000


def read_questions(table: RawTable, mapping: Mapping[str, str]) -> Sequence[Question]:
    roles = _roles(table, mapping)
    question, gold, item = roles.find("question"), roles.find("gold"), roles.find("item")
    assert question is not None
    assert gold is not None
    flag = table.find("unanswerable")
    if not table.height:
        raise InputError(f"{table.name} has no questions. Add a row for each under the header.")

    texts = Column(table, question).text()
    _require(table, texts.is_not_null(), "has no question. Write one, or remove the row.")
    golds = Texts(roles).gold
    assert golds is not None
    unanswerable = (golds.list.join("|") == ABSTENTION).fill_null(False)
    if flag is not None:
        column = Column(table, flag)
        flags, unclear = column.labels()
        column.reject(unclear, "is neither true nor false.")
        unanswerable |= flags.fill_null(False)
    _require(
        table,
        golds.is_not_null() | unanswerable,
        f"has no gold answer. Write one, or {ABSTENTION} if the question has none.",
    )
    ids = _ids(table, item, texts)
    others = _other_columns(table, used={question, gold, item, flag})
    columns = [ids, texts, golds, unanswerable, *others.values()]
    return _Rows(pl.DataFrame({str(at): cells for at, cells in enumerate(columns)}), list(others))


class _Rows(Sequence[Question]):
    """Questions kept compressed, and made as they are asked for, since a run holds them all."""

    def __init__(self, frame: pl.DataFrame, others: list[str]) -> None:
        self._height, self._others = frame.height, others
        self._pieces = [as_parquet(piece) for piece in frame.iter_slices(_ROWS_AT_ONCE)]

    def __len__(self) -> int:
        return self._height

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __iter__(self) -> Iterator[Question]:
        for piece in self._pieces:
            yield from starmap(self._question, pl.read_parquet(piece).iter_rows())

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return tuple(self)[at]
        piece, row = divmod(range(self._height)[at], _ROWS_AT_ONCE)
        return self._question(*pl.read_parquet(self._pieces[piece]).row(row))

    def _question(self, id_: str, text: str, gold: list[str], trap: bool, *cells: Any) -> Question:
        return Question(
            id=id_,
            question=text,
            gold=(ABSTENTION,) if trap else tuple(gold),
            unanswerable=trap,
            columns=dict(zip(self._others, cells, strict=True)),
        )


def _roles(table: RawTable, mapping: Mapping[str, str]) -> Roles:
    found, mapping = Roles(table, mapping), dict(mapping)
    for role, names in _LAST_RESORTS.items():
        if found.find(role) is None:
            name = next((name for name in names if table.find(name) is not None), None)
            if name is None:
                raise InputError(
                    f"{table.name} has no {role} column, only {quote_all(table.header)}. "
                    f"Add one, or name yours with --map {role}=COLUMN."
                )
            if role == "gold" and found.candidates("correct"):
                raise InputError(
                    f"{table.name} has graded rows, so {quote(name)} may be a model's answer. "
                    f"Add a gold column or, if these are the right answers, use --map gold={name}."
                )
            mapping[role] = name
    return Roles(table, mapping)


def _ids(table: RawTable, position: int | None, texts: pl.Series) -> pl.Series:
    if position is None:
        pieces = (texts.slice(at, _ROWS_AT_ONCE) for at in range(0, len(texts), _ROWS_AT_ONCE))
        ids = pl.concat([pl.Series(list(map(text_id, piece))) for piece in pieces])
    else:
        ids = read_ids(Column(table, position)).cast(pl.String)
        _require(table, ids.is_not_null(), "has no id. Give every row one, or remove the column.")
    if not (new := ids.is_first_distinct()).all():
        again = (~new).arg_true()[0]
        first = (ids == ids[again]).arg_true()[0]
        what = "question" if position is None else f"id {quote(ids[again])}"
        raise InputError(
            f"{table.place(again)} repeats the {what} of {table.row_word} "
            f"{table.row_numbers[first]}. Remove one, or give each its own id."
        )
    return ids


def _other_columns(table: RawTable, used: set[int | None]) -> dict[str, pl.Series]:
    columns = {}
    for position, name in enumerate(table.header):
        if position in used or not name.strip():
            continue
        table.find(name)  # refuses a repeated name
        column = Column(table, position)
        dtype = column.cells.dtype
        plain = dtype.is_integer() or dtype.is_float() or dtype == pl.Boolean
        # An old `confidence` or `correct` must not pass for the new run's.
        name = f"source_{column.name}" if name_key(name) in KNOWN_NAMES else column.name
        while name in columns:
            name = f"source_{name}"
        columns[name] = column.cells if plain else column.text()
    return columns


def _require(table: RawTable, good: pl.Series, complaint: str) -> None:
    if not good.all():
        raise InputError(f"{table.place((~good).arg_true()[0])} {complaint}")
