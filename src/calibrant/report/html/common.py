"""Blocks that any result has: its findings, where its rows went, and what it was made from."""

from collections.abc import Iterable, Mapping, Sequence

from calibrant.report.cells import Cell, shown_of
from calibrant.report.html.blocks import Block, Fold, Notes, Prose, Table
from calibrant.results.result import Finding, Result, RowCounts, Source
from calibrant.results.wording import counted

MAX_TABLE_ROWS = 1_000
_MAX_OPEN_ITEMS = 12


def fold_if_long(summary: str, length: int, blocks: list[Block]) -> list[Block]:
    if not length:
        return []
    return blocks if length <= _MAX_OPEN_ITEMS else [Fold(summary, blocks)]


def table(
    columns: Sequence[str], rows: Sequence[Sequence[Cell]], note: str = "", *, names: int = 1
) -> list[Block]:
    """Numbers after `names` columns of names. It says if it is cut; with no rows there is none."""
    cut = shown_of(MAX_TABLE_ROWS, len(rows), "rows")
    shown, numeric = rows[:MAX_TABLE_ROWS], range(names, len(columns))
    return [Table(columns, shown, numeric, f"{note} {cut}".strip())] if rows else []


def findings(summary: str, found: Iterable[Finding], *, name_models: bool) -> list[Block]:
    items = [(f"{f.model}:" if f.model and name_models else "", f.text) for f in found]
    blocks: list[Block] = [Notes(items[:MAX_TABLE_ROWS])]
    if note := shown_of(MAX_TABLE_ROWS, len(items), "findings"):
        blocks.append(Prose(note, quiet=True))
    return fold_if_long(f"{summary} ({len(items):,})", len(items), blocks)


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
    inputs = Table(["Input", "Rows", "Read as"], rows, numeric=[1])
    return [
        Prose(
            f"Made by Calibrant {result.version} with seed {result.seed} and "
            f"{result.resamples:,} resamples. The same inputs and seed give the same figures."
        ),
        *fold_if_long(counted(len(rows), "input"), len(rows), [inputs]),
    ]


def _reading(source: Source) -> Cell:
    roles = ", ".join(
        role if role == column else f"{role} from “{column}”"
        for role, column in source.columns.items()
    )
    scales = ", ".join(f"{signal} on the scale {scale}" for signal, scale in source.scales.items())
    return Cell(roles, scales)
