"""Repeated samples of one item, as rows or as a list in one row, and how far they agree."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from calibrant.answers.equivalence import equivalent, self_consistency
from calibrant.answers.logprobs import mean_of_present
from calibrant.answers.reply import parse_reply
from calibrant.errors import InputError
from calibrant.tables import limits
from calibrant.tables.answers import NO_REPLY
from calibrant.tables.distinct import all_differ
from calibrant.tables.formats.values import to_column, written_list
from calibrant.tables.raw import RawTable, name_key, quote
from calibrant.tables.roles import DEFAULT_SIGNALS, LAST_RESORTS, SELF_CONSISTENCY, Roles, spells

Lists = Sequence[Sequence[Any] | None]

_FOR_EACH_SAMPLE = (
    *("reply", "answer", "correct", "status", "refusal", "grade_certainty", "grade_rule"),
    *DEFAULT_SIGNALS,
)
_PLURALS = {name_key(name) for role in ("reply", "answer") for name in LAST_RESORTS[role]}
_TOO_MANY = "Name the column that tells items apart with --map item=COLUMN."


def among_rows(frame: pl.DataFrame, answers: pl.Series, questions: pl.Series) -> pl.Series:
    """For each row, the share of the other rows of its model and item that give its answer."""
    groups = (
        frame.select("model", "item", "status", answer=answers, question=questions)
        .with_row_index()
        .filter(pl.col("item").is_not_null(), ~pl.col("status").is_in(NO_REPLY))
        .group_by("model", "item")
        .agg("index", "answer", pl.col("question").min())
        .filter(pl.col("index").list.len() > 1)
    )
    rows = [row for group in groups["index"].to_list() for row in group]
    shares = [share for group in groups["answer", "question"].rows() for share in _shares(*group)]
    missing = pl.repeat(None, frame.height, dtype=pl.Float64, eager=True)
    return missing.scatter(rows, pl.Series(shares, dtype=pl.Float64)) if rows else missing


def sampled_by_design(frame: pl.DataFrame) -> pl.Series:
    """The rows of the models whose items mostly repeat, and not just a few that came up twice."""
    if all_differ(frame["item"]):
        return pl.repeat(False, frame.height, eager=True)
    if frame.select("model", "item").hash_rows().n_unique() == frame.height:  # quick, and usual
        return pl.repeat(False, frame.height, eager=True)
    repeated = pl.struct("model", "item").is_duplicated() & pl.col("item").is_not_null()
    marked = frame.select("model", repeated=repeated)
    return marked.select(pl.col("repeated").mean().over("model") > 0.5).to_series()


def counts(roles: Roles) -> pl.Series | None:
    """How many rows each row becomes in `spread`; None where the rows stay as they are."""
    listed = _listed(roles)
    return _counts(roles.table, listed) if listed and not _labelled_once(roles, listed) else None


def spread(roles: Roles, *, compare: bool = True) -> RawTable:
    """The table with no samples left in lists: each gets a row, or they become a signal.

    Without `compare`, that signal is left out.
    """
    table, listed = roles.table, _listed(roles)
    if not listed:
        return _with_further_samples(roles) if compare else table
    if _labelled_once(roles, listed):
        return _summarised(roles, listed, compare=compare)
    sizes = _counts(table, listed)
    limits.check_shape(table.name, int(sizes.sum()), 1)
    rows = pl.Series([row for row, size in enumerate(sizes) for _ in range(size)], dtype=pl.UInt32)
    columns = {
        table.header[at]: to_column(
            [v for cell, size in zip(cells, sizes, strict=True) for v in cell or [None] * size]
        )
        for at, cells in listed.items()
    }
    if not roles.candidates("item") and not roles.candidates("question"):
        columns["id"] = rows
    return table.take(rows).with_columns(columns)


def _shares(answers: Sequence[str | None], question: str | None = None) -> list[float | None]:
    distinct = len(set(answers))
    limits.check_limit("One item", distinct, limits.MAX_SAMPLES, "different answers", _TOO_MANY)
    return self_consistency(answers, question=question)


def _listed(roles: Roles) -> dict[int, Lists]:
    """The columns that hold a value for each sample, by position."""
    table = roles.table
    words = [found[0] for role in ("answer", "reply") if len(found := roles.candidates(role)) == 1]
    rivals = [at for at, name in enumerate(table.header) if spells(name, "answer")]
    if not roles.is_mapped("answer"):
        words += rivals  # a list called "answer" beside one prediction holds the gold aliases
    if not words or any(
        _lists(table, at, written=name_key(table.header[at]) in _PLURALS) is None for at in words
    ):
        return {}
    positions = [roles.named(name) for name in _FOR_EACH_SAMPLE]
    found_lists = {at: _lists(table, at, written=True) for at in positions if at is not None}
    return {at: cells for at, cells in found_lists.items() if cells is not None}


def _lists(table: RawTable, position: int, *, written: bool) -> Lists | None:
    """A column's cells, if they are lists or, with `written`, the text of lists."""
    cells = table.fetch(position)
    if isinstance(cells.dtype, pl.List | pl.Array):
        return None if cells.dtype.inner.is_nested() else cells.to_list()
    if not written or cells.dtype != pl.String:
        return None
    lists = []
    for text in cells:
        lists.append(written_list(text) if text else None)
        if text and lists[-1] is None:
            return None
    return lists if any(lists) else None


