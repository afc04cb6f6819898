"""What a ladder's folder holds beside its journal and its tables."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from calibrant.errors import InputError
from calibrant.results.ladder import Injected
from calibrant.results.result import Finding
from calibrant.runs.settings import Settings
from calibrant.runs.trials.design import Seed
from calibrant.store.files import check_run_folder, make_folder, write_atomically
from calibrant.store.journal import FILE_NAME
from calibrant.tables.folders import RUN_ANSWERS

RECORD = "ladder.json"
HELD_OUT_ROWS = "held_out.parquet"
OWN_FILES = (RECORD, HELD_OUT_ROWS, RUN_ANSWERS, FILE_NAME)


class Protocol(Settings):
    """Fixed before the first call. A folder never holds two."""

    model: str
    served_as: str = ""
    """The model with its address: a profile must not be measured on one server and tried on
    another."""
    questions: str
    items: int
    held_out: int
    items_sha256: str = ""
    held_out_sha256: str = ""
    replicates: Annotated[int, Field(ge=1, le=100)]
    topic_labels: bool
    manipulation_items: Annotated[int, Field(ge=0)]
    reply_tokens: Annotated[int, Field(ge=1)] | None
    constrain: bool
    seed: Seed


class Record(Settings):
    format: Literal[1]
    protocol: Protocol
    injected: Injected | None = None
    """Fixed once the held-out items are answered, so that a resumed run injects the same."""
    judge: str | None = None
    detections: tuple[int, int] | None = None
    """How often the judge picked the true profile, and how many verdicts it gave."""
    finished: bool = False
    findings: tuple[Finding, ...] = ()

    @classmethod
    def begin(cls, protocol: Protocol, judge: str | None, folder: Path) -> Self:
        """The folder's record if it is of this protocol, or a new one. Nothing is written."""
        if not (folder / RECORD).exists():
            check_run_folder(folder)
            if taken := [name for name in OWN_FILES if (folder / name).exists()]:
                raise InputError(f"{folder} holds another run's {taken[0]}. Choose another folder.")
            return cls(format=1, protocol=protocol, judge=judge)
        record = cls.read_json(folder / RECORD)
        # A mistyped name or address, which gave no result, does not hold the folder.
        if record.injected is None and not (folder / HELD_OUT_ROWS).exists():
            return cls(format=1, protocol=protocol, judge=judge)
        changes = [(name, before, getattr(protocol, name)) for name, before in record.protocol]
        if record.detections and record.detections[1]:
            changes.append(("judge", record.judge, judge))
        for name, before, now in changes:
            if before != now and name != "questions":
                raise InputError(
                    f"{folder} holds a ladder whose {name} is {before}, not {now}. Give the same"
                    " options to resume it, or choose another folder."
                )
        return record.model_copy(update={"judge": judge})

    def saved(self, folder: Path, **changes: object) -> Self:
        record = self.model_copy(update=changes)
        make_folder(folder)
        write_atomically(folder / RECORD, record.model_dump_json(indent=1) + "\n")
        return record
