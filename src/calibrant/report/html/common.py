"""What every page has: tables, findings, where its rows went, and what it was made from."""

from collections.abc import Iterable, Mapping, Sequence

from calibrant.report.cells import Cell, Grid, shown_of
from calibrant.report.html.blocks import Block, Fold, Notes, Prose, Table
from calibrant.report.html.page import Section
from calibrant.results.result import Finding, Result, RowCounts, Source
from calibrant.results.wording import counted

MAX_TABLE_ROWS = 1_000
MAX_DRAWN_MODELS = 48
INTERVALS = "Small figures are 95% intervals."
_MAX_OPEN_ITEMS = 12


def inputs(result: Result) -> str:
    names = [source.path.name if source.path else source.name for source in result.sources]
    return ", ".join(names) if 0 < len(names) <= 3 else counted(len(names), "input")


def fold_if_long(summary: str, length: int, blocks: list[Block]) -> list[Block]:
    if not length:
        return []
    return blocks if length <= _MAX_OPEN_ITEMS else [Fold(summary, blocks)]


def table(grid: Grid, note: str = "", *, numeric: Sequence[int] | None = None) -> list[Block]:
    """It says if it is cut, and folds under its title if it is long. With no rows there is none."""
    cut = shown_of(MAX_TABLE_ROWS, len(grid.rows), "rows")
    numeric = range(grid.names, len(grid.columns)) if numeric is None else numeric
    shown = Table(grid.columns, grid.rows[:MAX_TABLE_ROWS], numeric, f"{note} {cut}".strip())
    if grid.title:
        return fold_if_long(grid.title, len(grid.rows), [shown])
    return [shown] if grid.rows else []


def findings(summary: str, found: Iterable[Finding], *, name_models: bool) -> list[Block]:
    items = [(f"{f.model}:" if f.model and name_models else "", f.text) for f in found]
    blocks: list[Block] = [Notes(items[:MAX_TABLE_ROWS])]
    if note := shown_of(MAX_TABLE_ROWS, len(items), "findings"):
        blocks.append(Prose(note, quiet=True))
    return fold_if_long(f"{summary} ({len(items):,})", len(items), blocks)


def findings_section(found: Iterable[Finding], *, name_models: bool) -> Section:
    return Section("Findings", findings("Findings", found, name_models=name_models))


def methods_section(result: Result, *methods: str | Block) -> Section:
    said = (Prose(each) if isinstance(each, str) else each for each in methods)
    return Section("Methods", [*said, row_counts(result.rows), *provenance(result)])


def row_counts(rows: RowCounts) -> Prose:
    if not any(rows.excluded.values()):
        return Prose(f"No row was excluded: {rows.read:,} read, {rows.used:,} used.")
    return Prose(
        f"Of {counted(rows.read, 'row')} read, {rows.used:,} went into the figures. "
        f"Excluded: {reasons(rows.excluded)}."
    )


def reasons(excluded: Mapping[str, int]) -> str:
    return ", ".join(f"{reason} ({number:,})" for reason, number in excluded.items() if number)


def provenance(result: Result) -> list[Block]:
    """All that a reader needs to run the analysis again."""
    rows = [
        [Cell(source.name, f"SHA-256 {source.sha256}"), Cell(f"{source.rows:,}"), _reading(source)]
        for source in result.sources
    ]
    read = Grid(["Input", "Rows", "Read as"], rows, title=counted(len(rows), "input"))
    resamples = f" and {result.resamples:,} resamples" if result.resamples else ""
    return [
        Prose(
            f"Made by Calibrant {result.version} with seed {result.seed}{resamples}. "
            "The same inputs and seed give the same figures."
        ),
        *table(read, numeric=[1]),
    ]


def _reading(source: Source) -> Cell:
    roles = ", ".join(
        role if role == column else f"{role} from “{column}”"
        for role, column in source.columns.items()
    )
    scales = ", ".join(f"{signal} on the scale {scale}" for signal, scale in source.scales.items())
    return Cell(roles, scales)
