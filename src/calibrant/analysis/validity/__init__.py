"""A table of scores in; each cell's gates, status and figures out."""

from calibrant.analysis.validity.cell import RESAMPLES, judge_cell
from calibrant.analysis.validity.evidence import Evidence
from calibrant.analysis.validity.findings import bug_findings, cell_findings
from calibrant.analysis.validity.pairs import paired
from calibrant.results.result import Finding, RowCounts
from calibrant.results.validity import ValidityResult


def judge(evidence: Evidence) -> ValidityResult:
    rows = paired(evidence.scores)
    cells, estimates = [], []
    findings: list[Finding] = []
    for part in rows.partition_by("benchmark", "model"):
        cell, found = judge_cell(part, evidence)
        cells.append(cell)
        estimates += found
        findings += cell_findings(cell, part, found)
    excluded = dict(rows["excluded"].drop_nulls().value_counts().sort("excluded").rows())
    return ValidityResult(
        rows=RowCounts(
            read=rows.height, used=rows.height - sum(excluded.values()), excluded=excluded
        ),
        estimates=estimates,
        findings=[*findings, *bug_findings(evidence, cells)],
        sources=evidence.sources,
        seed=evidence.seed,
        resamples=RESAMPLES,
        cells=cells,
        chronology=evidence.chronology,
    )
