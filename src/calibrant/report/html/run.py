"""The reports of a run, a dry run and a verification."""

from collections.abc import Sequence
from dataclasses import replace

from calibrant.report import run as words
from calibrant.report.cells import Cell
from calibrant.report.html import common
from calibrant.report.html.audit import audit_page
from calibrant.report.html.blocks import Prose, Table
from calibrant.report.html.page import Page, Section
from calibrant.results.run import ForecastResult, RunResult, VerificationResult


def run_page(result: RunResult, parts: Sequence[Page]) -> Page:
    """The audit's page, with the collection and the headline of each of a study's analyses."""
    page = audit_page(result)
    collection = Section(
        "Collection",
        [
            Prose(words.calls_line(result)),
            *common.findings("Deviations and faults", result.collection_findings, name_models=True),
            Prose(f"Seal: {result.seal}", quiet=True),
        ],
    )
    if result.study is None:
        return replace(page, sections=[*page.sections, collection])
    analysed = [analysis for analysis in result.analyses if analysis.result]
    own = next(analysis for analysis in analysed if analysis.command == "audit")
    others = [
        Section(words.heading(analysis), [Prose(f"{part.title}. {part.lead}"), *part.headline])
        for analysis, part in zip(analysed, parts, strict=True)
        if analysis is not own
    ]
    standing = Prose(f"{words.study_line(result)} This analysis: {words.heading(own)}.")
    return replace(
        page, headline=[standing, *page.headline], sections=[collection, *page.sections, *others]
    )


def forecast_page(result: ForecastResult) -> Page:
    return Page(
        subject="Calibrant dry run",
        title=words.forecast_title(result),
        lead="No call was made. Input is estimated at four characters a token.",
        headline=[
            *common.table(words.forecasts(result)),
            *(Prose(finding.text) for finding in result.findings),
        ],
    )


def verification_page(result: VerificationResult) -> Page:
    rows = [
        [
            Cell(check.subject),
            Cell("passed", tone="good") if check.passed else Cell("failed", tone="bad"),
            Cell(check.detail),
        ]
        for check in result.checks
    ]
    return Page(
        subject="Calibrant verification",
        title=words.verification_title(result),
        lead="Each check was made offline, from the files alone.",
        tone="good" if result.passed else "bad",
        headline=[Table(["Check", "Outcome", "Detail"], rows)],
        sections=[common.findings_section(result.findings, name_models=True)],
    )
