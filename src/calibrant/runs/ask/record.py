"""What a run's folder holds beside its journal: enough to work out every figure again."""

import hashlib
from pathlib import Path
from typing import Literal, Self

from calibrant.results.result import Finding
from calibrant.results.run import RECORD, Standing
from calibrant.runs.ask.figures import Figures
from calibrant.runs.ask.freeze import Frozen
from calibrant.runs.ask.study import Study
from calibrant.runs.settings import Settings
from calibrant.runs.trials.design import Design
from calibrant.store.files import write_atomically
from calibrant.store.signing import sha256_of


class Setup(Settings):
    """All that went into a run, but for the questions themselves and the replies."""

    version: str
    design: Design
    model_names: dict[str, str]
    """For each model that the design names, its name in the journal."""
    questions_name: str
    abstention: str | None
    study: Study | None
    """As it was run, with any options that overrode the file."""
    frozen: Frozen | None


class Reported(Settings):
    """One analysis of the table."""

    name: str
    standing: Standing | None
    figures: Figures


class Derived(Settings):
    """All that follows from the setup and the raw replies."""

    replies_sha256: str
    findings: tuple[Finding, ...]
    analyses: tuple[Reported, ...]
    """Empty if the run stopped early."""


class Record(Settings):
    format: Literal[1]
    setup: Setup
    derived: Derived | None = None
    """None while the table is being written and analysed."""
    files: dict[str, str] = {}  # noqa: RUF012  (pydantic copies it)
    """The SHA-256 of the questions' file and of the table."""
    seal: str = ""

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.read_json(folder / RECORD)

    @property
    def true_seal(self) -> str:
        return sha256_of(self.model_dump(mode="json", exclude={"seal"}, exclude_none=True))

    def save(self, folder: Path) -> str:
        """Returns the seal."""
        sealed = self.model_copy(update={"seal": self.true_seal})
        write_atomically(folder / RECORD, sealed.model_dump_json(indent=1) + "\n")
        return sealed.seal


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
