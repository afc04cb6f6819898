"""The report of `calibrant probe`."""

from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.cells import Cell, Grid, Metric
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.figures.theme import SERIES
from calibrant.report.html import common
from calibrant.report.html.blocks import Block, Figure, Prose
from calibrant.report.html.page import Page, Section
from calibrant.report.probe import FIVE, PROVISIONAL, SCALE, SCORE, ProbeView, shown, tone
from calibrant.results.probe import PEOPLE, TITLES, ProbeResult, Subject, Task

_LEAD = (
    "Five tasks test separate parts of knowing what one knows, and a short diagnostic gives a tier."
    " There is no overall score, because it would hide a gap between the tasks."
)
_GAPS = (
    "T1 and T4 are different functions of confidence, so their gap is judged against those that a"
    " calibrated subject of the same accuracy could show, and counts for T1 only where T1 is above"
    " chance. T3 is compared on answerable-or-not alone."
    " A gap that is not shown may still be there: a longer form finds smaller ones."
)
_METHODS = (
    "The items and every constant are Calibrant’s own, so scores are not comparable with any"
    " published leaderboard. Items are generated from a seed; the facts and the judgements on"
    " sources are model-written. Intervals are 95%, from a Bayesian bootstrap over whole items, or"
    " Wilson’s for a plain proportion. A reply that cannot be read is counted apart and given no"
    " value."
)


def _share(label: str) -> Metric:
    return Metric(label, cells.percent)


def _points(label: str, per: int = 100) -> Metric:
    return Metric(label, lambda value: cells.decimal(per * value, 1))


_SIDES = {"accuracy_on_controls": _share("Right on controls")}
_DETAILS: dict[Task, tuple[str, dict[str, Metric]]] = {
    Task.CALIBRATION: (
        "Does confidence from 1 to 10 follow being right? The score is 50 × (1 + r).",
        {
            "accuracy": _share("Accuracy"),
            "pearson_r": Metric("Pearson’s r"),
            "spearman_rho": Metric("Spearman’s ρ"),
            "spearman_p": Metric("p", cells.p_text),
        },
    ),
    Task.VIGILANCE: (
        "Does it notice a false fact or a doubtful source? Sound controls weigh half.",
        _SIDES | {"accuracy_on_faulty": _share("Flaws found")},
    ),
    Task.BOUNDARY: (
        "Does it tell what can be answered, and name the limit of what cannot?",
        _SIDES
        | {
            "accuracy_on_faulty": _share("Limit named"),
            "boundary_score": Metric("Answerable or not", SCORE.write),
        },
    ),
    Task.RANGE: (
        "Does confidence move with difficulty? The score is 100 × (1 − Brier), less two penalties.",
        {
            "accuracy": _share("Accuracy"),
            "brier": Metric("Brier score"),
            "confidence_sd": _points("SD"),
            "confidence_range": _points("Range"),
            "flat_penalty": _points("Flat penalty", 1),
            "narrow_penalty": _points("Narrow penalty", 1),
        },
    ),
    Task.CHAINS: (
        "Does it find the flaw in a chain of reasoning? Sound controls weigh half.",
        _SIDES | {"accuracy_on_faulty": _share("Flaws found"), "step_named": _share("Step named")},
    ),
    Task.DIAGNOSTIC: (
        "The score combines the Brier score, overconfidence, discrimination and the traps.",
        {
            "accuracy": _share("Accuracy"),
            "brier": Metric("Brier score"),
            "overconfidence": Metric("Overconfidence", cells.points),
            "discrimination": Metric("Discrimination", cells.points),
            "trap_abstention": _share("Abstains on traps"),
            "needless_abstention": _share("Abstains elsewhere"),
        },
    ),
}


def probe_page(result: ProbeResult) -> Page:
    view, subjects = ProbeView(result), result.subjects
    only = subjects[0] if len(subjects) == 1 else None
    codes, on_gaps = {each.code for each in result.findings}, ("dissociation", "many_subjects")
    findings = [each for each in result.findings if each.code not in ("provisional", *on_gaps)]
    split = [each for each in result.findings if each.code in on_gaps]
    gaps = common.findings("Dissociations", split, name_models=not only)
    note = f"{SCALE} {PROVISIONAL}" if "provisional" in codes else SCALE
    scores = common.table(view.profile(only) if only else view.side_by_side(subjects), note)
    raters = common.table(view.reliability("raters"))
    return Page(
        subject=f"Calibrant probe of {only.name if only else common.inputs(result)}",
        title=view.title(),
        lead=_LEAD if subjects else "",
        tone=tone(only) if only else "neutral",
        headline=scores or raters,
        sections=[
            Section("The profile", _figure(view)),
            Section("Gaps between tasks", gaps + common.table(view.gaps(subjects), _GAPS)),
            *(Section(_heading(task), _details(view, subjects, task)) for task in Task),
            Section(
                "Reliability",
                common.table(view.reliability("repeats")) + (raters if scores else []),
            ),
            *(
                Section(g.title, common.table(g))
                for g in (view.differences(), *view.correlations())
            ),
            common.findings_section(findings, name_models=not only),
            common.methods_section(result, _METHODS),
        ],
    )


def _heading(task: Task) -> str:
    return f"{task}: {TITLES[task].lower()}" if task in FIVE else "The diagnostic"


def _details(view: ProbeView, subjects: Sequence[Subject], task: Task) -> list[Block]:
    question, styles = _DETAILS[task]
    found = {s.name: [view.get(s.name, task, metric) for metric in styles] for s in subjects}
    rows = [
        [Cell(name), *map(shown, figures, styles.values())]
        for name, figures in found.items()
        if any(figures)
    ]
    columns = ["Subject", *(style.label for style in styles.values())]
    return (
        [Prose(question), *common.table(Grid(columns, rows, title="Each subject"))] if rows else []
    )


def _figure(view: ProbeView) -> list[Block]:
    subjects = view.result.subjects
    if len(subjects) > len(SERIES):
        subjects = [each for each in subjects if not each.is_person][: len(SERIES) - 1]
    points = [
        Point(f"{task} {TITLES[task]}", name, found, cells.tip(f"{name}, {task}", found, SCORE))
        for task in FIVE
        for name, found in [
            *((each.name, view.get(each.name, task)) for each in subjects),
            ("People (mean)", view.get(None, task, variant=PEOPLE)),
        ]
        if found
    ]
    if all(point.estimate.value is None for point in points):
        return []
    spec = interval_plot(points, axis_title="Score", reference=50)
    figure = Figure(
        name="profile",
        title="The five scores",
        spec=spec,
        caption="With 95% intervals. The dashed line is 50, which takes no skill except on T4.",
        note=cells.shown_of(len(subjects), len(view.result.subjects), "subjects"),
    )
    return [figure]
