"""The report of `calibrant panel`."""

from calibrant.report.html import common
from calibrant.report.html.blocks import Prose
from calibrant.report.html.page import Page, Section
from calibrant.report.html.panel import best, errors, lift, ranking
from calibrant.report.panel import PanelView
from calibrant.results.panel import PanelResult

_METHODS = (
    "Each member is primary in turn, and its mates are the other members. Refusals and unparsed "
    "answers agree with nothing. Where a mate has no row for an item, agreement is missing. Every "
    "signal is judged on the answers that have the panel’s, and a difference on those that have "
    "both. Intervals are 95%: Wilson’s for a proportion of independent rows, otherwise a Bayesian "
    "bootstrap of whole items, with one draw for both sides of a difference. A member’s winner is "
    "named after Holm’s correction over the members."
)


def panel_page(result: PanelResult) -> Page:
    """Whether the panel wins, then where it fails, then what else could be used."""
    view = PanelView(result)
    title, tone = view.title()
    first, rest = view.split_findings()
    return Page(
        subject=f"Calibrant panel from {common.inputs(result)}",
        title=title,
        lead=view.lead(),
        tone=tone,
        headline=[
            *ranking.key_figures(view),
            *(Prose(finding.text) for finding in first),
            *ranking.member_table(view),
        ],
        sections=[
            Section("Telling right from wrong", ranking.auroc_blocks(view)),
            Section("What agreement is worth", lift.worth_blocks(view)),
            Section("Hard questions", lift.difficulty_blocks(view)),
            Section("Shared errors", errors.error_blocks(view)),
            Section("The best panel", best.best_blocks(view)),
            common.findings_section(rest, name_models=view.whole is None),
            common.methods_section(result, _METHODS),
        ],
    )
