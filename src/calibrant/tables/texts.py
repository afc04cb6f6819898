"""What a table's words say: answers, gold answers and questions, and what a reply stands in for."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import polars as pl

from calibrant.answers.refusal import is_refusal
from calibrant.answers.reply import parse_reply
from calibrant.tables.cells import Column
from calibrant.tables.decimals import with_decimal_points
from calibrant.tables.distinct import factorise
from calibrant.tables.formats.values import written_list
from calibrant.tables.roles import Roles

_Schema = Mapping[str, type[pl.DataType] | pl.DataType]
_BETWEEN_ALIASES = re.compile(r"\s\|\s")
_AT_ONCE = 10_000  # as Python objects, rows take several times the memory
_REPLY: _Schema = {
    "answer": pl.String,
    "confidence": pl.Float64,
    "truncated": pl.Boolean,
    "bare": pl.Float64,
    "out_of": pl.Int64,
}


class Texts:
    """Each is worked out when first asked for, and once for each distinct text."""

    def __init__(self, roles: Roles) -> None:
        self._roles = roles

    def named(self, name: str) -> pl.Series | None:
        text: pl.Series | None = getattr(self, name)
        return text

    @property
    def has_answers(self) -> bool:
        """Whether answers can be read without a choice by the user."""
        return len(self._roles.candidates("answer") or self._roles.candidates("reply")) == 1

    @property
    def can_be_graded(self) -> bool:
        found = self._roles.candidates
        return bool(found("gold") and (found("answer") or found("reply")))

    @property
    def stands_on_replies(self) -> bool:
        found = self._roles.candidates
        return len(found("reply")) == 1 and not (found("answer") and found("confidence"))

    @cached_property
    def question(self) -> pl.Series | None:
        return self.text("question")

    @cached_property
    def answer(self) -> pl.Series | None:
        given = self.text("answer")
        if not self._roles.candidates("reply"):
            return given
        if given is None:
            return self._replies["answer"]
        # A harness may have extracted an answer from only some of its replies.
        return given.fill_null(self._replies["answer"]) if self._roles.table.log else given

    @cached_property
    def gold(self) -> pl.Series | None:
        position = self._roles.find("gold")
        if position is None:
            return None
        cells = self._roles.table.fetch(position)
        if isinstance(cells.dtype, pl.List) and cells.dtype.inner.is_numeric():
            return cells.cast(pl.List(pl.String))
        text = Column(self._roles.table, position).text()
        if not text.str.contains(r"^\[|\|").any():  # each is a list of itself
            listed = pl.when(text.is_not_null()).then(pl.concat_list(text)).alias("gold")
            return with_decimal_points(pl.select(listed).to_series())
        golds = _map(text, lambda gold: (_aliases(gold),), {"gold": pl.List(pl.String)})["gold"]
        return with_decimal_points(golds)

    @property
    def confidence(self) -> pl.Series:
        """As stated in the replies."""
        if not self._roles.candidates("reply"):
            return pl.repeat(None, self._roles.table.height, dtype=pl.Float64, eager=True)
        return self._replies["confidence"]

    @property
    def stated(self) -> pl.DataFrame:
        """`confidence` as each reply alone suggests, the `bare` number, and what it is `out_of`."""
        return self._replies["confidence", "bare", "out_of"]

    @property
    def truncated(self) -> pl.Series:
        return self._replies["truncated"]

    @property
    def unparsed(self) -> pl.Series:
        assert self.answer is not None
        return self.answer.is_null()

    def refusals(self) -> pl.Series | None:
        if not self.has_answers or self.answer is None:
            return None
        return _map(self.answer, lambda text: (is_refusal(text),), {"is": pl.Boolean})["is"]

    @cached_property
    def _replies(self) -> pl.DataFrame:
        def parse(text: str) -> tuple[Any, ...]:
            answer, confidence, truncated, _, bare, out_of = parse_reply(text)
            return answer, confidence, truncated, bare, out_of

        replies = self.text("reply")
        assert replies is not None
        return _map(replies, parse, _REPLY)

    def text(self, role: str) -> pl.Series | None:
        """A role's own column, as it is written."""
        position = self._roles.find(role)
        return None if position is None else Column(self._roles.table, position).text()


def _map(text: pl.Series, read: Callable[[str], tuple[Any, ...]], schema: _Schema) -> pl.DataFrame:
    distinct, codes = factorise(text)
    nothing = (None,) * len(schema)
    pieces = (distinct.slice(at, _AT_ONCE) for at in range(0, len(distinct) or 1, _AT_ONCE))
    rows = ([nothing if each is None else read(each) for each in some.to_list()] for some in pieces)
    found = pl.concat(pl.DataFrame(some, schema, orient="row") for some in rows)
    return found if len(distinct) == len(text) else found[codes]


def _aliases(gold: str) -> list[str] | None:
    """From a list, however it was saved, or from text with " | " between aliases."""
    listed = written_list(gold)
    if listed is None or not all(isinstance(alias, str) for alias in listed):
        listed = _BETWEEN_ALIASES.split(gold)  # "[0, 1]" is an answer, and not two
    return [alias.strip() for alias in listed if alias.strip()] or None
