"""The report of `calibrant score`."""

from calibrant.report import cells
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.html import common
from calibrant.report.html.blocks import Block, Excerpt, Figure
from calibrant.report.html.page import Page, Section
from calibrant.report.score import NAMES, ScoringView
from calibrant.results.score import SCORE, DoubtedCall, ScoringResult

_SIGNALS = (
    "AUROC is the chance that a right call outranks a wrong one; 0.5 is a coin. Accuracy at 50% "
    "coverage is that of the half that a signal trusts most. Length counts shorter calls as surer. "
    "The score’s lead is its AUROC minus a baseline’s."
)
_SLICES = "Each figure is an AUROC; the JSON and CSV outputs hold the intervals."
_ERROR_TYPES = "The wrong calls of each type are set against all the right ones."
_METHODS = (
    "The surrogate reads the conversation, the tools and the call, and never a label. A call that "
    "cannot run ranks last in the score and in every readout. Intervals are 95%, from a Bayesian "
    "bootstrap over whole items."
)
_LABELS = {True: ", labelled right", False: ", labelled wrong", None: ""}


def scoring_page(result: ScoringResult) -> Page:
    view = ScoringView(result)
    origin = (
        f"The surrogate is {result.surrogate} at revision {result.revision}, with template "
        f"{result.template_hash}."
    )
    return Page(
        subject=f"Calibrant scores of {common.inputs(result)}",
        title=view.title(),
        lead=view.lead(),
        headline=common.table(view.signals(), _SIGNALS),
        sections=[
            Section("Readouts and baselines", _figure(view)),
            *(_slicing(view, column) for column in result.slicings),
            Section("The least trusted calls", [_excerpt(call) for call in result.least_trusted]),
            common.findings_section(result.findings, name_models=False),
            common.methods_section(result, f"{origin} {_METHODS}"),
        ],
    )


def _slicing(view: ScoringView, column: str) -> Section:
    """In two tables, since one would be wider than the page."""
    first = [SCORE, *view.result.baselines]
    readouts = [name for name in view.result.signals if name not in first]
    note = f"{_SLICES} {_ERROR_TYPES * (column == 'error_type')}"
    blocks = common.table(view.slices(column, first)) + common.table(
        view.slices(column, readouts), note
    )
    return Section(f"By {column.replace('_', ' ')}", blocks)


def _figure(view: ScoringView) -> list[Block]:
    points = [
        Point(
            NAMES[name],
            "Baseline" if name in view.result.baselines else "Surrogate",
            found,
            cells.tip(NAMES[name], found),
        )
        for name in view.result.signals
        if (found := view.get("auroc", name)) and found.value is not None
    ]
    if not points:
        return []
    spec = interval_plot(points, axis_title="AUROC", reference=0.5, joined=True)
    caption = "How well each signal ranks right calls above wrong ones, with 95% intervals."
    return [Figure(name="auroc-by-signal", title="AUROC by signal", spec=spec, caption=caption)]


def _excerpt(call: DoubtedCall) -> Excerpt:
    return Excerpt(
        title=f"{call.name}: score {call.score:.3f}{_LABELS[call.correct]}",
        context=call.request,
        before=call.before,
        marked=call.suspect,
        after=call.after,
        note=call.why,
    )
