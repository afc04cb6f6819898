"""The evidence report of `calibrant validity`."""

from collections.abc import Iterator, Sequence

from calibrant.report import cells
from calibrant.report import validity as words
from calibrant.report.cells import SHARE, Cell, short_names
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.html import common
from calibrant.report.html.blocks import Block, Figure, Fold, Notes, Prose, Table
from calibrant.report.html.page import Page, Section
from calibrant.report.index import Index
from calibrant.results.result import slice_name
from calibrant.results.validity import FAMILIES, GATES, Bug, EditCount, ValidityCell, ValidityResult

_LEAD = (
    "A benchmark's score should move when an edit flips what it measures, and hold still when an "
    "edit changes only format or wording. CSR is the ratio of the two. It is reported only for a "
    "cell whose own audit passes every gate."
)
_METHODS = (
    "A family's Δ is the mean absolute change of an item's score over its edits. CSR is the "
    "attribute Δ over the largest of the format Δ, the semantic Δ and 0.01. The signed effect is "
    "the mean change towards the original's right score, so a flip that works makes it negative. "
    "Intervals are 95%, from a Bayesian bootstrap in which an item's edits share its weight. Edits "
    "that do not apply, leave the input unchanged or get no score are counted and left out."
)


def validity_page(result: ValidityResult) -> Page:
    index = Index(result)
    models = list(dict.fromkeys(cell.model for cell in result.cells))
    names = short_names(models)
    benchmarks = sorted({cell.benchmark for cell in result.cells})
    placed = {(cell.benchmark, cell.model): cell for cell in result.cells}
    grid = [[Cell("Benchmark"), *map(Cell, names.values())]]
    grid += [[Cell(b), *(_square(index, placed.get((b, m))) for m in models)] for b in benchmarks]
    if len(models) > len(benchmarks):  # the longer side goes down the page
        grid[0][0] = Cell("Model")
        grid = [list(column) for column in zip(*grid, strict=True)]
    named = [(f"{cell.benchmark}, {names[cell.model]}", cell) for _, cell in sorted(placed.items())]
    others = (each for each in result.findings if each.code not in words.STATUSES)
    return Page(
        subject=f"Calibrant validity audit of {', '.join(benchmarks)}",
        title=words.headline(result),
        lead=_LEAD,
        tone="good" if all(cell.selective is not None for cell in result.cells) else "warn",
        headline=[Table([title.text for title in grid[0]], grid[1:])],
        sections=[
            Section("Gates", list(_gates(named))),
            Section("Changes under each family of edits", list(_changes(result, index, named))),
            Section("Edits", list(_edits(named))),
            Section("Chronology of bugs", list(_chronology(result))),
            common.findings_section(others, name_models=len(models) > 1),
            common.methods_section(result, _METHODS, _record(result)),
        ],
    )


Named = Sequence[tuple[str, ValidityCell]]


def _square(index: Index, cell: ValidityCell | None) -> Cell:
    if cell is None:
        return cells.NOT_APPLICABLE
    status, ratio = words.status(cell), words.ratio(index, cell)
    detail = f"CSR {ratio.text}" + (f" ({ratio.detail})" if ratio.detail else f": {cell.reason}")
    return Cell(status.text, detail, status.tone)


def _badges(cell: ValidityCell) -> list[Cell]:
    outcomes = (words.OUTCOMES[each.outcome] for each in cell.gates)
    return [Cell(word, tone=tone) for word, tone in outcomes]


def _gates(named: Named) -> Iterator[Block]:
    if len(named) > 1:
        rows = [[Cell(name), *_badges(cell)] for name, cell in named]
        note = "“Unmet” means that what the gate needs was not supplied or could not be measured."
        yield Table(["Cell", *map(words.gate_name, GATES)], rows, note=note)
    for name, cell in named:
        rows = [
            [Cell(words.gate_name(each.gate)), badge, Cell(each.detail)]
            for each, badge in zip(cell.gates, _badges(cell), strict=True)
        ]
        table = Table(["Gate", "Result", "Measured"], rows)
        yield Fold(f"What was measured: {name}", [table]) if len(named) > 1 else table


