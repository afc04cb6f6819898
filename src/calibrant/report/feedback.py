"""The words and tables that the terminal and the report of `calibrant feedback` share."""

from calibrant.report import cells
from calibrant.report.cells import Cell, Grid
from calibrant.results.feedback import ARMS, CONTRASTS, FeedbackResult
from calibrant.results.wording import counted

_REVISED = cells.Metric("Changed its query", cells.percent)


def arm_name(arm: str) -> str:
    return arm.replace("_", " ").capitalize()


def title(result: FeedbackResult) -> str:
    return result.findings[0].text.removesuffix(".")


def lead(result: FeedbackResult) -> str:
    first = cells.cell(result.estimate("accuracy", variant="first_query"))
    text = (
        f"{result.agent} had up to {result.turns} queries for each of "
        f"{counted(result.rows.used, 'task')}, and its first solved {first.text}."
    )
    for found in result.estimates:
        if found.metric == "auroc" and found.value is not None:
            text += f" {result.surrogate} ranks those with AUROC {cells.inline(found)}."
    return text


def arms(result: FeedbackResult) -> Grid:
    rows = [
        [
            Cell(arm_name(arm)),
            cells.cell(result.estimate("accuracy", slice={"arm": arm})),
            cells.cell(result.estimate("revised", slice={"arm": arm}), _REVISED),
        ]
        for arm in ARMS
    ]
    return Grid(["Feedback", "Solved", _REVISED.label], rows)


def contrasts(result: FeedbackResult) -> Grid:
    rows = []
    for first, second in CONTRASTS:
        found = result.estimate("accuracy", slice={"arm": first}, versus=f"arm={second}")
        name = f"{arm_name(first)} − {arm_name(second).lower()}"
        rows.append([Cell(name), cells.cell(found), Cell(cells.p_text(found.p_holm))])
    return Grid(["Paired by task", "Solved", "p (Holm)"], rows)
