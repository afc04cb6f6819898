"""Accounting for every row that was read."""

from collections import Counter

import polars as pl

from calibrant.results.result import RowCounts
from calibrant.tables.answers import Answers, Status


def count_rows(answers: Answers) -> tuple[RowCounts, dict[str, RowCounts]]:
    """The totals, and each model's. A row is used if it has a label and any signal."""
    present = [pl.col(signal.column).is_not_null() for signal in answers.signals]
    kinds = answers.frame.group_by(
        "model",
        "status",
        labelled=pl.col("correct").is_not_null(),
        scored=pl.any_horizontal(present) if present else pl.lit(True),
    ).len()
    signal = answers.signals[0].name if len(answers.signals) == 1 else "signal"
    by_model: dict[str, Counter[str | None]] = {}
    for model, status, labelled, scored, count in kinds.sort("model").iter_rows():
        if labelled and scored:
            reason = None
        elif status != Status.ANSWERED:
            reason = status
        else:
            reason = f"no {signal}" if labelled else "no label"
        by_model.setdefault(model, Counter())[reason] += count
    total = sum(by_model.values(), Counter())
    return _row_counts(total), {model: _row_counts(c) for model, c in by_model.items()}


def _row_counts(by_reason: Counter[str | None]) -> RowCounts:
    excluded = dict(sorted((reason, n) for reason, n in by_reason.items() if reason is not None))
    return RowCounts(read=by_reason.total(), used=by_reason[None], excluded=excluded)
