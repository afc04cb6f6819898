"""The report of `calibrant check`."""

from calibrant.report import cells
from calibrant.report.cells import Cell
from calibrant.report.html import common
from calibrant.report.html.blocks import Prose, Table
from calibrant.report.html.page import Page, Section
from calibrant.report.index import Index
from calibrant.report.policy_words import HOLDING, MOVED, share
from calibrant.results.certify import POOLED, CheckResult, Holding, RuleCheck
from calibrant.results.wording import exact_percent

_TITLES: dict[Holding, str] = {
    "violated": "The guarantee is violated",
    "unclear": "Too few labels to tell whether the guarantee is holding",
    "unlabelled": "No labels to check the guarantee with",
    "holding": "The guarantee is holding",
}
_METHODS = (
    "One row of each item is used. The guarantee gets an exact binomial test each way, and the "
    "scores a Kolmogorov–Smirnov test against the certified ones. Across all models, each kind of "
    "false alarm has a chance of at most 5% in one check. Scores that have not moved do not show "
    "that the error has not: only labels can."
)


def check_page(result: CheckResult) -> Page:
    index, worst = Index(result), result.checks[0].guarantee
    ruled = [each for each in result.checks if each.signal]
    title = _TITLES[worst]
    if len(ruled) > 1:
        title += f" for {sum(each.guarantee == worst for each in ruled):,} of {len(ruled):,} models"
    moved = sum(bool(each.moved) for each in ruled)
    shift = f"Its scores have moved{f' for {moved:,} of the models' * (len(ruled) > 1)}."
    table = Table(
        ["Model", "Wrong if accepted", "Kept", "Kept before", "No signal", "Guarantee", "Scores"],
        [_row(index, each) for each in result.checks[: common.MAX_TABLE_ROWS]],
        numeric=range(1, 5),
        note=cells.shown_of(common.MAX_TABLE_ROWS, len(result.checks), "models"),
    )
    old = [Prose(finding.text) for finding in result.findings if finding.code == "same_data"]
    others = (finding for finding in result.findings if finding.code != "same_data")
    findings = common.findings("Findings", others, name_models=len(result.checks) > 1)
    names = ", ".join(s.path.name if s.path else s.name for s in result.sources[:3])
    return Page(
        subject=f"Calibrant check of a policy on {names}",
        title=title,
        lead=f"The policy promises that at most {exact_percent(result.max_error)} of accepted "
        f"answers are wrong. {shift if moved else 'No shift is seen in its scores.'}",
        tone="warn" if moved and worst != "violated" else HOLDING[worst][1],
        headline=[*old, table, Prose("Small figures are 95% intervals.", quiet=True)],
        sections=[
            Section("Findings", findings),
            Section("Methods", [Prose(_METHODS), *common.provenance(result)]),
        ],
    )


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
