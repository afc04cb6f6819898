"""The top of the page: what to do with each model."""

from collections import Counter
from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.audit import KINDS, LABELS, overall
from calibrant.report.cells import Cell, Grid, Tone
from calibrant.report.html import common
from calibrant.report.html.audit.view import AuditView
from calibrant.report.html.blocks import Block, KeyFigures, Prose, Table
from calibrant.results.audit import AuditResult, Check, Outcome, Verdict
from calibrant.results.certify import ALTERNATIVES
from calibrant.results.wording import exact_percent

_TONES: dict[Outcome, Tone] = {"passed": "good", "flagged": "warn", "unchecked": "neutral"}
_GLOSSARY = {
    "accuracy": common.INTERVALS,
    "overconfidence": "Overconfidence is mean confidence minus accuracy, in percentage points.",
    "auroc": "AUROC is how well the signal tells right from wrong: 0.5 is chance, 1 is perfect.",
}


def lead(result: AuditResult) -> str:
    if len(result.verdicts) == 1:
        (verdict,) = result.verdicts
        said = (
            f.text for f in result.findings if (f.model, f.code) == (verdict.model, verdict.code)
        )
        return next(said, verdict.summary)
    return (
        f"Certified means that at most {exact_percent(result.max_error)} of the answers you "
        "accept are wrong, with 95% confidence for each model, on data like this. A gate accepts "
        "an answer only when its signal reaches the threshold."
    )


def tone(result: AuditResult) -> Tone:
    codes = {verdict.code for verdict in result.verdicts}
    return KINDS[codes.pop()][2] if len(codes) == 1 else "info"


def headline(view: AuditView) -> list[Block]:
    verdicts = view.result.verdicts
    better = {f.model: f for f in view.result.findings if f.code in ALTERNATIVES}
    if len(verdicts) == 1:
        advice = [Prose(finding.text) for finding in better.values()]
        return [*advice, *_key_figures(view, verdicts[0]), _checks_table(view.result.checks)]
    hints = {model: [f"try {ALTERNATIVES[f.code]}: see Findings"] for model, f in better.items()}
    for check in view.result.checks:
        if check.outcome == "flagged":
            hints.setdefault(check.model, []).append(f"⚠ {check.text}")
    tally = Counter(verdict.code for verdict in verdicts)
    counts = [
        (label, Cell(f"{tally[code]:,}", meaning, colour))
        for code, (label, meaning, colour) in KINDS.items()
        if tally[code]
    ]
    metrics = [m for m in _GLOSSARY if any(view.get(v.model, v.signal, m) for v in verdicts)]
    rows = [
        [
            view.subject(v.model, v.signal),
            *(cells.cell(view.get(v.model, v.signal, m)) for m in metrics),
            Cell(v.summary, "; ".join(hints.get(v.model, [])), KINDS[v.code][2]),
        ]
        for v in verdicts
    ]
    columns = ["Model", *(cells.metric(metric).label for metric in metrics), "Verdict"]
    table = common.table(Grid(columns, rows), numeric=range(1, len(metrics) + 1))
    glossary = Prose(" ".join(_GLOSSARY[m] for m in metrics), quiet=True)
    overview = Prose(f"Checks on the evidence: {overall(view.result.checks)}.", quiet=True)
    return [KeyFigures(counts), glossary, overview, *table]


def _checks_table(checks: Sequence[Check]) -> Table:
    rows = [
        [Cell(LABELS[c.name].capitalize()), Cell(c.outcome, "", _TONES[c.outcome]), Cell(c.text)]
        for c in checks
    ]
    return Table(["Check on the evidence", "Outcome", "Found"], rows)


def _key_figures(view: AuditView, verdict: Verdict) -> list[Block]:
    measured = [
        measurement
        for metric in ("accuracy", "mean_confidence", "overconfidence", "auroc")
        if (measurement := view.get(verdict.model, verdict.signal, metric))
    ]
    if all(m.value is None for m in measured):
        return []
    notes = [_GLOSSARY[m.metric] for m in measured if m.metric in _GLOSSARY]
    if len(view.result.signals) > 1:
        notes.insert(0, f"These figures are for the signal “{verdict.signal}”.")
    figures = [(cells.metric(m.metric).label, cells.cell(m)) for m in measured]
    return [KeyFigures(figures), Prose(" ".join(notes), quiet=True)]