def _changes(result: ValidityResult, index: Index, named: Named) -> Iterator[Block]:
    points = [
        Point(name, family, found, cells.tip(name, found))
        for name, cell in named[: common.MAX_DRAWN_MODELS]
        for family in FAMILIES
        if (found := index.get(cell.model, cell.benchmark, f"delta_{family}"))
    ]
    yield Figure(
        name="changes",
        title="How far each family of edits moves the score",
        spec=interval_plot(points, axis_title="Mean absolute change (Δ)"),
        caption="A selective benchmark moves most under attribute edits. Lines are 95% intervals.",
        note=cells.shown_of(common.MAX_DRAWN_MODELS, len(named), "cells"),
    )
    columns = [
        ("Original score", "original_score", None, SHARE),
        *((f"Δ {family}", f"delta_{family}", None, None) for family in FAMILIES),
        ("Signed effect of flips", "effect_attribute", None, words.EFFECT),
        ("Exploratory CSR", "csr", "exploratory", words.RATIO),
    ]
    found_by = {
        (m.model, m.signal, slice_name(m.slice), m.metric, m.variant): m for m in result.estimates
    }
    rows = []
    for name, cell in named:
        key = (cell.model, cell.benchmark)
        for part in dict.fromkeys(where[2] for where in found_by if where[:2] == key):
            figures = (cells.cell(found_by.get((*key, part, m, v)), s) for _, m, v, s in columns)
            rows.append([Cell(name, part), *figures])
    note = "An exploratory CSR has not passed the gates. It is for finding faults, not for citing."
    yield Table(["Cell", *(each[0] for each in columns)], rows, range(1, 7), note)


def _edits(named: Named) -> Iterator[Block]:
    yield Prose("Examples quote the benchmarks, which may hold offensive text.", quiet=True)
    for name, cell in named:
        rows = [
            [
                Cell(each.edit, each.family * (each.family != each.edit)),
                *(Cell(f"{count:,}") for count in _counts(each)),
                Cell("–" if each.change is None else cells.decimal(each.change)),
            ]
            for each in cell.edits
        ]
        headers = ["Edit", "Applied", "Did not apply", "Input unchanged", "No score", "Δ"]
        examples = [
            [Cell(each.edit), Cell(_visible(each.before)), Cell(_visible(each.after))]
            for each in cell.edits
            if each.before and each.after
        ]
        blocks: list[Block] = [Table(headers, rows, numeric=range(1, 6))]
        if examples:
            note = "↵ marks a line break, and ␣ a doubled space."
            blocks.append(Table(["Example", "Original input", "Edited input"], examples, note=note))
        yield Fold(f"Counts and examples: {name}", blocks)


def _counts(edit: EditCount) -> tuple[int, ...]:
    return edit.applied, edit.not_applicable, edit.unchanged, edit.unscored


def _visible(text: str) -> str:
    return text.replace("  ", " ␣").replace("\n", " ↵ ")


def _chronology(result: ValidityResult) -> Iterator[Block]:
    if result.chronology is None:
        yield Prose("None was recorded, so no cell can be confirmatory.")
    elif not result.chronology:
        yield Prose("The auditor records that no bug was found.")
    for bug in result.chronology or ():
        rows = [[Cell(field), Cell(value or "not given")] for field, value in _fields(bug)]
        yield Table([f"Bug {bug.id}", f"Failure class: {bug.failure}"], rows)
    if result.changes:
        rows = [[Cell(c.benchmark, c.model), *words.before_and_after(c)] for c in result.changes]
        yield Table(["Compared with the earlier run", "Before", "After"], rows)


def _fields(bug: Bug) -> list[tuple[str, str]]:
    test = bug.regression_test + (" (found, not run)" if bug.test_exists else " (not found)")
    return [
        ("Found", f"{bug.found_on}: {bug.found_by}"),
        ("Cells", ", ".join(bug.cells)),
        ("Symptom", bug.symptom),
        ("Origin", bug.origin),
        ("Fix", bug.fix),
        ("Inspection", bug.inspection),
        ("Regression test", bug.regression_test and test),
        ("Before", bug.before),
        ("After", bug.after),
        ("Status", bug.status),
    ]


def _record(result: ValidityResult) -> Notes:
    about = {
        f"{cell.benchmark}:": f"1 means that {cell.construct}. {cell.credit}"
        for cell in result.cells
    }
    served = {
        (f"{cell.model}:", f"answered as {name}.")
        for cell in result.cells
        for name in cell.served
        if name != cell.model
    }
    return Notes([*about.items(), *sorted(served)])
