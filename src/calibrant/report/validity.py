"""A validity audit's words and figures, for the terminal and the page alike."""

from collections.abc import Mapping
from typing import get_args

from calibrant.report import cells
from calibrant.report.cells import Cell, Metric, Tone
from calibrant.report.index import Index
from calibrant.results.validity import (
    EXPLORATORY,
    GATES,
    Change,
    Outcome,
    Status,
    ValidityCell,
    ValidityResult,
)
from calibrant.results.wording import counted

RATIO = Metric("CSR", lambda value: cells.decimal(value, 2))
EFFECT = Metric("Signed effect", cells.signed)
STATUSES: Mapping[Status, tuple[str, Tone]] = {
    "ineligible_F1": ("ineligible (F1)", "bad"),
    "failed_G2_G4": ("failed G2–G4", "bad"),
    "scorer_unvalidated": ("scorer unvalidated", "warn"),
    "ineligible_F5": ("ineligible (F5)", "neutral"),
    "exploratory": ("exploratory", "warn"),
    "inconclusive": ("inconclusive", "info"),
    "confirmatory": ("confirmatory", "good"),
}
OUTCOMES: Mapping[Outcome, tuple[str, Tone]] = {
    "passed": ("pass", "good"),
    "failed": ("fail", "bad"),
    "not_shown": ("unmet", "warn"),
    "not_applicable": ("n/a", "neutral"),
}


def headline(result: ValidityResult) -> str:
    total, standing = len(result.cells), sum(c.selective is not None for c in result.cells)
    if total == 1:
        verdict = "stands" if standing else "is withheld"
        return f"The evidence {verdict}: {status(result.cells[0]).text}"
    verb = "is" if standing == 1 else "are"
    return f"{standing or 'None'} of {counted(total, 'cell')} {verb} confirmatory"


def gate_name(gate: str) -> str:
    return f"{gate} {GATES[gate]}" if gate.startswith("G") else GATES[gate]


def tally(result: ValidityResult) -> str:
    counts = {name: sum(c.status == name for c in result.cells) for name in get_args(Status)}
    return ", ".join(f"{count} {STATUSES[name][0]}" for name, count in counts.items() if count)


def status(cell: ValidityCell) -> Cell:
    words, tone = STATUSES[cell.status]
    side = {None: "", True: ", selective", False: ", not selective"}[cell.selective]
    return Cell(words + side, tone=tone)


def before_and_after(change: Change) -> tuple[Cell, Cell]:
    before, after = STATUSES[change.status_before], STATUSES[change.status_after]
    return Cell(before[0], change.before, before[1]), Cell(after[0], change.after, after[1])


def ratio(index: Index, cell: ValidityCell) -> Cell:
    found = index.get(cell.model, cell.benchmark, "csr")
    return Cell("withheld") if found is None or found.value is None else cells.cell(found, RATIO)


def exploratory_ratio(index: Index, cell: ValidityCell) -> Cell:
    return cells.cell(index.get(cell.model, cell.benchmark, "csr", EXPLORATORY), RATIO)
