"""The report of `calibrant certify`."""

from calibrant.report import cells, policy_words
from calibrant.report.audit import KINDS
from calibrant.report.cells import SHARE, Cell, Grid
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.figures.reliability import reliability_plot
from calibrant.report.figures.risk_coverage import risk_coverage_panels, risk_coverage_plot
from calibrant.report.html import common
from calibrant.report.html.blocks import Block, Figure, KeyFigures, Prose
from calibrant.report.html.common import MAX_DRAWN_MODELS
from calibrant.report.html.page import Page, Section
from calibrant.report.index import Index
from calibrant.report.policy_words import share
from calibrant.results import wording
from calibrant.results.audit import Curves
from calibrant.results.certify import POOLED, Certificate, CertifyResult
from calibrant.stats.recalibration import FOLDS, METHODS

_METHODS = (
    "Each item counts once. Where there is a choice of signals, signs, weights or mates, it is "
    "made on a random fifth of the items, and thresholds are tested on the rest by exact binomial "
    "tests in fixed sequences (Learn-then-Test). With little to choose, every item is tested and "
    "the options share the 5% chance of a false certificate. Every figure comes from the items "
    "that were tested. Among many models, up to one certificate in twenty may be false."
)


def certify_page(result: CertifyResult) -> Page:
    index, certificates = Index(result), result.certificates
    first, several = certificates[0], len(certificates) > 1
    names = common.inputs(result)
    lead = (
        f"At most {wording.exact_percent(result.max_error)} of the answers that a certified rule "
        "accepts are wrong, with 95% confidence for each model, on data like this. That covers "
        "the choice of signals, weights, mates and threshold."
    )
    other = [f for f in result.findings if f.code not in KINDS and f.code != "best_model"]
    full = [f for f in result.findings if f.code in KINDS and several]
    return Page(
        subject=f"Calibrant certificate for {'' if several else f'{_name(first)}, from '}{names}",
        title=policy_words.tally(result) if several else _title(first),
        lead=lead if several else policy_words.sentence(result, first),
        tone="info" if several and first.certified else KINDS[first.code][2],
        headline=[
            *(_overview(result, index) if several else _key_figures(index, first)),
            *(Prose(finding.text) for finding in result.findings if finding.code == "best_model"),
            Prose(f"A certificate is as good as its labels: {result.labels}.", quiet=True),
        ],
        sections=[
            Section("What mates add", _mate_blocks(result, index) if several else []),
            Section("Error against answers kept", _risk_blocks(result)),
            Section("Recalibration", _recalibration_blocks(result, index)),
            Section(
                "Findings",
                common.findings("Each rule in full", full, name_models=True)
                + common.findings("About the input", other, name_models=several),
            ),
            common.methods_section(result, _METHODS),
        ],
    )


def _name(certificate: Certificate) -> str:
    return certificate.model or POOLED


def _title(certificate: Certificate) -> str:
    if certificate.code == "gate":
        return f"Certified, keeping {wording.percent(certificate.coverage)} of answers"
    return cells.capital(certificate.summary)


def _key_figures(index: Index, only: Certificate) -> list[Block]:
    if not only.items:
        return []
    figures = [
        ("Answers kept", share(index.get(only.model, only.signal, "certified_coverage"))),
        ("Wrong among those", share(index.get(only.model, only.signal, "accepted_error"))),
        ("AUROC", cells.cell(index.get(only.model, only.signal, "auroc"))),
        ("Extra calls", Cell(str(only.extra_calls), "for each answer")),
    ]
    if alone := index.get(only.model, None, "coverage_without_mates"):
        figures.append(("Kept with no mates", share(alone)))
    return [KeyFigures(figures)]


