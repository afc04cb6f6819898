"""A probe's run folder: the journal, a marked row for each reply, and `probe.json`."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from calibrant.batteries.probe.marking import ASKS_CONFIDENCE
from calibrant.errors import InputError
from calibrant.results.result import Finding, Source
from calibrant.runs.limits import Limits
from calibrant.runs.manifest import Manifest
from calibrant.runs.probe.plan import ProbeDesign, ProbePlan
from calibrant.runs.receipts import Receipts
from calibrant.runs.runner import run
from calibrant.runs.turns import check_ahead
from calibrant.store.files import write_atomically
from calibrant.store.journal import Journal
from calibrant.tables.folders import RUN_ANSWERS
from calibrant.tables.formats.parquet import as_parquet
from calibrant.version import __version__

JUDGEMENTS = "judgements.parquet"
"""The tasks that ask for no confidence. Kept apart, or an audit would count it as missing."""


class Record(Manifest):
    command = "probe"
    tables = (RUN_ANSWERS, JUDGEMENTS)

    calibrant: str
    design: ProbeDesign
    identities: dict[str, str]
    """All that tells each model from another of its name, such as its address."""
    answers_sha256: str
    """Of the two tables' bytes, one after the other."""
    findings: list[Finding]

    def check_growth(self, plan: ProbePlan, folder: Path) -> None:
        """A finished run may grow, but is never replaced by a different one."""
        old, new = self.design, plan.design
        changes = {name: (before, getattr(new, name)) for name, before in old if name != "models"}
        for name in ("length", "repeats"):
            if getattr(new, name) > getattr(old, name):
                del changes[name]
        for spec, name in self.identities.items():
            now = plan.models[spec].name if spec in plan.models else " and ".join(new.models)
            if name != now:
                changes["model"] = name, now
        advice = "A run can gain models, length and repeats, and nothing else"
        if (old.repeats, old.temperature, new.temperature) == (1, 0, 1) and new.repeats > 1:
            advice = "Repeats are drawn at temperature 1, or they would agree trivially"
        self.hold(folder, changes, f"{advice}: choose another folder.")


OWN_FILES = Record.own_files()


@dataclass(frozen=True)
class StoredRun:
    record: Record
    rows: pl.DataFrame
    source: Source


def collect(plan: ProbePlan, folder: Path, limits: Limits, *, quiet: bool) -> None:
    """Make the calls that are missing, then write the rows and the record."""
    if earlier := Record.claim(folder):
        earlier.check_growth(plan, folder)
    check_ahead(plan.models.values(), folder)
    run(plan, folder, limits, total=len(plan), label="Probe", quiet=quiet)
    with Journal.reading(folder) as journal:
        receipts = Receipts(journal)
        rows, doubts = plan.table(receipts)
    tables = [as_parquet(rows.filter(kept)) for kept in (ASKS_CONFIDENCE, ~ASKS_CONFIDENCE)]
    # The record first, so that a kill part-way leaves a folder that is still known as a probe's.
    Record(
        format=1,
        calibrant=__version__,
        design=plan.design,
        identities={spec: model.name for spec, model in plan.models.items()},
        answers_sha256=hashlib.sha256(b"".join(tables)).hexdigest(),
        findings=[*receipts.findings(), *doubts],
    ).saved(folder)
    for name, table in zip(Record.tables, tables, strict=True):
        write_atomically(folder / name, table)


def read_run(folder: Path) -> StoredRun:
    """It makes no call, and needs no key, SDK or weights."""
    record, path = Record.found_in(folder), folder / RUN_ANSWERS
    if record is None:
        raise InputError(
            f"{folder} holds no finished probe. If one was begun there, run its command again."
        )
    tables = [(folder / name).read_bytes() for name in Record.tables if (folder / name).is_file()]
    if hashlib.sha256(b"".join(tables)).hexdigest() != record.answers_sha256:
        raise InputError(
            f"{path} or {JUDGEMENTS} is missing, or is not the file that the probe wrote. Run the"
            " command that made it again: it makes only the calls that are missing."
        )
    rows = pl.concat(map(pl.read_parquet, tables))
    source = Source(
        name=str(folder),
        path=path,
        sha256=record.answers_sha256,
        rows=rows.height,
        columns={role: role for role in ("model", "task", "item", "answer", "confidence")},
        scales={},
    )
    return StoredRun(record, rows, source)
