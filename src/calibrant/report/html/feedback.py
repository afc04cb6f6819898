"""The report of `calibrant feedback`."""

from itertools import groupby

from calibrant.report import cells, feedback
from calibrant.report.cells import Cell, Grid
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.html import common
from calibrant.report.html.blocks import Figure
from calibrant.report.html.page import Page, Section
from calibrant.results.feedback import ARMS, Episode, FeedbackResult

_METHODS = (
    "Every query runs against SQLite, and a task is solved if the last one returns the right rows. "
    "The arms share their first query. A random score is drawn from the true scores of all first "
    "queries. Intervals are 95%: Wilson's for a share, and Bonett and Price's for a paired "
    "difference. Each p is from the exact McNemar test, with Holm's correction for the three."
)


def feedback_page(result: FeedbackResult) -> Page:
    names = [feedback.arm_name(arm) for arm in ARMS]
    points = [
        Point(name, "Solved", found, cells.tip(name, found))
        for name, arm in zip(names, ARMS, strict=True)
        for found in [result.estimate("accuracy", slice={"arm": arm})]
    ]
    spec = interval_plot(points, axis_title="Tasks solved", percent=True)
    tasks = [
        [Cell(task), *map(_outcome, episodes)]
        for task, episodes in groupby(result.episodes, key=lambda each: each.task)
    ]
    figure = Figure(
        name="solved-by-arm", title="Tasks solved", spec=spec, caption="Lines are 95% intervals."
    )
    queries = Grid(["Task", *names], tasks, title="Each task’s last query, in each arm")
    return Page(
        subject=f"Calibrant feedback experiment on {result.agent}",
        title=feedback.title(result),
        lead=feedback.lead(result),
        headline=common.table(feedback.arms(result))
        + common.table(feedback.contrasts(result), common.INTERVALS),
        sections=[
            Section("The arms", [figure]),
            Section("Last queries", common.table(queries, numeric=())),
            common.findings_section(result.findings[1:], name_models=False),
            common.methods_section(result, _METHODS),
        ],
    )


def _outcome(episode: Episode) -> Cell:
    if episode.error:
        return Cell("No reply", episode.error, "warn")
    query = episode.queries[-1].encode(errors="replace").decode() if episode.queries else ""
    return Cell("Solved", query, "good") if episode.solved else Cell("Wrong", query, "bad")
