"""Writing a run's table and record, so that the folder never holds one without the other."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from calibrant.errors import InputError
from calibrant.results.result import Finding
from calibrant.results.run import RECORD, Analysed
from calibrant.runs.ask.asked import ASKED, save_questions
from calibrant.runs.ask.collection import Collection
from calibrant.runs.ask.record import Record, Setup, file_sha256
from calibrant.runs.incomplete import Incomplete
from calibrant.runs.manifest import refuse_others
from calibrant.store.files import check_run_folder
from calibrant.store.journal import FILE_NAME, Journal
from calibrant.tables.folders import RUN_ANSWERS
from calibrant.workflows.derive import analyse, tabulate

OWN_FILES = (RECORD, RUN_ANSWERS, ASKED, FILE_NAME)


@dataclass(frozen=True)
class Written:
    analyses: list[Analysed]
    findings: list[Finding]
    seal: str


def check_folder(folder: Path, source: object) -> None:
    """Refuse to write over anything that an earlier `ask` did not write."""
    check_run_folder(folder)
    is_ours = (folder / RECORD).exists() and (folder / FILE_NAME).exists()
    given = Path(source).expanduser().resolve() if isinstance(source, str | Path) else None
    for path in (folder / name for name in (RECORD, RUN_ANSWERS, ASKED)):
        if path.exists() and (not is_ours or path.resolve() == given):
            raise InputError(f"A run in {folder} would replace {path}. Choose another folder.")
    refuse_others(folder, "ask")


def write_folder(
    setup: Setup, collection: Collection, folder: Path, *, finished: bool, quiet: bool
) -> Written:
    """A run that stopped early gets its table, and no analysis."""
    try:
        with Journal.writing(folder) as journal:  # its lock keeps other runs out meanwhile
            return _write(setup, collection, folder, journal, finished=finished, quiet=quiet)
    except KeyboardInterrupt:
        why = "Interrupted"
    except (OSError, pl.exceptions.ComputeError, InputError) as error:
        if isinstance(error, InputError) and not isinstance(error.__cause__, OSError):
            raise
        why = f"Cannot write the run's table ({str(error).rstrip('.')})"
    raise Incomplete(f"{why}. The replies are kept in {folder}; run the same command to finish.")


def _write(
    setup: Setup,
    collection: Collection,
    folder: Path,
    journal: Journal,
    *,
    finished: bool,
    quiet: bool,
) -> Written:
    table = folder / RUN_ANSWERS
    replaced = list(_replaced(setup, folder))
    with TemporaryDirectory(dir=folder, prefix=".draft-") as scratch:
        tabulated = tabulate(setup, collection, journal, Path(scratch, RUN_ANSWERS), quiet=quiet)
        save_questions(collection.questions, Path(scratch))
        Record(format=1, setup=setup).save(folder)
        Path(scratch, ASKED).replace(folder / ASKED)
        tabulated = replace(tabulated, table=tabulated.table.replace(table))
    analyses, failures = analyse(setup, tabulated) if finished else ([], [])
    derived = tabulated.derived(analyses, failures)
    files = {name: file_sha256(folder / name) for name in (ASKED, RUN_ANSWERS)}
    seal = Record(format=1, setup=setup, derived=derived, files=files).save(folder)
    return Written(analyses, [*derived.findings, *replaced], seal)


def _replaced(setup: Setup, folder: Path) -> Iterator[Finding]:
    with suppress(InputError):
        before = Record.load(folder).setup
        lost = [spec for spec in before.design.models if spec not in setup.design.models]
        if before.questions_name != setup.questions_name:
            lost.append(before.questions_name)
        if lost:
            text = (
                f"The table holds only what this command asked, so no longer {', '.join(lost)}."
                " The earlier replies are kept: asking for them again makes no call."
            )
            yield Finding(model=None, code="table_replaced", text=text)