def _overview(result: CertifyResult, index: Index) -> list[Block]:
    certificates = result.certificates
    rows = [
        [
            Cell(_name(c), f"with {', '.join(c.mates)}" if c.mates else ""),
            Cell(f"{c.score} ≥ {c.written_threshold}" if c.certified else "–"),
            share(index.get(c.model, c.signal, "certified_coverage") if c.certified else None),
            share(index.get(c.model, c.signal, "accepted_error")),
            Cell(KINDS[c.code][0].lower() if c.certified else c.summary, tone=KINDS[c.code][2]),
        ]
        for c in certificates
    ]
    figures = [
        ("Certified", Cell(f"{sum(c.certified for c in certificates):,}", "models")),
        ("Answers kept", Cell(cells.percent(policy_words.mean_coverage(result)), "on average")),
        ("Extra calls", Cell(str(max(c.extra_calls for c in certificates)), "at most, per answer")),
    ]
    note = (
        "A rule takes each probability on 0–1. Small figures are two-sided 95% intervals; the "
        "guarantee is one-sided, so an interval may just pass the limit."
    )
    columns = ["Model", "Accept if", "Kept", "Wrong", "Verdict"]
    return [KeyFigures(figures), *common.table(Grid(columns, rows), note, numeric=[2, 3])]


def _left_out(result: CertifyResult) -> str:
    return cells.shown_of(MAX_DRAWN_MODELS, len(result.certificates), "models, the most usable")


def _mate_blocks(result: CertifyResult, index: Index) -> list[Block]:
    points = [
        Point(_name(c), series, found, f"{_name(c)}\n{series}: {cells.cell(found, SHARE).text}")
        for c in result.certificates[:MAX_DRAWN_MODELS]
        if (alone := index.get(c.model, None, "coverage_without_mates"))
        for series, found in [
            ("With mates", index.get(c.model, c.signal, "certified_coverage")),
            ("Own signals only", alone),
        ]
        if found
    ]
    if not points:
        return []
    figure = Figure(
        name="mates",
        title="Answers kept under the guarantee",
        spec=interval_plot(points, axis_title="Answers kept", percent=True, joined=True),
        caption="Each mate costs one more call for every answer. Where the gap is small, the "
        "model's own signals are the cheaper gate.",
        note=_left_out(result),
    )
    return [figure]


def _drawn(result: CertifyResult) -> list[tuple[Curves, float | None]]:
    kept = {_name(c): c.coverage if c.certified else None for c in result.certificates}
    return [(curves, kept[curves.model]) for curves in result.curves[:MAX_DRAWN_MODELS]]


def _risk_blocks(result: CertifyResult) -> list[Block]:
    drawn = _drawn(result)
    if not drawn:
        return []
    figure = Figure(
        name="risk-coverage",
        title="Error among the answers that each threshold keeps",
        spec=risk_coverage_panels(drawn, result.max_error)
        if len(drawn) > 1
        else risk_coverage_plot(*drawn[0], result.max_error),
        caption="The dashed red line is the error limit, and a green line the certified "
        "threshold. It stops short of the limit by what chance could hide.",
        note=_left_out(result),
    )
    return [figure]


def _recalibration_blocks(result: CertifyResult, index: Index) -> list[Block]:
    rows = [
        [
            Cell(_name(c)),
            cells.cell(policy_words.before(result, index, c)),
            *(cells.cell(index.get(c.model, c.signal, "ece", method)) for method in METHODS),
            Cell(c.calibrator),
        ]
        for c in result.certificates
        if c.calibrator
    ]
    reliable = [curves for curves, _ in _drawn(result) if curves.reliability]
    if not reliable:
        return []
    intro = Prose(
        "A calibrator turns the score into the chance that an answer is right. It is judged here "
        f"on items that it was not fitted on, in {FOLDS} folds, and the method with the lower "
        "Brier score is chosen. It changes no decision, and is outside the guarantee."
    )
    columns = ["Model", "ECE as given", *(f"ECE, {method}" for method in METHODS), "Chosen"]
    figure = Figure(
        name="recalibrated",
        title="Accuracy at each recalibrated probability",
        spec=reliability_plot(reliable),
        caption="Bands are 95% intervals. Numbers along the bottom count each bin’s answers.",
        note=_left_out(result),
    )
    table = common.table(Grid(columns, rows, title="ECE before and after"), numeric=[1, 2, 3])
    return [intro, *table, figure]
