"""The confidences in a column of replies. Those that name no scale share one."""

import polars as pl

from calibrant.results.result import Finding
from calibrant.results.wording import counted
from calibrant.tables.cells import Column
from calibrant.tables.raw import RawTable
from calibrant.tables.scales import PERCENT, UNIT, Scale, read_probabilities
from calibrant.tables.signals import CONFIDENCE


def read_stated(
    table: RawTable, stated: pl.DataFrame, declared: Scale | None, models: pl.Series
) -> tuple[pl.Series, Scale, list[Finding]]:
    """`stated` is `Texts.stated`. A reply that names its scale, as "8/10" does, keeps it."""
    if not stated["bare"].count():
        return stated["confidence"], declared or UNIT, []
    strays = _strays(stated, declared, models)
    bare = stated["bare"].set(strays, None)
    if not declared and (stated["out_of"] == 100).any() and not (_on_unit(stated) & ~strays).any():
        declared = PERCENT
    table = table.with_columns({CONFIDENCE: bare})
    column = Column(table, table.find(CONFIDENCE) or 0)
    values, scale, findings = read_probabilities(column, declared, models)
    if strays.any():
        first = strays.arg_true()[0]
        text = (
            f"The replies state their confidence on {scale}. That of "
            f"{counted(int(strays.sum()), 'answer')} seems to be on another scale, and counts as "
            f"missing; the first is {stated['bare'][first]:g}, at {table.place(first)}."
        )
        findings.append(Finding(model=None, code="doubtful_scale", text=text))
    return values.zip_with(stated["bare"].is_not_null(), stated["confidence"]), scale, findings


def _on_unit(stated: pl.DataFrame) -> pl.Series:
    """The numbers written like 0.9 or 1.0."""
    return ((stated["bare"] > 0) & (stated["bare"] == stated["confidence"])).fill_null(False)


def _strays(stated: pl.DataFrame, declared: Scale | None, models: pl.Series) -> pl.Series:
    """Numbers off the scale of the rest. Most of one model's are no strays, and get an error."""
    bare = stated["bare"]
    if declared:
        off = (bare < declared.low) | (bare > declared.high)
    else:
        small, large = _on_unit(stated), bare > 1
        off = small if small.sum() <= large.sum() else large
    rows = pl.DataFrame({"model": models, "off": off.set(bare.is_null(), None)})
    few = pl.col("off").mean().over("model") <= 0.5
    return rows.select(pl.col("off") & few).to_series().fill_null(False)
