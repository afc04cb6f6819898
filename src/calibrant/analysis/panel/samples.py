"""Signals from asking one model the same thing several times."""

from functools import cache

import polars as pl

from calibrant.analysis.agreement import comparable_answers, item_codes, questions_by_item
from calibrant.answers.equivalence import group_entropy, self_consistency
from calibrant.results.panel import SELF_CONSISTENCY
from calibrant.tables.answers import Answers, Status

ENTROPY = "answer_entropy"

# A run in which fewer of the items repeat has duplicated ids, and was not sampled.
_REPEATED_SHARE = 0.5


def sample_signals(answers: Answers, is_member: pl.Series) -> pl.DataFrame | None:
    """Each row's self-consistency and its item's entropy; None if no member was sampled."""
    asked = is_member & (answers.frame["status"] != Status.PROVIDER_ERROR.value)
    rows = answers.frame.select("model", item=item_codes(answers)).with_row_index("row")
    rows = rows.with_columns(answer=comparable_answers(answers)).filter(asked)
    if not rows.select("model", "item").is_duplicated().any():
        return None
    repeated = pl.col("row").list.len() > 1
    cells = rows.sort("answer").group_by("model", "item").agg("row", "answer")
    cells = cells.filter(repeated, repeated.mean().over("model") >= _REPEATED_SHARE)
    if cells.is_empty():
        return None

    @cache
    def score(samples: tuple[str, ...], question: str | None) -> tuple[list[float], float | None]:
        shares = self_consistency(samples, question=question)
        # A sample with no answer agrees with nothing, as on a panel.
        return [share or 0.0 for share in shares], group_entropy(samples, question=question)

    questions = questions_by_item(answers)
    shares: list[float] = []
    entropies: list[float | None] = []
    for item, samples in cells.select("item", "answer").iter_rows():
        each, entropy = score(tuple(samples), questions.get(item))
        shares += each
        entropies += [entropy] * len(each)
    sampled = cells["row"].explode()
    return pl.DataFrame(
        pl.repeat(None, answers.frame.height, dtype=pl.Float64, eager=True)
        .scatter(sampled, pl.Series(values, dtype=pl.Float64))
        .alias(name)
        for name, values in {SELF_CONSISTENCY: shares, ENTROPY: entropies}.items()
    )
