"""A run's folder: all that its analysis needs, so that it can be judged again with no calls."""

import hashlib
import io
from dataclasses import replace
from pathlib import Path
from typing import Literal

import polars as pl

from calibrant.analysis.validity.evidence import SCHEMA, Declared, Evidence, Label
from calibrant.errors import InputError
from calibrant.results.result import Source
from calibrant.results.validity import Bug
from calibrant.runs.settings import Settings
from calibrant.store.files import (
    check_output,
    check_run_folder,
    make_folder,
    read_text,
    write_atomically,
)
from calibrant.store.journal import FILE_NAME

RECORD, SCORES, SHEET = "validity.json", "scores.jsonl", "to_label.csv"
OWN_FILES = (RECORD, SCORES, SHEET, FILE_NAME)


class _Record(Settings):
    format: Literal[1]
    seed: int
    benchmarks: dict[str, Declared]
    sources: list[Source]
    labels: list[Label]
    chronology: list[Bug] | None
    scores_sha256: str
    sheet_sha256: str


def is_run(folder: Path) -> bool:
    return (folder / RECORD).is_file()


def check_folder(folder: Path) -> None:
    """Refuse, before any call, a folder in which the run would replace someone's file."""
    check_run_folder(folder)
    if is_run(folder):
        _Record.read_json(folder / RECORD)
    elif (folder / SCORES).exists():
        raise InputError(f"{folder / SCORES} is not this run's. Choose another folder.")


def recorded(folder: Path) -> tuple[list[Label], list[Bug] | None]:
    """The labels and chronology that an earlier run here was given."""
    if not is_run(folder):
        return [], None
    record = _Record.read_json(folder / RECORD)
    return record.labels, record.chronology


def load_run(folder: Path) -> Evidence:
    if not is_run(folder):
        raise InputError(f"{folder} holds no finished validity run: it has no {RECORD}.")
    record, text = _Record.read_json(folder / RECORD), read_text(folder / SCORES)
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


def save_run(folder: Path, evidence: Evidence, sheet: str) -> None:
    """A sheet that someone has begun to fill in is left as it is."""
    scores, path = evidence.scores.write_ndjson(), folder / SHEET
    written = _Record.read_json(folder / RECORD).sheet_sha256 if is_run(folder) else ""
    is_untouched = not path.exists() or hashlib.sha256(path.read_bytes()).hexdigest() == written
    record = _Record(
        format=1,
        seed=evidence.seed,
        benchmarks=dict(evidence.benchmarks),
        sources=[replace(source, path=None) for source in evidence.sources],
        labels=list(evidence.labels),
        chronology=None if evidence.chronology is None else list(evidence.chronology),
        scores_sha256=_sha256(scores),
        sheet_sha256=_sha256(sheet) if is_untouched else written,
    )
    inputs = [source.path for source in evidence.sources if source.path]
    make_folder(folder)
    check_output(folder / SCORES, inputs)
    write_atomically(folder / RECORD, record.model_dump_json(indent=1), inputs=inputs)
    write_atomically(folder / SCORES, scores)
    if is_untouched:
        write_atomically(path, sheet)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
