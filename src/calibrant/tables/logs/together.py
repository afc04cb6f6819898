"""What one log says about another that is read with it."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from calibrant.tables.raw import RawTable, some


def reconciled(tables: Sequence[RawTable]) -> dict[int, RawTable]:
    """The tables to keep, by position."""
    return _latest_attempts(_with_models_of_failures(tables))


def _latest_attempts(tables: Sequence[RawTable]) -> dict[int, RawTable]:
    """A retry's log holds the earlier attempt's samples too, as a converted copy does."""
    attempts = defaultdict(list)
    for at, table in enumerate(tables):
        if table.log and table.log.attempt:
            run, began = table.log.attempt
            attempts[run].append((began, at))
    kept = dict(enumerate(tables))
    for *earlier, (_, last) in map(sorted, attempts.values()):
        if names := [kept.pop(at).name for _, at in earlier]:
            text = f"Passed over {some(names)}: {kept[last].name} is a retry or copy of that run."
            kept[last] = kept[last].with_finding("repeated_run", text)
    return kept


def _with_models_of_failures(tables: Sequence[RawTable]) -> Sequence[RawTable]:
    """A batch's file of errors names no model. If the other batches name just one, it is that."""
    models = {
        model
        for table in tables
        if table.log and {"custom_id", "model"} <= set(table.header)
        for model in table.fetch(table.header.index("model")).drop_nulls().unique()
    }
    if len(models) != 1:
        return tables
    return [
        table.with_columns({"model": pl.repeat(min(models), table.height, eager=True)})
        if table.log and set(table.header) == {"custom_id", "status"}
        else table
        for table in tables
    ]
