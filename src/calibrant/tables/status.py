"""What became of each request, from the `status` and `refusal` columns."""

import polars as pl

from calibrant.tables.answers import Status
from calibrant.tables.cells import BLANK, MISSING, Column, categories_of
from calibrant.tables.raw import name_key

STATUS = pl.Enum([status.value for status in Status])

_SPELLINGS = {
    Status.ANSWERED: ("ok", "success", "succeeded", "completed", "done", "stop", BLANK, *MISSING),
    Status.REFUSAL: ("refused", "abstained", "abstain"),
    Status.UNPARSED: ("unparsed", "parse error", "unparseable"),
    Status.TRUNCATED: ("max tokens",),
    Status.PROVIDER_ERROR: ("api error", "rate limited"),
    Status.NOT_RUN: (),
}
_CLEAR = {name_key(name): key for key, names in _SPELLINGS.items() for name in (key, *names)}
# Beside "pass" and "fail", these would describe the answer and not the request.
_IN_CONTEXT = {
    "error": Status.PROVIDER_ERROR,
    "timeout": Status.PROVIDER_ERROR,
    "length": Status.TRUNCATED,
}


def all_answered(height: int) -> pl.Series:
    return pl.repeat(Status.ANSWERED.value, height, dtype=STATUS, eager=True)


def read_status(column: Column) -> pl.Series | None:
    """Each row's status, or None for a column that is about something else."""
    values = column.categories()
    keys = [name_key(value) for value in categories_of(values)]
    meanings = _CLEAR | _IN_CONTEXT
    if not all(key in meanings for key in keys):
        meanings = _CLEAR
    statuses = [meanings.get(key, Status.ANSWERED).value for key in keys]
    if set(statuses) == {Status.ANSWERED} and not all(key in meanings for key in keys):
        return None
    return pl.Series(statuses, dtype=STATUS).gather(values.to_physical())


def with_status(status: pl.Series, rows: pl.Series, new: Status) -> pl.Series:
    """Give `rows` a new status, unless something is already known to have happened to them."""
    changed = rows.fill_null(False) & (status == Status.ANSWERED.value)
    value = pl.lit(new.value, dtype=STATUS)
    return pl.select(pl.when(changed).then(value).otherwise(status)).to_series()
