"""A run's folder: all that its analysis needs, so that it can be judged again with no calls."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from calibrant.analysis.validity.evidence import SCHEMA, Declared, Evidence, Label
from calibrant.errors import InputError
from calibrant.results.result import Finding, Source
from calibrant.results.validity import Bug
from calibrant.runs.manifest import Manifest
from calibrant.store.files import check_output, make_folder, read_text, write_atomically
from calibrant.tables.raw import some

SCORES, SHEET = "scores.jsonl", "to_label.csv"


class Record(Manifest):
    command = "validity"
    tables = (SCORES,)

    seed: int
    benchmarks: dict[str, Declared]
    sources: list[Source]
    labels: list[Label]
    chronology: list[Bug] | None
    scores_sha256: str
    sheet_sha256: str


OWN_FILES = (*Record.own_files(), SHEET)


def load_run(folder: Path) -> Evidence:
    if (record := Record.found_in(folder)) is None:
        raise InputError(
            f"{folder} holds no finished validity run. If one was begun there, run it again."
        )
    text = read_text(folder / SCORES)
    if _sha256(text) != record.scores_sha256:
        raise InputError(
            f"{folder / SCORES} has changed since the run. The run's own command restores it."
        )
    return Evidence(
        scores=pl.read_ndjson(io.StringIO(text), schema=SCHEMA),
        benchmarks=record.benchmarks,
        sources=record.sources,
        seed=record.seed,
        labels=record.labels,
        chronology=record.chronology,
    )


def cells_replaced(folder: Path, evidence: Evidence) -> Iterator[Finding]:
    """Those of the folder's earlier run that saving this one there would drop."""
    with suppress(InputError):
        if lost := sorted(load_run(folder).cells - evidence.cells):
            text = (
                "The folder holds only what this command named, so no longer"
                f" {some([' on '.join(cell) for cell in lost])}. Its replies and labels are kept:"
                " naming them all again makes no call."
            )
            yield Finding(model=None, code="table_replaced", text=text)


def save_run(folder: Path, evidence: Evidence, sheet: str) -> None:
    """A sheet that someone has begun to fill in is left as it is."""
    scores, path = evidence.scores.write_ndjson(), folder / SHEET
    written = earlier.sheet_sha256 if (earlier := Record.found_in(folder)) else ""
    is_untouched = not path.exists() or hashlib.sha256(path.read_bytes()).hexdigest() == written
    make_folder(folder)
    check_output(folder / SCORES, [source.path for source in evidence.sources if source.path])
    Record(
        format=1,
        seed=evidence.seed,
        benchmarks=dict(evidence.benchmarks),
        sources=[replace(source, path=None) for source in evidence.sources],
        labels=list(evidence.labels),
        chronology=None if evidence.chronology is None else list(evidence.chronology),
        scores_sha256=_sha256(scores),
        sheet_sha256=_sha256(sheet) if is_untouched else written,
    ).saved(folder)
    write_atomically(folder / SCORES, scores)
    if is_untouched:
        write_atomically(path, sheet)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
