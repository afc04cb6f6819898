"""A probe's run folder: the journal, a marked row for each reply, and `probe.json`."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import polars as pl

from calibrant.batteries.probe.marking import ASKS_CONFIDENCE
from calibrant.errors import InputError
from calibrant.results.result import Finding, Source
from calibrant.runs.limits import Limits
from calibrant.runs.probe.plan import ProbeDesign, ProbePlan
from calibrant.runs.receipts import Receipts
from calibrant.runs.runner import run
from calibrant.runs.settings import Settings
from calibrant.runs.trials.rows import as_parquet
from calibrant.store.files import write_atomically
from calibrant.store.journal import FILE_NAME, Journal
from calibrant.tables.folders import RUN_ANSWERS
from calibrant.version import __version__

MANIFEST = "probe.json"
JUDGEMENTS = "judgements.parquet"
"""The tasks that ask for no confidence. Kept apart, or an audit would count it as missing."""
OWN_FILES = (MANIFEST, RUN_ANSWERS, JUDGEMENTS, FILE_NAME)
FORMAT = 1

_TABLES = (RUN_ANSWERS, JUDGEMENTS)
_RESUME = "Run the command that made it again: it makes only the calls that are missing."


class Manifest(Settings):
    format: Literal[1]
    calibrant: str
    design: ProbeDesign
    identities: dict[str, str]
    """All that tells each model from another of its name, such as its address."""
    answers_sha256: str
    """Of the two tables' bytes, one after the other."""
    findings: list[Finding]


@dataclass(frozen=True)
class StoredRun:
    manifest: Manifest
    rows: pl.DataFrame
    source: Source


def collect(plan: ProbePlan, folder: Path, limits: Limits, *, quiet: bool) -> None:
    """Make the calls that are missing, then write the rows and the manifest."""
    _check_folder(plan.design, folder)
    run(plan, folder, limits, total=len(plan), label="Probe", quiet=quiet)
    with Journal.reading(folder) as journal:
        receipts = Receipts(journal)
        rows, doubts = plan.table(receipts)
    tables = [as_parquet(rows.filter(kept)) for kept in (ASKS_CONFIDENCE, ~ASKS_CONFIDENCE)]
    manifest = {
        "format": FORMAT,
        "calibrant": __version__,
        "design": plan.design.model_dump(),
        "identities": {spec: model.name for spec, model in plan.models.items()},
        "answers_sha256": hashlib.sha256(b"".join(tables)).hexdigest(),
        "findings": list(map(asdict, [*receipts.findings(), *doubts])),
    }
    # In this order, a kill part-way leaves a folder that is still known as a probe's.
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")
    for name, table in zip(_TABLES, tables, strict=True):
        write_atomically(folder / name, table)


def read_run(folder: Path) -> StoredRun:
    """It makes no call, and needs no key, SDK or weights."""
    manifest, path = _read_manifest(folder), folder / RUN_ANSWERS
    if manifest is None:
        raise InputError(
            f"{folder} holds no finished probe. If one was begun there, run its command again."
        )
    tables = [(folder / name).read_bytes() for name in _TABLES if (folder / name).is_file()]
    if hashlib.sha256(b"".join(tables)).hexdigest() != manifest.answers_sha256:
        raise InputError(
            f"{path} or {JUDGEMENTS} is missing, or is not the file that the probe wrote. {_RESUME}"
        )
    rows = pl.concat(map(pl.read_parquet, tables))
    source = Source(
        name=str(folder),
        path=path,
        sha256=manifest.answers_sha256,
        rows=rows.height,
        columns={role: role for role in ("model", "task", "item", "answer", "confidence")},
        scales={},
    )
    return StoredRun(manifest, rows, source)


def _read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_bytes())
        is_newer = stored["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a probe's manifest. Choose another folder.") from error
    if is_newer:
        raise InputError(f"{path} was written by a newer Calibrant. Upgrade to open it.")
    return Manifest.read(stored, str(path))


def _check_folder(design: ProbeDesign, folder: Path) -> None:
    """A finished run may grow, but is never replaced by a different one."""
    manifest = _read_manifest(folder)
    if manifest is None:
        if (folder / RUN_ANSWERS).exists():
            raise InputError(f"{folder} holds another command's run. Choose another folder.")
        return
    old = manifest.design
    kept = {
        "models": set(design.models) >= set(old.models),
        "length": design.length >= old.length,
        "repeats": design.repeats >= old.repeats,
        "temperature": design.temperature == old.temperature,
        "seed": design.seed == old.seed,
        "constrain": design.constrain == old.constrain,
    }
    for name in (name for name, is_kept in kept.items() if not is_kept):
        was = ", ".join(old.models) if name == "models" else getattr(old, name)
        raise InputError(
            f"{folder} holds a finished probe with {name} {was}. A run can gain models, length and"
            " repeats, and nothing else: choose another folder."
        )
