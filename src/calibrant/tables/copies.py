"""Calibrant's own outputs, found in a folder beside the inputs that they were made from."""

from collections.abc import Sequence

import polars as pl

from calibrant.tables.cells import Column
from calibrant.tables.raw import RawTable
from calibrant.tables.roles import SELF_CONSISTENCY, Roles

SPOT_CHECK_COLUMN = "human_correct"

_SPOT_CHECK = {"item", "question", "gold", "answer", SPOT_CHECK_COLUMN}
_ADDED = ("grade_rule", "agreement", SELF_CONSISTENCY)
_IDENTIFYING = ("model", "item", "answer", "reply", "confidence")


def repeated(tables: Sequence[RawTable]) -> set[int]:
    """The positions of the tables whose rows another of them also holds."""
    inputs = {at: Roles(t, {}) for at, t in enumerate(tables) if not _is_spot_check(t)}
    if not inputs:
        return set()
    for at, copy in list(inputs.items()):
        if at not in inputs or copy.table.log or not set(_ADDED) & set(copy.table.header):
            continue
        originals = [other for other in inputs if other != at and _holds(copy, inputs[other])]
        # The copy adds to its originals, unless its grades replaced their own labels.
        regraded = "grade_rule" in copy.table.header and any(
            inputs[other].has("correct") and "grade_rule" not in tables[other].header
            for other in originals
        )
        for spare in [at] if regraded else originals:
            del inputs[spare]
    return set(range(len(tables))) - set(inputs)


def _is_spot_check(table: RawTable) -> bool:
    return table.header[-1] == SPOT_CHECK_COLUMN and set(table.header) <= _SPOT_CHECK


def _holds(copy: Roles, original: Roles) -> bool:
    header = original.table.header
    if not (original.has("answer", "reply") and set(header) <= set(copy.table.header)):
        return False
    if set(header) == set(copy.table.header) and not (
        "grade_rule" in header and original.has("model")
    ):
        return False  # two models, or two runs, that answered alike
    names = list({header[at] for role in _IDENTIFYING for at in original.candidates(role)})
    ours, theirs = (_text(roles.table, names) for roles in (original, copy))
    return ours.join(theirs, on=names, how="anti", nulls_equal=True).is_empty()


def _text(table: RawTable, names: Sequence[str]) -> pl.DataFrame:
    columns = {name: Column(table, table.header.index(name)).text() for name in names}
    return pl.DataFrame(columns).select(pl.all().str.strip_suffix(".0"))
