"""One model's answers as a certificate sees them: one row of each item, and their scores."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from calibrant.analysis.agreement import AnswerMatrix
from calibrant.analysis.groups import Group, all_rows
from calibrant.policy.rule import BINDINGS, weighted_sum
from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.certificate import one_row_per_item
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Answers, Signal, slice_column
from calibrant.tables.cells import BLANK

REPEAT = "repeating an item"
"""Why a row is excluded, where another stands for its item."""


def populations(answers: Answers, *, pooled: bool) -> list[Group]:
    """Each model's rows, or all together. The column "row" is the place in `answers.frame`."""
    everything = all_rows(replace(answers, frame=answers.frame.with_row_index("row")))
    return [everything] if pooled else everything.models()


def names_models(answers: Answers) -> bool:
    """False where the only model is called after its file, which says nothing about it."""
    in_a_column = any("model" in source.columns for source in answers.sources)
    return in_a_column or answers.frame["model"].n_unique() > 1


def one_of_each_item(
    group: Group, among: Booleans, signals: Sequence[Signal], resampler: Resampler
) -> Integers:
    """The places in `group` of one row of each item, drawn from `among` blind to its label."""
    (rows,) = np.nonzero(among)
    if group.items is None or not len(rows):
        return rows
    # Rows of one item are put in an order of their own, so that the file's order does not count.
    content = [signal.column for signal in signals] + ["answer"] * ("answer" in group.frame)
    if len(content) == len(signals) == 1:
        order = group.scores(signals[0])
    elif content and group.frame["item_code"].n_unique() < group.frame.height:
        order = group.frame.select(pl.struct(content).rank("dense")).to_series().to_numpy()
    else:
        order = np.zeros(group.frame.height)
    rng = resampler.rng("one row per item")
    return rows[one_row_per_item(group.items[rows], order[rows], group.surely_correct[rows], rng)]


def agreements(matrix: AnswerMatrix, group: Group) -> Floats:
    """For each row of one model, whether each of `matrix.models` agrees with it."""
    rows, agrees = matrix.agreements(str(group.model))
    return agrees[np.searchsorted(rows, group.frame["row"].to_numpy())]


def scores_of(weights: Iterable[float], values: Iterable[Floats]) -> Floats:
    """What `Policy.decide` computes for each row; NaN where it escalates without a score."""
    with np.errstate(all="ignore"):
        scores = weighted_sum(weights, (each.astype(float, copy=False) for each in values))
    return np.where(np.isfinite(scores), scores, np.nan)


def origins(group: Group) -> dict[str, list[str]]:
    """The values of each column that says what produced the scores."""
    columns = {name: slice_column(name) for name in BINDINGS}
    found = {n: group.frame[c].unique().to_list() for n, c in columns.items() if c in group.frame}
    return {name: named for name, values in found.items() if (named := sorted({*values} - {BLANK}))}
