"""Answer keys: inputs that hold no answers, and lend their columns to those that do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from calibrant.errors import InputError
from calibrant.results.wording import counted
from calibrant.tables.cells import Column
from calibrant.tables.items import read_ids
from calibrant.tables.load import Loaded
from calibrant.tables.raw import RawTable, quote
from calibrant.tables.roles import DEFAULT_SIGNALS, SPELLINGS, Roles

_LABELS = ("correct", "gold")


class Key(NamedTuple):
    loaded: Loaded
    columns: Mapping[str, str]
    """The column that fills each role."""


def join_keys(
    loaded: Sequence[Loaded], mapping: Mapping[str, str], signals: Sequence[str] = ()
) -> tuple[list[Loaded], list[Key]]:
    """The inputs that hold answers, each with what the keys say of its rows; and the keys."""
    inputs = [Roles(each.table, mapping) for each in loaded]
    keys = {at: key for at, roles in enumerate(inputs) if (key := _as_key(roles, inputs, signals))}
    if len(keys) == len(inputs):
        raise InputError(
            f"{loaded[0].name} holds requests, and no replies. Give the batch's results too."
        )
    others = {at: roles for at, roles in enumerate(inputs) if at not in keys}
    for key in keys.values():
        _check_labels_have_one_owner(key, [roles for roles in others.values() if _wants(roles)])
    joined = [
        replace(loaded[at], table=_joined(roles, list(keys.values()))) if keys else loaded[at]
        for at, roles in others.items()
    ]
    return joined, [Key(loaded[at], _used(roles)) for at, roles in keys.items()]


def _used(key: Roles) -> dict[str, str]:
    found = {role: key.candidates(role) for role in ("item", "model", "question", *_LABELS)}
    return {role: key.table.header[at[0]].strip() for role, at in found.items() if at}


def _is_run(roles: Roles) -> bool:
    return roles.table.log is not None and not roles.table.log.requests_only


def _wants(roles: Roles) -> bool:
    """Whether an input would take labels from a key. A harness's gold answers rank below them."""
    return not roles.has("correct") and (_is_run(roles) or not roles.has("gold"))


def _as_key(roles: Roles, inputs: Sequence[Roles], signals: Sequence[str]) -> Roles | None:
    if roles.table.log:
        return None if _is_run(roles) else roles
    spoken = ("reply", *DEFAULT_SIGNALS, *signals)
    others = [o for o in inputs if o is not roles and (_is_run(o) or o.has("answer", *spoken))]
    if not others or roles.has(*spoken) or not roles.has("item", "question", "prompt"):
        return None
    if roles.has("correct"):
        return roles if any(map(_wants, others)) and not roles.has("answer") else None
    if roles.has("gold"):
        return None if roles.has("answer") else roles
    # Beside a harness's replies, a data set's own `answer` column is the gold answer.
    answer = roles.table.find("answer")
    if answer is not None and not roles.has("model") and any(map(_is_run, others)):
        return Roles(roles.table, {**roles.mapping, "gold": roles.table.header[answer]})
    return None


def _check_labels_have_one_owner(key: Roles, takers: Sequence[Roles]) -> None:
    """A gold answer serves every model, but a label judges one answer."""
    matches = (_matches(taker, key) for taker in takers if key.has("correct"))
    judged = [rows.drop_nulls() for rows in matches if rows is not None]
    if judged and pl.concat(judged).is_duplicated().any():
        raise InputError(
            f"{key.table.name} gives one label to several answers. Give both inputs a 'model' "
            "column, or give the gold answers in a column 'gold' in place of the labels."
        )


def _joined(roles: Roles, keys: Sequence[Roles]) -> RawTable:
    table = roles.table
    lent: dict[str, pl.Series] = {}
    used = []
    found = pl.repeat(False, table.height, eager=True)
    for key in keys:
        rows = _matches(roles, key)
        if rows is None or not rows.count():
            continue
        columns = _lent_columns(roles, key)
        if not columns.keys().isdisjoint(_LABELS):
            used.append(key.table.name)
            found |= rows.is_not_null()
        for name, at in columns.items():
            cells = Column(key.table, at).cells.gather(rows)
            if name in lent:
                cells = _merged(lent[name], cells, name, roles, key)
            lent[name] = cells
    labelling = [key.table.name for key in keys if key.has(*_LABELS)]
    if labelling and not used and not roles.has(*_LABELS):
        text = (
            f"No id or question in {table.name} is also in {' or '.join(labelling)}, so nothing "
            "is joined. Give them the same ids, and name the column with --map item=COLUMN."
        )
        table = table.with_finding("key_unmatched", text)
    elif used:
        text = (
            f"Joined {' and '.join(used)} to {int(found.sum()):,} of "
            f"{counted(table.height, 'row')} of {table.name}."
        )
        table = table.with_finding("key_joined", text)
    return table.with_columns(lent)


def _merged(first: pl.Series, second: pl.Series, name: str, roles: Roles, key: Roles) -> pl.Series:
    if first.dtype != second.dtype:
        first, second = first.cast(pl.String), second.cast(pl.String)
    if name in _LABELS and (differs := (first != second).fill_null(False)).any():
        raise InputError(
            f"{key.table.name} and another input give different values of {quote(name)} for "
            f"{roles.table.place(differs.arg_true()[0])}. Give only the one that belongs to it."
        )
    return first.fill_null(second)


def _lent_columns(roles: Roles, key: Roles) -> dict[str, int]:
    """The key's columns that the answers lack. Labels and gold answers go by their roles' names."""
    lent = {
        role: at
        for role in (*_LABELS, "question")
        if (_wants(roles) if role == "correct" else not roles.has(role))
        and (at := key.find(role)) is not None
    }
    taken = {at for role in SPELLINGS for at in key.candidates(role)}
    return lent | {
        name: at
        for at, name in enumerate(key.table.header)
        if name and at not in taken and roles.table.find(name) is None
    }


def _matches(roles: Roles, key: Roles) -> pl.Series | None:
    """For each row, the key's row with its id (or else its question), and its model if both say."""
    for role in ("item", "question"):
        ours, theirs = _join_column(roles, role), _join_column(key, role)
        if ours is not None and theirs is not None:
            break
    else:
        return None
    left, right = pl.DataFrame({"on": ours}), pl.DataFrame({"on": theirs})
    for name in ("model", "task", "epoch"):
        ours, theirs = _join_column(roles, name), _join_column(key, name)
        if ours is not None and theirs is not None and key.has(*_LABELS):
            left, right = (
                left.with_columns(ours.alias(name)),
                right.with_columns(theirs.alias(name)),
            )
    on = left.columns
    said = {
        role: Column(key.table, at).text() for role in _LABELS if (at := key.find(role)) is not None
    }
    right = right.with_columns(**said).with_row_index().drop_nulls(on)
    right = right.unique([*on, *said], keep="first", maintain_order=True)
    if not (first := right.select(pl.struct(on).is_first_distinct()).to_series()).all():
        row = right.filter(~first).row(0, named=True)
        raise InputError(
            f"{key.table.place(row['index'])} gives {quote(row['on'])} a second, different answer. "
            "Give each id one row, with aliases in a list or separated by ' | '."
        )
    return left.join(right, on=on, how="left", maintain_order="left")["index"]


def _join_column(roles: Roles, name: str) -> pl.Series | None:
    position = roles.named(name)
    if position is None and name == "question":
        position = roles.table.find("prompt")
    if position is None:
        return None
    return read_ids(Column(roles.table, position)).cast(pl.String)
