"""The report of `calibrant check`."""

from calibrant.report.cells import Cell, Grid
from calibrant.report.html import common
from calibrant.report.html.blocks import Prose
from calibrant.report.html.page import Page
from calibrant.report.index import Index
from calibrant.report.policy_words import HOLDING, MOVED, check_title, share
from calibrant.results.certify import POOLED, CheckResult, RuleCheck
from calibrant.results.wording import exact_percent

_COLUMNS = ("Model", "Wrong if accepted", "Kept", "Kept before", "No signal", "Guarantee", "Scores")
_METHODS = (
    "One row of each item is used. The guarantee gets an exact binomial test each way, and the "
    "scores a Kolmogorov–Smirnov test against the certified ones. Across all models, each kind of "
    "false alarm has a chance of at most 5% in one check. Scores that have not moved do not show "
    "that the error has not: only labels can."
)


def check_page(result: CheckResult) -> Page:
    index, (title, tone) = Index(result), check_title(result)
    grid = Grid(_COLUMNS, [_row(index, each) for each in result.checks])
    old = [Prose(finding.text) for finding in result.findings if finding.code == "same_data"]
    others = (finding for finding in result.findings if finding.code != "same_data")
    return Page(
        subject=f"Calibrant check of a policy on {common.inputs(result)}",
        title=title,
        lead=f"The policy promises that at most {exact_percent(result.max_error)} of accepted "
        f"answers are wrong. {_shift(result)}",
        tone=tone,
        headline=[*old, *common.table(grid, common.INTERVALS, numeric=range(1, 5))],
        sections=[
            common.findings_section(others, name_models=len(result.checks) > 1),
            common.methods_section(result, _METHODS),
        ],
    )


def _shift(result: CheckResult) -> str:
    tested = [each.moved for each in result.checks if each.moved is not None]
    if not any(tested):
        return "No shift is seen in its scores." if tested else "Its scores could not be compared."
    return f"Its scores have moved{f' for {sum(tested):,} of the models' * (len(tested) > 1)}."


def _row(index: Index, check: RuleCheck) -> list[Cell]:
    figures = [
        ("accepted_error", None),
        ("coverage", None),
        ("coverage", "when_certified"),
        ("missing_signal", None),
    ]
    return [
        Cell(check.model or POOLED, check.signal or ""),
        *(share(index.get(check.model, check.signal, *figure)) for figure in figures),
        *(Cell(word, tone=tone) for word, tone in (HOLDING[check.guarantee], MOVED[check.moved])),
    ]
