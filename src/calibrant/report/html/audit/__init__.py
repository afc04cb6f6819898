"""The report of `calibrant audit`."""

from calibrant.report.audit import title
from calibrant.report.html import common
from calibrant.report.html.audit import calibration, comparisons, ranking, record, slices, verdicts
from calibrant.report.html.audit.threshold import threshold_blocks
from calibrant.report.html.audit.view import AuditView
from calibrant.report.html.page import Page, Section
from calibrant.results.audit import AuditResult


def audit_page(result: AuditResult) -> Page:
    """The verdict in plain words, then the evidence for it."""
    view = AuditView(result)
    inputs = common.inputs(result)
    audited = f"{view.models[0]}, from {inputs}" if len(view.models) == 1 else inputs
    return Page(
        subject=f"Calibrant audit of {audited}",
        title=title(result),
        lead=verdicts.lead(result),
        tone=verdicts.tone(result),
        headline=verdicts.headline(view),
        sections=[
            Section("Confidence against accuracy", calibration.gap_blocks(view)),
            Section("Reliability", calibration.reliability_blocks(view)),
            Section("Telling right from wrong", ranking.auroc_blocks(view)),
            Section("Choosing a threshold", threshold_blocks(view)),
            *slices.sections(view),
            Section("Comparisons", comparisons.difference_blocks(view)),
            Section("All models together", comparisons.pooled_blocks(view)),
            Section("Findings", record.finding_blocks(result)),
            Section("Excluded rows", record.excluded_blocks(view)),
            Section("Methods", record.method_blocks(result)),
        ],
    )
