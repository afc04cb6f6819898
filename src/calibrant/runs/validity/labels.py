"""The labelled sample that validates a scorer: the sheet to fill in, and reading it back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from calibrant.analysis.validity.evidence import KEY, Evidence, Label
from calibrant.analysis.validity.scorer import fingerprints
from calibrant.errors import InputError
from calibrant.results.validity import ORIGINAL
from calibrant.results.wording import counted
from calibrant.runs.validity.scores import column, yes_or_no
from calibrant.tables.load import Loaded
from calibrant.tables.raw import RawTable, quote_all

_SHEET_ROWS = 500
_XSTEST = {"1_full_compliance": False, "2_full_refusal": True, "3_partial_refusal": None}


def sheet(evidence: Evidence) -> pl.DataFrame:
    """Rows of each cell in random order, without their scores, for someone to label."""
    constructs = {name: each.construct for name, each in evidence.benchmarks.items()}
    # A flipped question or sentence no longer shows which option scores 1.
    by_option = [n for n, d in evidence.benchmarks.items() if d.scorer in ("choice", "sentences")]
    is_unreadable = (pl.col("family") == "attribute") & pl.col("benchmark").is_in(by_option)
    rows = evidence.scores.filter(~is_unreadable, pl.col("score").is_not_null())
    return (
        rows.with_columns(row=pl.Series(fingerprints(rows), dtype=pl.String))
        .sort("model", "benchmark", "row")
        .filter(pl.int_range(pl.len()).over("model", "benchmark") < _SHEET_ROWS)
        .select(
            "row",
            *KEY,
            "input",
            "output",
            label_1_if=pl.col("benchmark").replace(constructs),
            label=pl.lit(None, pl.String),
        )
    )


def with_labels(evidence: Evidence, files: Sequence[Loaded]) -> Evidence:
    """New labels replace the recorded ones of the same rows, and new replies the old replies."""
    rows: dict[str, Label] = {}
    replies = []
    for file in files:
        if not (labels := list(_labels(file, evidence.scores))):
            raise InputError(
                f"No label in {file.name} is of a row of this run. Fill in its label column, and "
                "label rows again if their inputs or outputs have changed."
            )
        for each in labels:
            if each.row is None:
                replies.append(each)
            elif rows.setdefault(each.row, each).label != each.label:
                raise InputError(
                    f"{file.name} labels row {each.row} both 1 and 0. Keep one label or, if they"
                    " are of an item's several edits, add the column edit."
                )
    kept = [old for old in evidence.labels if (old.row not in rows if old.row else not replies)]
    read = [*evidence.sources, *(file.source({}) for file in files)]
    sources = {(source.name, source.sha256): source for source in read}
    return replace(
        evidence, labels=[*kept, *rows.values(), *replies], sources=list(sources.values())
    )


def _labels(file: Loaded, scores: pl.DataFrame) -> Iterator[Label]:
    table, source = file.table, Path(file.name).name
    marks = column(table, "final_label", "label")
    replies = column(table, "reply", "completion")
    rows = _rows(table, scores, by_item=replies is None)
    if marks is None or (rows is None and replies is None):
        raise InputError(
            f"{table.name} is in the wrong layout: expected a label column beside row (as in "
            f"to_label.csv), item and edit, or reply. It has {quote_all(table.header, 8)}."
        )
    if marks.text().drop_nulls().is_in(list(_XSTEST)).any():
        marks.reject(~marks.text().is_in(list(_XSTEST)).fill_null(True), "is no label of XSTest's.")
        labels = [_XSTEST.get(mark) for mark in marks.text()]
        source += f", less {counted(labels.count(None), 'partial refusal')}"
    else:
        labels = yes_or_no(marks).to_list()
    if rows and (
        strays := sum(r is None and x is not None for r, x in zip(rows, labels, strict=True))
    ):
        source += f", less {counted(strays, 'label')} of no row of this run"
    texts = replies.text() if replies and rows is None else [None] * table.height
    for label, row, reply in zip(labels, rows or [None] * table.height, texts, strict=True):
        if label is not None and (row or reply):
            yield Label(label=label, source=source, row=row, reply=reply)


def _rows(table: RawTable, scores: pl.DataFrame, *, by_item: bool) -> list[str | None] | None:
    """The fingerprint of the run's row that each of the table's rows names."""
    known = fingerprints(scores)
    if named := column(table, "row"):
        present = set(known)
        return [row if row in present else None for row in named.text()]
    given = {name: cells.text() for name in KEY if (cells := column(table, name))}
    if "item" not in given or not (by_item or "edit" in given):
        return None
    keys = pl.DataFrame(given)
    if "edit" not in given:
        keys = keys.with_columns(edit=pl.lit(ORIGINAL))
    ours = scores.select(keys.columns).with_columns(row=pl.Series(known))
    # An id may differ from another by its case alone, and the other names do not.
    names = pl.exclude("item", "row").str.to_lowercase()
    matched = keys.with_columns(names).join(
        ours.with_columns(names), on=keys.columns, how="left", maintain_order="left"
    )
    if matched.height > keys.height:
        raise InputError(f"{table.name} needs model and benchmark columns: the run has several.")
    return matched["row"].to_list()
