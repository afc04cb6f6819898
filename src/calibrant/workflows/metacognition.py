"""`calibrant.metacognition`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from rich.console import RenderableType

from calibrant.analysis.metacognition import analyse
from calibrant.analysis.metacognition.conditions import COLUMNS
from calibrant.errors import InputError
from calibrant.report.html.metacognition import metacognition_page
from calibrant.report.html.page import Page
from calibrant.report.terminal.metacognition import metacognition_summary
from calibrant.results.metacognition import MetacognitionResult
from calibrant.stats.bins import Bins
from calibrant.stats.meta_d import DEFAULT_FITS, checked_counts
from calibrant.tables.answers import Answers
from calibrant.tables.kept import rereadable
from calibrant.tables.peek import peek, present
from calibrant.tables.raw import name_key
from calibrant.tables.read import Data, read_answers
from calibrant.workflows.options import as_list, slicings_from
from calibrant.workflows.outputs import Outputs

_TEXTS = ("answer", "gold")
_MAX_COUNTED_TRIALS = 5_000_000


class Metacognition(Outputs, MetacognitionResult):
    """How much each model's confidence knows about whether it is right."""

    def _page(self) -> Page:
        return metacognition_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return metacognition_summary(self, width)


def metacognition(
    data: Data | None = None,
    *,
    counts: tuple[ArrayLike, ArrayLike] | None = None,
    by: str | Sequence[str] | None = None,
    signal: str | Sequence[str] | None = None,
    map: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
    median_split: bool = False,
    versus: str | None = None,
    resamples: int = DEFAULT_FITS,
    seed: int = 0,
) -> Metacognition:
    """Measure how much each model's confidence knows about whether it is right.

    Args:
        data: A path, a pandas or Polars frame, or several of them, with a row for each answer.
        counts: nR_S1 and nR_S2, as `meta_d` takes them, in place of `data`.
        by: Columns to slice by, each in turn. "dataset+temperature" crosses two. A data set
            and a temperature are kept apart without being named.
        signal: Columns to analyse in place of the confidence; higher must mean surer.
        map: The column that fills a role, such as `{"gold": "label"}`.
        scale: The confidence's scale, such as "1-4"; or a mapping from signals to theirs.
        median_split: Fit meta-d′ to open questions, by splitting the signal at its median.
        versus: The model that the others are compared with.
        resamples: Draws behind each interval.
        seed: Fixes every random choice.

    Raises:
        InputError: The data or an option cannot be used; the message says where and why.
    """
    slicings, bins = slicings_from(by), None
    if counts is None and data is not None:
        data = rereadable(data)
        columns = [name for slicing in slicings for name in slicing]
        unasked = [name for name in COLUMNS if name not in {name_key(c) for c in columns}]
        columns += present(peek(data, [*as_list(signal), *columns], map), unasked)
        answers = read_answers(
            data,
            signals=as_list(signal),
            by=columns,
            columns=map,
            scale=scale,
            texts=() if median_split else _TEXTS,
        )
    elif counts is None or data is not None:
        raise InputError("Give either the answers or the counts (--nr-s1 and --nr-s2).")
    elif by or signal or map or scale:
        raise InputError(
            "Counts have no columns, so --by, --signal, --map and --scale do not apply."
        )
    else:
        answers, bins = _counted_trials(*counts, median_split=median_split)
    result = analyse(
        answers,
        slicings=slicings,
        median_split=median_split,
        versus=versus,
        resamples=resamples,
        seed=seed,
        given_bins=bins,
    )
    return Metacognition(**vars(result))


def _counted_trials(
    nR_S1: ArrayLike, nR_S2: ArrayLike, *, median_split: bool
) -> tuple[Answers, Bins]:
    """A row for each trial that was counted, and a bin for each rating, used or not."""
    counts = checked_counts(nR_S1, nR_S2).astype(np.int64)
    if counts.sum() > _MAX_COUNTED_TRIALS:
        raise InputError(f"The counts may add up to {_MAX_COUNTED_TRIALS:,} at most.")
    cells = counts.shape[1]
    stimulus, cell = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), cells)
    if median_split:
        ratings, trials = cells, {"correct": stimulus, "rating": cell + 1}
    else:
        ratings = cells // 2
        response = (cell >= ratings).astype(int)
        trials = {
            "gold": stimulus,
            "answer": response,
            "correct": response == stimulus,
            "rating": np.where(response, cell - ratings + 1, ratings - cell),
        }
    answers = read_answers(pl.DataFrame(trials), signals=["rating"], texts=_TEXTS)
    source = replace(answers.sources[0], name="the counts")
    return replace(answers, sources=[source]), Bins.one_each(np.arange(1.0, ratings + 1))
