"""What a ladder's folder holds beside its journal and its tables."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from calibrant.results.ladder import Injected
from calibrant.results.result import Finding
from calibrant.runs.manifest import Manifest
from calibrant.runs.settings import Settings
from calibrant.runs.trials.design import Seed
from calibrant.tables.folders import RUN_ANSWERS

HELD_OUT_ROWS = "held_out.parquet"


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


class Record(Manifest):
    command = "ladder"
    tables = (HELD_OUT_ROWS, RUN_ANSWERS)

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
        record = cls.claim(folder)
        # A mistyped name or address, which gave no result, does not hold the folder.
        if record is None or (record.injected is None and not (folder / HELD_OUT_ROWS).exists()):
            return cls(format=1, protocol=protocol, judge=judge)
        changes = {name: (before, getattr(protocol, name)) for name, before in record.protocol}
        del changes["questions"]  # a file may be renamed; its checksums hold it
        if record.detections and record.detections[1]:
            changes["judge"] = record.judge, judge
        record.hold(
            folder, changes, "Give the same options to resume it, or choose another folder."
        )
        return record.model_copy(update={"judge": judge})


OWN_FILES = Record.own_files()
