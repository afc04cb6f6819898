"""One model's accuracy by domain, from any table of answers."""

import re
from typing import NamedTuple

import polars as pl

from calibrant.analysis.model_names import names_of
from calibrant.batteries.profile import MAX_DOMAINS, MAX_VERSIONS, Domain, same_spelling, topic
from calibrant.errors import InputError
from calibrant.results.wording import counted
from calibrant.tables.answers import Answers, Status, slice_column
from calibrant.tables.cells import BLANK
from calibrant.tables.raw import quote, quote_all

_DATED = re.compile(r"(.+?)(-\d{4}-?\d\d-?\d\d)")


class Measured(NamedTuple):
    model: str
    """The name that the profile is bound to."""
    rows: pl.DataFrame
    version: str | None = None
    """Where the table names the model by a dated version, as providers' logs do."""


def rows_of(answers: Answers, model: str | None) -> Measured:
    """`model` may add a provider to the table's name, or leave out its provider or its date."""
    names = answers.frame["model"].unique().cast(pl.String).sort().to_list()
    if not any("model" in source.columns for source in answers.sources) and len(names) == 1:
        return Measured(model or names[0], answers.frame)
    if model is None and len(names) > 1:
        raise InputError(f"A profile is of one model. Give --model, one of: {quote_all(names)}.")
    wanted = same_spelling(model or names[0])

    def is_meant(name: str) -> bool:
        return name in names_of(wanted) or wanted in names_of(same_spelling(name))

    dated = filter(None, map(_DATED.fullmatch, names))
    found = (
        [(name, "") for name in names if same_spelling(name) == wanted]
        or [(name, "") for name in names if is_meant(name)]
        or [(each[1], each[2]) for each in dated if is_meant(each[1])]
    )
    if len(found) != 1:
        raise InputError(f"No one model is {quote(wanted)}. Choose from: {quote_all(names)}.")
    ((name, date),) = found
    bound = max(name, wanted, key=len)
    version = bound.partition("@http")[0].split("/", 1)[-1] + date if date else None
    return Measured(bound, answers.frame.filter(pl.col("model") == name + date), version)


def versions_in(rows: pl.DataFrame, column: str) -> tuple[str, ...] | None:
    names = set(rows[slice_column(column)].drop_nulls().unique().cast(pl.String)) - {BLANK}
    if len(names) > MAX_VERSIONS:
        raise InputError(
            f"A profile is of one model, and {column} names {len(names):,}; the limit is"
            f" {MAX_VERSIONS}. Give the rows of one."
        )
    return tuple(sorted(names)) or None


def accuracy_by_domain(rows: pl.DataFrame, by: str) -> tuple[tuple[Domain, ...], list[str]]:
    """The domains, and a line for each kind of row left out. A refusal is not a right answer."""
    column = pl.col(slice_column(by)).cast(pl.String)
    right = pl.coalesce("correct", pl.when(pl.col("status") == Status.REFUSAL.value).then(False))
    rows = rows.select(domain=column, right=right)
    graded = rows.drop_nulls("right")
    named = graded.filter(pl.col("domain") != BLANK)
    if not 1 <= (count := named["domain"].n_unique()) <= MAX_DOMAINS:
        raise InputError(
            f"A profile needs graded answers in 1 to {MAX_DOMAINS} domains, and {quote(by)} has"
            f" them in {count:,}. Give rows with labels, or another column with --by."
        )
    tidy = pl.col("domain").replace({name: topic(name) for name in named["domain"].unique()})
    tallies = named.group_by(tidy).agg(pl.col("right").sum(), pl.len()).sort("domain")
    left_out = {"label": rows.height - graded.height, by: graded.height - named.height}
    return (
        tuple(Domain(name=name, accuracy=k / n, n=n) for name, k, n in tallies.iter_rows()),
        [f"{counted(n, 'row')} with no {what}" for what, n in left_out.items() if n],
    )
