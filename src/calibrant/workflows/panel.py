"""`calibrant.panel`."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl
from rich.console import RenderableType

from calibrant.analysis.panel.search import Wanted
from calibrant.analysis.panel.study import study_panel
from calibrant.errors import InputError
from calibrant.report.html.page import Page
from calibrant.report.html.panel import panel_page
from calibrant.report.terminal.panel import panel_summary
from calibrant.results.panel import PanelResult
from calibrant.stats.resample import DEFAULT_RESAMPLES
from calibrant.tables.kept import rereadable
from calibrant.tables.read import Data, read_answers
from calibrant.tables.rows import with_columns_added
from calibrant.workflows.options import StrPath, as_list
from calibrant.workflows.outputs import Outputs, check_table_output

_CODINGS = ("label-free", "label-leaking")


class Panel(Outputs, PanelResult):
    """Whether agreement between models tells right answers from wrong ones."""

    signals_by_row: pl.DataFrame
    """For each row of the input, in order, the columns that `output` adds."""

    def _page(self) -> Page:
        return panel_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return panel_summary(self, width)


def panel(
    data: Data,
    *,
    members: str | Sequence[str] | None = None,
    drop_incomplete: bool = False,
    output: StrPath | None = None,
    size: int | None = None,
    cost: Mapping[str, float] | None = None,
    budget: float | None = None,
    coding: str = "label-free",
    signal: str | Sequence[str] | None = None,
    map: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> Panel:
    """Score each answer by how many other models agree, and set that against own confidence.

    Args:
        data: A path, a pandas or Polars frame, or several of them, with a row for each answer.
        members: The models on the panel, as a list or as "A,B,C". All of them by default.
        drop_incomplete: Leave out models whose missing items cost more answers than they add.
        output: Where to write the input's rows with their agreement. Labels are not needed.
        size: How many models the best panel has, its lead included. 3 by default.
        cost: What one call to each model costs. The search then uses only these models.
        budget: The most that the best panel may cost for each answer; calls, without `cost`.
        coding: "label-leaking" adds the figures that count two right answers as agreeing.
        signal: Columns to compare agreement with, in place of the confidence.
        map: The column that fills a role, such as `{"answer": "choice"}`.
        scale: The confidence's scale, such as "1-10"; or a mapping from signals to theirs.
        resamples: Draws behind each bootstrap interval.
        seed: Fixes the intervals and the search's split. Agreement does not depend on it.

    Raises:
        InputError: The data or an option cannot be used; the message says where and why.
    """
    if coding not in _CODINGS:
        raise InputError(f"--coding {coding}: choose {' or '.join(_CODINGS)}.")
    wanted = Wanted(size=size, costs=cost or {}, budget=budget)
    if isinstance(members, str):
        members = [name.strip() for name in members.split(",") if name.strip()]
    data = rereadable(data)
    answers = read_answers(
        data, signals=as_list(signal), columns=map, scale=scale, texts=("answer", "question")
    )
    check_table_output(output, answers)
    result, added = study_panel(
        answers,
        members=as_list(members),
        drop_incomplete=drop_incomplete,
        wanted=wanted,
        label_leaking=coding == "label-leaking",
        resamples=resamples,
        seed=seed,
    )
    if output is not None:
        with_columns_added(data, added.to_dict(), output, mapping=map)
    found = Panel(**vars(result))
    found.signals_by_row = added
    return found
