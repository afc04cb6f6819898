"""A run, a dry run or a verification on the screen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields

from rich.console import RenderableType
from rich.text import Text

from calibrant.report import run as words
from calibrant.report.terminal.audit import audit_summary
from calibrant.report.terminal.screen import grid, notes, text
from calibrant.results.audit import AuditResult
from calibrant.results.result import Finding
from calibrant.results.run import STUDY_DEVIATION, ForecastResult, RunResult, VerificationResult


def run_summary(
    result: RunResult, parts: Sequence[Iterable[RenderableType]], width: int
) -> Iterator[RenderableType]:
    """`parts` are the summaries of the study's analyses that could be run."""
    yield text(words.calls_line(result))
    if result.study is not None:
        yield text(words.study_line(result), "bold")
    yield from _listed(result.collection_findings)
    if result.study is None:
        audit = {field.name: getattr(result, field.name) for field in fields(AuditResult)}
        audit["findings"] = [f for f in result.findings if f not in result.collection_findings]
        yield from ("", *audit_summary(AuditResult(**audit), width))
        return
    for analysis, part in zip((a for a in result.analyses if a.result), parts, strict=True):
        yield from ("", text(words.heading(analysis), "bold underline"), *part)
    yield from ("", text(f"Seal: {result.seal}"))


def forecast_summary(result: ForecastResult) -> Iterator[RenderableType]:
    yield text(words.forecast_title(result), "bold")
    yield from grid(words.forecasts(result))
    yield from _listed(result.findings)


def verification_summary(result: VerificationResult) -> Iterator[RenderableType]:
    for check in result.checks:
        mark = text("✓ ", "green") if check.passed else text("✗ ", "red")
        yield mark + text(f"{check.subject}: ", "bold") + text(check.detail)
    yield from _listed(result.findings)
    yield ""
    yield text(words.verification_title(result), "bold green" if result.passed else "bold red")


def _listed(findings: Sequence[Finding]) -> Iterator[Text]:
    """A study's deviations are never abridged."""
    yield from (text(f"• Deviation: {f.text}") for f in findings if f.code == STUDY_DEVIATION)
    yield from notes((f for f in findings if f.code != STUDY_DEVIATION), name_models=True)
