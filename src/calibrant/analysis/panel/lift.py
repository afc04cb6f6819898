"""What it is worth that a mate agrees: overall, on hard and easy items, and on confident errors."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from calibrant.analysis.agreement import PANEL
from calibrant.analysis.groups import Group
from calibrant.analysis.measure import measure, resample
from calibrant.analysis.panel.figures import labelled, share
from calibrant.results.panel import AGREEMENT, Fifth
from calibrant.results.result import Measurement
from calibrant.stats.association import LIFT
from calibrant.stats.estimate import Estimate
from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import Resampler, Sample
from calibrant.stats.tally import CONFIDENT
from calibrant.tables.answers import Signal

_MAX_BANDS = 8


def lift(group: Group, signal: Signal, resampler: Resampler) -> Estimate:
    backed = (group.scores(signal) > 0).astype(float)
    sample = Sample(backed, group.correct, group.items).where(group.usable(signal))
    return measure(resample(resampler, group, sample), [LIFT])[LIFT.name].estimate


def lift_figures(group: Group, resampler: Resampler) -> Iterator[Measurement]:
    """The lift, and the two accuracies that it divides."""
    yield labelled(group, lift(group, PANEL, resampler), LIFT.name)
    backed = group.scores(PANEL) > 0
    for variant, rows in {"a_mate_agrees": backed, "no_mate_agrees": ~backed}.items():
        accuracy = share(group, group.correct, rows & group.labelled, resampler)
        yield labelled(group, accuracy, "accuracy", variant)


def by_agreement(group: Group, mates: int, resampler: Resampler) -> Iterator[Measurement]:
    """How many answers have each level of agreement, and how many of those are right."""
    counts = group.scores(PANEL)
    inner = np.array_split(np.arange(1, mates), _MAX_BANDS - 2)
    for low, high in [
        (0, 0),
        *((band[0], band[-1]) for band in inner if len(band)),
        (mates, mates),
    ]:
        band = {AGREEMENT: str(low) if low == high else f"{low}–{high}"}
        rows = (counts >= low) & (counts <= high)
        everything = np.ones(len(rows), dtype=bool)
        yield labelled(group, share(group, rows, everything, resampler), "share", slice_=band)
        if group.labelled.any():
            accuracy = share(group, group.correct, rows & group.labelled, resampler)
            yield labelled(group, accuracy, "accuracy", slice_=band)


def by_difficulty(
    group: Group, outsiders: pl.DataFrame, resampler: Resampler
) -> tuple[list[Fifth], list[Measurement]]:
    """The lift within fifths of the items. Members' own labels would condition on the outcome."""
    ease = (
        outsiders.drop_nulls("correct")
        .group_by("item_code", "model")
        .agg(pl.col("correct").mean())
        .group_by("item_code")
        # Rounded, so that the order of summing cannot part items that tie.
        .agg(ease=pl.col("correct").mean().round(9))
        .join(group.frame.drop_nulls("correct"), on="item_code", how="semi")
        .with_columns(fifth=((pl.col("ease").rank() - 0.5) * 5 / pl.len()).floor().cast(int) + 1)
    )
    fifths: list[Fifth] = []
    figures: list[Measurement] = []
    for (number,), items in sorted(ease.partition_by("fifth", as_dict=True).items()):
        ends = items["ease"].sort()
        fifths.append(Fifth(number=number, items=len(ends), lowest=ends[0], highest=ends[-1]))
        rows = group.frame.join(items, on="item_code", how="semi")
        figures += lift_figures(Group(rows, None, {"difficulty": str(number)}), resampler)
    return fifths, figures


def flags(
    group: Group, confidence: Signal, mates: int, resampler: Resampler
) -> Iterator[Measurement]:
    """The confident errors that disagreement catches, beside the right answers that it stops."""
    counts = group.scores(PANEL)
    confident = np.round(group.scores(confidence), 9) >= CONFIDENT
    caught = {
        "confident_errors_flagged": confident & group.labelled & ~group.correct,
        "right_answers_flagged": group.correct,
    }
    for variant, flagged in {None: counts < mates, "no_mate_agrees": counts == 0}.items():
        for metric, rows in caught.items():
            yield labelled(group, share(group, flagged, rows, resampler), metric, variant)


def leaked(group: Group, signal: Signal, resampler: Resampler) -> Iterator[Measurement]:
    """The two headline figures under the coding that reads the labels."""
    drawn = measure(resample(resampler, group, group.sample(signal)), [METRICS["auroc"]])
    yield labelled(group, drawn["auroc"].estimate, "auroc", "label_leaking")
    yield labelled(group, lift(group, signal, resampler), LIFT.name, "label_leaking")
