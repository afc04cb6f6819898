"""A study file: the questions, the design and the analyses, named before any data exists."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from calibrant.batteries.load import is_name, load_questions
from calibrant.batteries.questions import QuestionSet
from calibrant.errors import InputError
from calibrant.runs.settings import Settings
from calibrant.runs.trials.design import Design, OneOrMore, Seed

FROZEN_SUFFIX = ".frozen.json"

Names = Annotated[tuple[str, ...], OneOrMore]
Count = Annotated[int, Field(ge=1, lt=2**53)]


class _Analysis(Settings):
    """The other keys are the options of the command's Python twin, with its defaults."""

    name: Annotated[str, Field(min_length=1)]
    signal: Names | None = None
    resamples: Count | None = None
    seed: Seed | None = None

    @property
    def options(self) -> dict[str, Any]:
        return self.model_dump(exclude={"name", "command"}, exclude_none=True)


class PlannedAudit(_Analysis):
    command: Literal["audit"]
    by: Names | None = None
    max_error: str | float | None = None
    require: Names | None = None
    versus: str | None = None


class PlannedCertify(_Analysis):
    command: Literal["certify"]
    max_error: str | float | None = None
    mates: Annotated[int, Field(ge=0, le=1000)] | None = None
    pooled: bool | None = None


class PlannedPanel(_Analysis):
    command: Literal["panel"]
    members: Names | None = None
    size: Count | None = None
    drop_incomplete: bool | None = None


class PlannedMetacognition(_Analysis):
    command: Literal["metacognition"]
    by: Names | None = None
    median_split: bool | None = None
    versus: str | None = None


Analysis = Annotated[
    PlannedAudit | PlannedCertify | PlannedPanel | PlannedMetacognition,
    Field(discriminator="command"),
]


class Questions(Settings):
    source: str
    """`builtin`, a published set's name, or a path from the study file's folder."""
    items: Count | None = None
    map: dict[str, str] = Field(default_factory=dict)


class Study(Settings):
    format: Literal[1]
    title: str
    hypotheses: tuple[str, ...] = ()
    questions: Questions
    design: Design
    analyses: tuple[Analysis, ...] = ()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [analysis.name for analysis in self.analyses]
        if len(set(names)) < len(names):
            raise ValueError("two analyses have the same name")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        if path.name.endswith(FROZEN_SUFFIX):
            study = path.with_name(path.name.removesuffix(FROZEN_SUFFIX) + ".toml")
            raise InputError(
                f"{path} is the record of a freeze. Give the study itself, {study}: its freeze is"
                " found beside it."
            )
        return cls.read_toml(path)

    def load_questions(self, path: Path) -> QuestionSet:
        """`path` is the study file's."""
        source = self.questions.source
        return load_questions(
            source if is_name(source) else str(path.parent / Path(source).expanduser()),
            items=self.questions.items,
            seed=self.design.seed,
            columns=self.questions.map,
        )
