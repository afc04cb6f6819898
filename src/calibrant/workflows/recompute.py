"""Comparing a run's folder with what its raw replies give. No model is opened."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from calibrant.errors import InputError
from calibrant.results.run import RECORD, Checked
from calibrant.results.wording import counted
from calibrant.runs.ask.asked import ASKED, saved_questions
from calibrant.runs.ask.collection import Collection
from calibrant.runs.ask.figures import differing
from calibrant.runs.ask.record import Derived, Record, file_sha256
from calibrant.runs.roster import Recorded
from calibrant.store.journal import Journal
from calibrant.tables.folders import RUN_ANSWERS
from calibrant.workflows.derive import analyse, tabulate


def check_run(record: Record, folder: Path, seal: str | None) -> Iterator[Checked]:
    fault = None
    if record.seal != record.true_seal:
        fault = f"{RECORD} has changed since it was sealed."
    elif seal is not None and seal.strip().lower() != record.seal:
        fault = f"The run's seal is {record.seal}, not the one that was given."
    yield _checked("Seal", fault, record.seal)
    if record.derived is None or not record.derived.analyses:
        yield _checked("Run", "It is not finished. The same ask resumes it.", "")
        return
    if fault := _file_fault(record, folder, ASKED):
        yield _checked("Questions", fault, "")
        return
    setup = record.setup
    try:
        questions = saved_questions(setup, folder)
        yield _checked("Questions", None, f"{counted(len(questions), 'question')}, unchanged.")
        models = {spec: Recorded(name) for spec, name in setup.model_names.items()}
        yield from _recomputed(record, Collection(setup.design, questions, models), folder)
    except (InputError, LookupError, TypeError, ValueError, AttributeError) as error:
        yield _checked("Replies", f"They cannot be read as a run's replies: {error}", "")


def _recomputed(record: Record, collection: Collection, folder: Path) -> Iterator[Checked]:
    recorded = record.derived
    assert recorded is not None
    with TemporaryDirectory() as scratch, Journal.reading(folder) as journal:
        tabulated = tabulate(record.setup, collection, journal, Path(scratch, RUN_ANSWERS))
        fault = None
        if tabulated.replies_sha256 != recorded.replies_sha256:
            fault = "A request or reply in the journal was changed, added or removed."
        yield _checked("Replies", fault, "The journal's requests and replies are unchanged.")
        fault = _file_fault(record, folder, RUN_ANSWERS)
        fault = fault or _table_fault(tabulated.table, folder / RUN_ANSWERS)
        rows = counted(collection.row_count, "row")
        yield _checked("Table", fault, f"Parsing and grading again give the same {rows}.")
        again = tabulated.derived(*analyse(record.setup, tabulated))
    yield from _figure_checks(recorded, again)


def _figure_checks(recorded: Derived, again: Derived) -> Iterator[Checked]:
    plans = [[(each.name, each.standing) for each in one.analyses] for one in (recorded, again)]
    if plans[0] != plans[1] or recorded.findings != again.findings:
        yield _checked("Plan", "The deviations, or the analyses and their standing, differ.", "")
    for then, now in zip(recorded.analyses, again.analyses, strict=False):
        changed = differing(then.figures, now.figures)
        fault = (
            f"{counted(len(changed), 'figure')} changed, such as {changed[0]}." if changed else None
        )
        standing = f", {now.standing}" if now.standing else ""
        same = f"{counted(len(now.figures), 'figure')} recomputed{standing}."
        yield _checked(now.name, fault, same)


def _file_fault(record: Record, folder: Path, name: str) -> str | None:
    if not (folder / name).is_file():
        return f"{name} is missing."
    return None if file_sha256(folder / name) == record.files.get(name) else f"{name} has changed."


def _table_fault(ours: Path, theirs: Path) -> str | None:
    again, stored = (pl.read_parquet(path, glob=False) for path in (ours, theirs))
    changed = [
        name
        for name in dict.fromkeys([*again.columns, *stored.columns])
        if name not in again or name not in stored or not again[name].equals(stored[name])
    ]
    return f"The replies give other values for {', '.join(changed)}." if changed else None


def _checked(subject: str, fault: str | None, otherwise: str) -> Checked:
    return Checked(subject=subject, passed=fault is None, detail=fault or otherwise)
