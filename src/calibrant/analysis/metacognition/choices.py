"""Recognising a two-choice task, and which choice each row holds."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from calibrant.analysis.metacognition.conditions import dataset_among
from calibrant.analysis.metacognition.plan import CHOICES, STIMULUS
from calibrant.answers.equivalence import equivalent
from calibrant.tables.answers import Answers, slice_column

_TEXTS = ("answer", "gold")


def with_choices(answers: Answers) -> Answers:
    """Replace the texts by `CHOICES` and `STIMULUS`: whether the gold is S2, the later choice.

    Both are null outside a two-choice task, and `STIMULUS` is where the answer is neither choice.
    Each data set is judged apart. A two-choice task with no labels gets them.
    """
    frame = answers.frame
    if not set(_TEXTS) <= set(frame.columns):
        return replace(answers, frame=frame.drop(_TEXTS, strict=False))
    gold = pl.col("gold").list.first().str.strip_chars().str.to_lowercase()
    frame = frame.with_columns(gold=gold.str.replace(r"\.0*$", ""))  # "Yes." and "1.0"
    dataset = dataset_among(answers.slices)
    tasks = [frame] if dataset is None else frame.partition_by(slice_column(dataset))
    return replace(answers, frame=pl.concat(map(_with_stimulus, tasks)).drop(_TEXTS))


def _with_stimulus(task: pl.DataFrame) -> pl.DataFrame:
    open_ended = task.with_columns(
        pl.lit(None, pl.Boolean).alias(STIMULUS), pl.lit(None, pl.String).alias(CHOICES)
    )
    choices = task["gold"].drop_nulls().unique().sort().to_list()
    if len(choices) > 2 and task["model"].n_unique() > 1:  # the models may have different tasks
        return pl.concat(map(_with_stimulus, task.partition_by("model")))
    if len(choices) != 2:
        return open_ended
    said = task["answer"].drop_nulls().unique()
    chosen = [_is_second(answer, choices) for answer in said]
    response = task["answer"].replace_strict(said, chosen, default=None, return_dtype=pl.Boolean)
    if 2 * response.count() <= task["answer"].count() or not len(said):
        return open_ended
    stimulus = task["gold"] == choices[1]
    matches = response == stimulus
    correct = task["correct"] if task["correct"].count() else matches
    # A row graded right gave the gold choice, however it was worded.
    known = pl.when(correct | ~matches).then(stimulus)
    return task.with_columns(
        known.alias(STIMULUS), pl.lit(repr(choices)).alias(CHOICES), correct=correct
    )


def _is_second(answer: str, choices: Sequence[str]) -> bool | None:
    if (plain := answer.strip().lower()) in choices:
        return plain == choices[1]
    first, second = (equivalent(answer, choice) for choice in choices)
    return None if first == second else second
