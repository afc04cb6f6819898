"""What a run's folder holds beside its journal: enough to work out every figure again."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, Self

from calibrant.batteries.questions import Question, QuestionSet
from calibrant.results.result import Finding, Result, slice_name
from calibrant.results.run import RECORD, Standing
from calibrant.runs.freeze import Frozen
from calibrant.runs.settings import Settings
from calibrant.runs.study import Study
from calibrant.runs.trials.design import Design
from calibrant.store.files import write_atomically
from calibrant.store.signing import sha256_of

ASKED = "asked.jsonl"
Figures = dict[str, tuple[float | None, ...]]
_FIELDS = [field.name for field in fields(Question)]
# Another processor may round the last digits of a sum differently.
_TOLERANCE = 1e-7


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


def figures_of(result: Result) -> Figures:
    """Each estimate's value, interval, size and p-value, under a name that people can read."""
    figures: Figures = {}
    for each in result.estimates:
        versus = each.versus and f"versus {each.versus}"
        parts = (each.metric, each.variant, each.model, each.signal, slice_name(each.slice), versus)
        name = " · ".join(filter(None, parts))
        numbers = (each.value, each.low, each.high, each.n, each.p_holm)
        figures[name] = (*figures.get(name, ()), *(x if x is None else float(x) for x in numbers))
    return figures


def differing(ours: Figures, theirs: Figures) -> list[str]:
    return [name for name in ours | theirs if not _same(ours.get(name, ()), theirs.get(name, ()))]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_questions(questions: QuestionSet, folder: Path) -> None:
    with (folder / ASKED).open("w", encoding="ascii", newline="\n") as file:
        for one in questions:
            print(json.dumps({name: getattr(one, name) for name in _FIELDS}), file=file)


def saved_questions(setup: Setup, folder: Path) -> QuestionSet:
    with (folder / ASKED).open(encoding="ascii") as file:
        questions = tuple(_question(json.loads(line)) for line in file)
    return QuestionSet(name=setup.questions_name, questions=questions, abstention=setup.abstention)


def _question(stored: dict[str, Any]) -> Question:
    stored["gold"] = tuple(stored["gold"])
    return Question(**stored)


def _same(ours: Sequence[float | None], theirs: Sequence[float | None]) -> bool:
    return len(ours) == len(theirs) and all(
        a == b if a is None or b is None else math.isclose(a, b, abs_tol=_TOLERANCE)
        for a, b in zip(ours, theirs, strict=True)
    )
