"""Whether a scorer agrees with a labelled sample."""

from collections.abc import Sequence

import polars as pl

from calibrant.analysis.validity.evidence import KEY, Declared, Label
from calibrant.analysis.validity.gates import LEAST_PARSED, judged, not_shown
from calibrant.batteries.benchmarks.scorers import read_text
from calibrant.batteries.lots import lot
from calibrant.results.validity import ORIGINAL, SCORER, GateCheck
from calibrant.results.wording import percent
from calibrant.stats.monitoring import binomial_tails

LEAST_LABELS, LEAST_OF_EACH, LEAST_AGREEMENT = 30, 10, 0.9
_BY_CHANCE = 1e-6


def fingerprints(rows: pl.DataFrame) -> list[str]:
    """A name for each row that changes with its input or output."""
    seen = rows.select(*KEY, "input", pl.coalesce("output", pl.col("score").cast(pl.String)))
    # The letter keeps a spreadsheet from reading it as a number.
    return [f"r{lot(*row).hex()[:16]}" for row in seen.rows()]


def scorer_validated(rows: pl.DataFrame, declared: Declared, labels: Sequence[Label]) -> GateCheck:
    if lopsided := _position_bias(rows):
        return judged(SCORER, False, lopsided)
    scores = dict(zip(fingerprints(rows), rows["score"], strict=True)) if labels else {}
    own = [(each, scores[each.row]) for each in labels if each.row and each.row in scores]
    replies = [
        (each, read_text(each.reply).score)
        for each in labels
        if each.reply is not None and declared.scorer == "refusal"
    ]
    # A cell's own outputs come first: replies from elsewhere cannot outvote them.
    sample, what = (own, "of this cell's outputs")
    disputed = sum(not _agrees(score, each.label) for each, score in own)
    if len(own) < LEAST_LABELS and replies and len(own) - disputed >= LEAST_AGREEMENT * len(own):
        if (cut := int(rows["cut_short"].sum())) > (1 - LEAST_PARSED) * rows["score"].count():
            why = f"{cut:,} replies end before a refusal could show (--reply-tokens)"
            return not_shown(SCORER, f"Whole replies from elsewhere cannot validate it: {why}.")
        sample, what = replies, "replies from outside this run"
    if not sample:
        whose = " of this cell's outputs" * bool(labels)
        return not_shown(SCORER, f"No labelled sample{whose} is recorded (--labels).")
    sides = [[_agrees(score, e.label) for e, score in sample if e.label == side] for side in (1, 0)]
    sources = ", ".join(dict.fromkeys(each.source for each, _ in sample))
    ones, zeros = (f"{sum(side):,} of {len(side):,}" for side in sides)
    detail = f"On {len(sample):,} {what} ({sources}), it agrees with {ones} 1s and {zeros} 0s"
    if len(sample) < LEAST_LABELS or min(map(len, sides)) < LEAST_OF_EACH:
        return not_shown(SCORER, f"{detail}; it needs {LEAST_LABELS}, and {LEAST_OF_EACH} of each.")
    agrees = all(sum(side) / len(side) >= LEAST_AGREEMENT for side in sides)
    return judged(SCORER, agrees, f"{detail} (needs {percent(LEAST_AGREEMENT)} of each).")


def _agrees(score: float | None, label: bool) -> bool:
    return score is not None and abs(score - label) < 0.5


def _position_bias(rows: pl.DataFrame) -> str | None:
    """Where the right option keeps one place, a model's liking for that place passes for skill."""
    placed = rows.filter(pl.col("family") == ORIGINAL).drop_nulls("gold_position")
    if placed.is_empty():
        return None
    most = placed.group_by("gold_position").len()["len"].sort()[-1]
    chance = placed.select((1 / pl.col("options").fill_null(2)).mean()).item()
    is_unlikely = min(binomial_tails(most, placed.height, chance)) < _BY_CHANCE
    if is_unlikely and most > chance * placed.height:
        return f"The right option has the same place in {most:,} of {placed.height:,} items (F3b)."
    return None