def _labelled_once(roles: Roles, listed: dict[int, Lists]) -> bool:
    return any(at not in listed for at in roles.candidates("correct"))


def _counts(table: RawTable, listed: dict[int, Lists]) -> pl.Series:
    sizes = []
    for row, cells in enumerate(zip(*listed.values(), strict=True)):
        lengths = {len(cell) for cell in cells if cell}
        if len(lengths) > 1:
            found = (
                f"{len(cell)} in {quote(table.header[at])}"
                for at, cell in zip(listed, cells, strict=True)
                if cell
            )
            raise InputError(
                f"{table.place(row)} has lists of different lengths: {', '.join(found)}. "
                "Give each a value for every sample, or null."
            )
        sizes.append(max(lengths, default=1))
    return pl.Series(sizes, dtype=pl.UInt32)


def _summarised(roles: Roles, listed: dict[int, Lists], *, compare: bool) -> RawTable:
    """With one label for the row, nothing says which sample it judges: all count alike."""
    table, answer = roles.table, roles.find("answer")
    words = roles.find("reply") if answer is None else answer
    assert words is not None
    try:
        columns = {
            table.header[at]: to_column([_mean(cell or ()) for cell in listed[at]])
            for name in DEFAULT_SIGNALS
            if (at := roles.named(name)) is not None and at in listed
        }
    except (OverflowError, ValueError):
        raise InputError(
            f"{table.name} has samples with signals too large to average. Give finite numbers."
        ) from None
    if compare:
        samples = [_answers(cell or (), parse=answer is None) for cell in listed[words]]
        columns[SELF_CONSISTENCY] = to_column([_mean(_shares(each)) for each in samples])
    text = (
        f"Each row of {table.name} has several samples and one label, so its signals are means "
        "over the samples. To audit each sample, give a list of labels, or the gold answer."
    )
    header = ["" if at in listed else name for at, name in enumerate(table.header)]
    return replace(table, header=header).with_columns(columns).with_finding("one_label", text)


def _with_further_samples(roles: Roles) -> RawTable:
    """Add the share of each row's `samples` that give the row's own answer."""
    table, position = roles.table, roles.find("samples")
    if position is None or table.find(SELF_CONSISTENCY) is not None:
        return table
    answer = roles.find("answer")
    own = roles.find("reply") if answer is None else answer
    lists = _lists(table, position, written=True)
    if own is None or lists is None:
        return table
    shares = []
    for given, cell in zip(_answers(table.fetch(own), parse=answer is None), lists, strict=True):
        others = [sample for sample in _answers(cell or (), parse=True) if sample]
        shares.append(_mean(equivalent(given, sample) for sample in others) if given else None)
    return table.with_columns({SELF_CONSISTENCY: pl.Series(shares, dtype=pl.Float64)})


def _answers(values: Iterable[object], *, parse: bool) -> list[str | None]:
    texts = (None if value is None else str(value) for value in values)
    return [parse_reply(text).answer if parse and text else text for text in texts]


def _mean(values: Iterable[object]) -> float | None:
    return mean_of_present(v if isinstance(v, int | float) else None for v in values).value
