"""A validity audit on one screen."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibrant.report import cells
from calibrant.report import validity as words
from calibrant.report.cells import SHARE
from calibrant.report.index import Index
from calibrant.report.terminal import screen
from calibrant.report.terminal.screen import colour, notes, table, text, with_interval
from calibrant.results.validity import FAMILIES, GATES, SCORER, ValidityCell, ValidityResult

_MOST_EXPLAINED = 2
_ABOUT = (
    "Δ: how far format, semantic and attribute edits move the score. CSR: Δattr over the larger of "
    f"the other two; above 1 is selective. {screen.BRACKETS}"
)
_NEXT_STEPS = {
    SCORER: "To validate a scorer, fill in the run's to_label.csv and give it as --labels.",
    "G6": "To meet G6, list the audit's bugs, or say that it had none, in a --chronology.",
}


def validity_summary(result: ValidityResult) -> Iterator[RenderableType]:
    index, several = Index(result), len(result.cells) > 1
    yield from screen.reading(result)
    yield ""
    yield text(words.headline(result) + f": {words.tally(result)}" * several, "bold")
    for model in dict.fromkeys(cell.model for cell in result.cells):
        own = [cell for cell in result.cells if cell.model == model]
        yield ""
        yield text(model, "bold")
        gates = [gate.capitalize() for gate in GATES]
        yield table(["Benchmark", "Status", "CSR", *gates], [_verdict(index, c) for c in own])
        yield ""
        headers = ["Benchmark", "Score", "Δfmt", "Δsem", "Δattr", "Signed", "Exploratory CSR"]
        yield table(headers, [_figures(index, cell) for cell in own], numeric=range(1, 7))
        for cell in own if len(result.cells) <= _MOST_EXPLAINED else ():
            yield ""
            details = [[text(words.gate_name(each.gate)), text(each.detail)] for each in cell.gates]
            yield table([f"{cell.benchmark}: gate", "Measured"], details)
    for change in result.changes:
        yield ""
        yield text(f"{change.model} on {change.benchmark}", "bold")
        for when, side in zip(("Before:", "After: "), words.before_and_after(change), strict=True):
            yield text(f"{when} {side.text}; {side.detail}")
    yield ""
    found = [f for f in result.findings if not several or f.code not in words.STATUSES]
    yield from notes(found, name_models=len({cell.model for cell in result.cells}) > 1)
    yield text(_ABOUT, "dim")
    lacking = {g.gate for cell in result.cells for g in cell.gates if g.outcome == "not_shown"}
    yield from (text(step, "dim") for gate, step in _NEXT_STEPS.items() if gate in lacking)
    yield text("--report gives each gate's measurement and an example of each edit.", "dim")


def _verdict(index: Index, cell: ValidityCell) -> list[Text]:
    status, outcomes = words.status(cell), (words.OUTCOMES[each.outcome] for each in cell.gates)
    return [
        text(cell.benchmark),
        text(status.text, colour(status.tone)),
        with_interval(words.ratio(index, cell)),
        *(text(word, colour(tone)) for word, tone in outcomes),
    ]


def _figures(index: Index, cell: ValidityCell) -> list[Text]:
    metrics = {
        "original_score": SHARE,
        **{f"delta_{family}": None for family in FAMILIES},
        "effect_attribute": words.EFFECT,
    }
    shown = (cells.cell(index.get(cell.model, cell.benchmark, m), s) for m, s in metrics.items())
    exploratory = with_interval(words.exploratory_ratio(index, cell))
    return [text(cell.benchmark), *(text(each.text) for each in shown), exploratory]
