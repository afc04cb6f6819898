"""The report of `calibrant grade`."""

from calibrant.report import cells
from calibrant.report.cells import SHARE
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.grading import GradingView
from calibrant.report.html import common
from calibrant.report.html.blocks import Block, Figure
from calibrant.report.html.page import Page, Section
from calibrant.results.grading import FLIP_RATE, GradingResult
from calibrant.results.wording import exact_percent

_BOUNDS = (
    "“Doubts could make it” runs from every doubtful grade being wrong to every one being right. "
    "It is a bound, not a 95% interval."
)
_BIASES = (
    "Leniency is accuracy by the rules minus accuracy by the other labels. Bias to long answers is "
    "leniency on answers above the median length minus leniency on the rest. A certificate rests "
    "on the sure, right grades."
)
_NOISE = (
    f"Each grade that took judgement is flipped with a chance of {exact_percent(FLIP_RATE)}; exact "
    "matches and plain option letters are not. The range holds 95% of the draws."
)
_METHODS = (
    "Grades come from fixed rules that see the answer, the gold answers and the question, and "
    "never the model or its confidence. Intervals are 95%: Wilson’s for a proportion of "
    "independent rows, and otherwise a Bayesian bootstrap, over whole items where items repeat."
)


def grading_page(result: GradingResult) -> Page:
    view = GradingView(result)
    return Page(
        subject=f"Calibrant grading of {common.inputs(result)}",
        title=view.title(),
        lead=_lead(view),
        headline=common.table(view.models(), _BOUNDS),
        sections=[
            Section("Against other labels", common.table(view.comparisons(), _BIASES)),
            Section("The rules that decided", [*common.table(view.rules()), *_rule_figure(view)]),
            Section("If some grades were wrong", common.table(view.noise(), _NOISE)),
            common.findings_section(result.findings, name_models=len(result.models) > 1),
            common.methods_section(result, _METHODS),
        ],
    )


def _lead(view: GradingView) -> str:
    said = [
        f"The rules agree with “{name}” on {cells.percent(found.value)} of {found.n:,} answers."
        for name in view.result.references
        if (found := view.get("label_agreement", within=[name])) and found.value is not None
    ]
    return " ".join(said) or "The grades are by rule, and no other labels have checked them."


def _rule_figure(view: GradingView) -> list[Block]:
    points = [
        Point(each.rule, name, found, cells.tip(f"{each.rule}, against {name}", found, SHARE))
        for each in view.result.rules
        for name in view.result.references
        if (found := view.get("label_agreement", within=[name, each.rule]))
    ]
    if not points:
        return []
    spec = interval_plot(points, axis_title="Agreement", percent=True)
    caption = "How often the other labels agree with each rule, with 95% intervals."
    return [Figure(name="agreement-by-rule", title="Agreement by rule", spec=spec, caption=caption)]
