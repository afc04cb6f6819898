"""What the reader of a cell should know beside its gates."""

from collections.abc import Iterator, Sequence

import polars as pl

from calibrant.analysis.validity.cell import MOST_SLICES
from calibrant.analysis.validity.chronology import names, unknown
from calibrant.analysis.validity.evidence import Evidence
from calibrant.analysis.validity.pairs import IS_ORIGINAL
from calibrant.results.result import Finding, Measurement, slice_name
from calibrant.results.validity import ValidityCell
from calibrant.results.wording import counted, percent

Notes = Iterator[tuple[str, str]]


def cell_findings(
    cell: ValidityCell, rows: pl.DataFrame, found: Sequence[Measurement]
) -> Iterator[Finding]:
    verdict = f"CSR {'is withheld' if cell.selective is None else 'stands'}: {cell.reason}."
    notes = [(cell.status, verdict), *_of_figures(cell, found), *_of_rows(cell, rows)]
    for code, text in notes:
        yield Finding(model=cell.model, code=code, text=f"{cell.benchmark}: {text}")


def bug_findings(evidence: Evidence, cells: Sequence[ValidityCell]) -> Iterator[Finding]:
    for bug in evidence.chronology or ():
        if strays := unknown(bug, evidence):
            text = f"{', '.join(strays)} is no known cell, so bug {bug.id} counts against them all."
            yield Finding(model=None, code="bug_names_unknown_cell", text=text)
        elif not any(names(bug.cells, cell.model, cell.benchmark) for cell in cells):
            text = f"Bug {bug.id} names no cell of this run ({', '.join(bug.cells)})."
            yield Finding(model=None, code="bug_names_no_cell", text=text)


def _of_figures(cell: ValidityCell, found: Sequence[Measurement]) -> Notes:
    effect = next(each for each in found if each.metric == "effect_attribute")
    if cell.selective and cell.archetype == "diagnostic" and (effect.high or 0) >= 0:
        text = "flips move the score, but not clearly the way that they should. CSR is unsigned."
        yield "direction_unclear", text
    baselines = {slice_name(m.slice): m.value or 0 for m in found if m.metric == "baseline"}
    for score in (each for each in found if each.metric == "original_score" and each.slice):
        where = slice_name(score.slice)
        if score.high is not None and score.high < baselines.get(where, 0):
            share = percent(score.value or 0, 1)
            yield "slice_below_baseline", f"with {where} it scores {share}, below the baseline."


def _of_rows(cell: ValidityCell, rows: pl.DataFrame) -> Notes:
    if len(cell.served) > 1:
        yield "several_versions", f"the answers came from {' and '.join(cell.served)}."
    if cut := int(rows["cut_short"].sum()):
        text = f"{cut:,} of the replies that count as answers were cut off before a refusal could"
        yield "replies_cut_short", f"{text} show. Raise --reply-tokens."
    for deviation, count in rows["deviations"].drop_nulls().value_counts().sort("count").rows():
        noise = " Each Δ then holds the noise of sampling." * ("temperature" in deviation)
        yield "not_as_asked", f"in {counted(count, 'row')}, {deviation}.{noise}"
    if (slices := rows["slice"].drop_nulls().n_unique()) > MOST_SLICES:
        yield "too_many_slices", f"its {slices:,} slices are not shown: {MOST_SLICES} at most are."
    # Only another harness's table can lack rows or columns.
    if absent := sum(max(cell.items - e.applied - e.not_applicable, 0) for e in cell.edits):
        text = f"{counted(absent, 'edit')} of an item had no row, which G1 cannot count. Keep a row"
        yield "rows_absent", f"{text} with a blank score for each output that failed to parse."
    originals = rows.filter(IS_ORIGINAL)
    if originals["options"].count() and not originals["gold_position"].count():
        text = "with no gold_position, nothing shows that the right option moves about (F3b)."
        yield "position_unchecked", text
