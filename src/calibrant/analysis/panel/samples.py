"""Signals from asking one model the same thing several times."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
import polars as pl

from calibrant.analysis.agreement import comparable_answers, questions_by_item
from calibrant.analysis.groups import Group
from calibrant.analysis.panel.figures import labelled, share
from calibrant.answers.equivalence import group_entropy, self_consistency
from calibrant.results.panel import NEGATIVE_ENTROPY, SELF_CONSISTENCY
from calibrant.results.result import Measurement
from calibrant.stats import kernels
from calibrant.stats.metrics import Metric
from calibrant.stats.resample import Resampler, Sample
from calibrant.tables import limits
from calibrant.tables.answers import Answers, Signal, Status

ENTROPY = "answer_entropy"
CONSISTENCY = Signal(SELF_CONSISTENCY, is_probability=False)
LOW_ENTROPY = Signal(NEGATIVE_ENTROPY, is_probability=False)

_MEAN = Metric("mean", kernels.mean_confidence, limits=(0, math.inf))

# A run in which fewer of the items repeat has duplicated ids, and was not sampled.
_REPEATED_SHARE = 0.5
_TOO_MANY = "Name the column that tells items apart with --map item=COL."


def sample_signals(answers: Answers, is_member: pl.Series) -> pl.DataFrame | None:
    """Each row's self-consistency and its item's entropy; None if no member was sampled."""
    asked = is_member & (answers.frame["status"] != Status.PROVIDER_ERROR.value)
    rows = answers.frame.select("model", "item_code", answer=comparable_answers(answers))
    rows = rows.with_row_index("row").filter(asked)
    if not rows.select("model", "item_code").is_duplicated().any():
        return None
    repeated = pl.col("row").list.len() > 1
    cells = rows.sort("answer").group_by("model", "item_code").agg("row", "answer")
    cells = cells.filter(repeated, repeated.mean().over("model") >= _REPEATED_SHARE)
    if cells.is_empty():
        return None

    questions, score = questions_by_item(answers), cache(_score)
    shares: list[float | None] = []
    entropies: list[float | None] = []
    for item, samples in cells.select("item_code", "answer").iter_rows():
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


def sample_figures(group: Group, resampler: Resampler) -> Iterator[Measurement]:
    """How far one model's samples agree. These need no labels."""
    shares, entropies = group.scores(CONSISTENCY), -group.scores(LOW_ENTROPY)
    for name, values in {"mean_self_consistency": shares, "mean_entropy": entropies}.items():
        if len(sample := Sample(values, values > 0, group.items).where(~np.isnan(values))):
            mean = _MEAN.measure(resampler.resample(sample, group.key)).estimate
            yield labelled(group, mean, name, signal=CONSISTENCY)
    if (sampled := ~np.isnan(shares)).any():
        alike = share(group, shares == 1, sampled, resampler)
        yield labelled(group, alike, "all_agree", signal=CONSISTENCY)


def _score(samples: tuple[str, ...], question: str | None) -> tuple[list[float], float]:
    distinct = len(set(samples))
    limits.check_limit("One item", distinct, limits.MAX_SAMPLES, "different answers", _TOO_MANY)
    # A sample with no answer agrees with nothing, as on a panel.
    shares = [each or 0.0 for each in self_consistency(samples, question=question)]
    # It is also a group of its own, or an item that is mostly refused would look certain.
    answered = sum(map(bool, samples))
    among_answered = group_entropy(samples, question=question) or 0.0
    concentration = answered * (math.log(max(answered, 1)) - among_answered) / len(samples)
    return shares, round(math.log(len(samples)) - concentration, 12) + 0.0
