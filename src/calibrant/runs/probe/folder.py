"""A probe's run folder: the journal, a marked row for each reply, and `probe.json`."""

import hashlib
import io
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import polars as pl

from calibrant.batteries.probe.marking import as_table
from calibrant.errors import InputError
from calibrant.results.result import Finding, Source
from calibrant.runs.limits import Limits
from calibrant.runs.probe.plan import ProbeDesign, ProbePlan
from calibrant.runs.receipts import Receipts
from calibrant.runs.runner import run
from calibrant.runs.settings import Settings
from calibrant.store.files import write_atomically
from calibrant.store.journal import FILE_NAME, Journal
from calibrant.tables.folders import RUN_ANSWERS
from calibrant.version import __version__

MANIFEST = "probe.json"
FORMAT = 1

_OWN_FILES = (MANIFEST, RUN_ANSWERS, FILE_NAME)
_RESUME = "Run the command that made it again: it makes only the calls that are missing."


class Manifest(Settings):
    format: Literal[1]
    calibrant: str
    design: ProbeDesign
    identities: dict[str, str]
    """All that tells each model from another of its name, such as its address."""
    answers_sha256: str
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
        receipts, table = Receipts(journal), io.BytesIO()
        as_table(plan.rows(receipts)).write_parquet(table)
    manifest = {
        "format": FORMAT,
        "calibrant": __version__,
        "design": plan.design.model_dump(),
        "identities": {spec: model.name for spec, model in plan.models.items()},
        "answers_sha256": hashlib.sha256(table.getvalue()).hexdigest(),
        "findings": list(map(asdict, receipts.findings())),
    }
    # In this order, a kill between the two leaves a folder that is still known as a probe's.
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")
    write_atomically(folder / RUN_ANSWERS, table.getvalue())


def read_run(folder: Path) -> StoredRun:
    """It makes no call, and needs no key, SDK or weights."""
    manifest, path = _read_manifest(folder), folder / RUN_ANSWERS
    if manifest is None:
        raise InputError(
            f"{folder} holds no finished probe. If one was begun there, run its command again."
        )
    content = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(content).hexdigest() != manifest.answers_sha256:
        raise InputError(f"{path} is missing, or is not the file that the probe wrote. {_RESUME}")
    rows = pl.read_parquet(content)
    source = Source(
        name=str(folder),
        path=path,
        sha256=manifest.answers_sha256,
        rows=rows.height,
        columns={role: role for role in ("model", "task", "item", "answer", "confidence")},
        scales={},
    )
    return StoredRun(manifest, rows, source)


def make_room(path: Path, folder: Path | None) -> None:
    """Let an output go in a run's folder, which may not exist yet, but never over its own files."""
    is_new = folder is not None and path.parent.resolve() == folder.resolve()
    if path.name in _OWN_FILES and (is_new or (path.parent / MANIFEST).exists()):
        raise InputError(f"{path} is one of a run's own files. Choose another name.")
    if is_new:
        with suppress(OSError):  # the check on the output then says what is wrong
            path.parent.mkdir(parents=True, exist_ok=True)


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
