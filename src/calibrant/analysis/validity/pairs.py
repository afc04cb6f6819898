"""Each edited row beside its original, and what became of every row."""

import polars as pl

from calibrant.analysis.validity.evidence import NOT_APPLICABLE
from calibrant.results.validity import FAMILIES, ORIGINAL, EditCount

UNCHANGED = "input unchanged"
UNPAIRED = "no original"
IS_ORIGINAL = pl.col("family") == ORIGINAL
IS_PAIR = ~IS_ORIGINAL & pl.col("excluded").is_null()
_EXAMPLE_CHARACTERS = 1_500


def paired(scores: pl.DataFrame) -> pl.DataFrame:
    """Adds `change`, `effect`, `unchanged`, and `excluded`: why a row is in no figure."""
    item = ["model", "benchmark", "item"]
    kept = ["input", "input_sha256", "score", "gold", "unit", "slice"]
    originals = scores.filter(IS_ORIGINAL).select(
        *item, pl.col(kept).name.prefix("original_"), has_original=True
    )
    same = (pl.col(name) == pl.col(f"original_{name}") for name in ("input", "input_sha256"))
    unchanged = ~IS_ORIGINAL & pl.col("applied") & pl.any_horizontal(same).fill_null(False)
    difference = pl.col("score") - pl.col("original_score")
    excluded = (
        pl.when(~pl.col("applied"))
        .then(pl.lit(NOT_APPLICABLE))
        .when(pl.col("has_original").is_null())
        .then(pl.lit(UNPAIRED))
        .when(unchanged)
        .then(pl.lit(UNCHANGED))
        .when(pl.col("score").is_null())
        .then(pl.col("missing").fill_null("no score"))
        .when(pl.col("original_score").is_null())
        .then(pl.lit("original has no score"))
    )
    return (
        scores.join(originals, on=item, how="left")
        .with_columns(
            unit=pl.coalesce("original_unit", "item"),
            slice=pl.col("original_slice"),
            unchanged=unchanged,
            excluded=excluded,
            change=difference.abs(),
            # Signed by the original's right score, or flips in the two directions would cancel.
            effect=difference * (2 * pl.col("original_gold").fill_null(1) - 1),
        )
        .sort(*item, "edit")
    )


def edit_counts(rows: pl.DataFrame) -> list[EditCount]:
    """The originals, and then each edit by family."""
    applied = pl.col("applied")
    shown = applied & ~IS_ORIGINAL & pl.col("original_input").is_not_null()
    counts = (
        # An example in which the input did change comes first, and of those a short one.
        rows.sort("unchanged", pl.col("input").str.len_chars() // 200, "item", nulls_last=True)
        .group_by("family", "edit")
        .agg(
            applied=applied.sum(),
            not_applicable=(~applied).sum(),
            unchanged=pl.col("unchanged").sum(),
            unscored=(applied & pl.col("score").is_null()).sum(),
            change=pl.col("change").filter(IS_PAIR).sort().mean(),
            before=pl.col("original_input").filter(shown).first().str.head(_EXAMPLE_CHARACTERS),
            after=pl.col("input").filter(shown).first().str.head(_EXAMPLE_CHARACTERS),
        )
    )
    order = (ORIGINAL, *FAMILIES)
    found = (EditCount(**row) for row in counts.iter_rows(named=True))
    return sorted(found, key=lambda each: (order.index(each.family), each.edit))
