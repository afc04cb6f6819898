"""Signals from asking one model the same thing several times."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
import polars as pl

from calibrant.analysis.groups import Group
from calibrant.analysis.panel.figures import labelled, share
from calibrant.answers.equivalence import group_entropy
from calibrant.results.panel import NEGATIVE_ENTROPY, SELF_CONSISTENCY
from calibrant.results.result import Measurement
from calibrant.stats import kernels
from calibrant.stats.metrics import Metric
from calibrant.stats.resample import Resampler, Sample
from calibrant.tables.answers import NO_REPLY, Answers, Signal
from calibrant.tables.samples import among_rows, sampled_by_design

ENTROPY = "answer_entropy"
CONSISTENCY = Signal(SELF_CONSISTENCY, is_probability=False)
LOW_ENTROPY = Signal(NEGATIVE_ENTROPY, is_probability=False)

_MEAN = Metric("mean", kernels.mean_confidence, limits=(0, math.inf))


def sample_signals(answers: Answers, is_member: pl.Series) -> pl.DataFrame | None:
    """Each row's self-consistency and its item's entropy; None if no member was sampled."""
    frame = answers.frame
    sampled = is_member & sampled_by_design(frame)
    if not sampled.any():
        return None
    no_questions = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
    questions = frame.get_column("question", default=no_questions)
    shares = frame.get_column(CONSISTENCY.column, default=None)
    if shares is None:
        shares = among_rows(frame, frame["answer"], questions)
    cells = (
        frame.with_columns(question=questions)
        .filter(sampled, ~pl.col("status").is_in(NO_REPLY))
        .group_by("model", "item_code")
        .agg("answer", pl.col("question").min())
    )
    entropy = cache(group_entropy)
    found = [entropy(tuple(said), question=q) for said, q in cells["answer", "question"].rows()]
    by_cell = cells.select("model", "item_code", pl.Series(ENTROPY, found, dtype=pl.Float64))
    signals = frame.select("model", "item_code", shares.alias(SELF_CONSISTENCY)).join(
        by_cell, on=["model", "item_code"], how="left", maintain_order="left"
    )
    scored = sampled & shares.is_not_null()
    return signals.select(pl.when(scored).then(pl.col(SELF_CONSISTENCY, ENTROPY).round(12)))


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
