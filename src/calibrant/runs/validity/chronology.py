"""The user's chronology of bugs, as a TOML file."""

import datetime
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from calibrant.errors import InputError
from calibrant.results.validity import Bug
from calibrant.runs.settings import Settings
from calibrant.store.files import read_text

Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Needed = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Entry(Settings):
    id: Needed
    failure: Literal["F1", "F2", "F3a", "F3b", "F3c", "F4", "F5", "other"]
    found_on: datetime.date
    found_by: Needed
    cells: list[Needed] = Field(min_length=1)
    symptom: Text = ""
    origin: Literal["inherited", "introduced by a repair"]
    fix: Text = ""
    inspection: Text = ""
    regression_test: Text = ""
    before: Text = ""
    after: Text = ""
    status: Literal["fixed", "disclosed but unfixed", "out of scope"]


class _Chronology(Settings):
    manual = "docs/validity.md"

    format: Literal[1]
    bugs: list[_Entry]

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({bug.id for bug in self.bugs}) < len(self.bugs):
            raise ValueError("two bugs have the same id")
        return self


def read_chronology(path: Path) -> list[Bug]:
    return [
        Bug(
            **entry.model_dump(mode="json"), test_exists=_exists(entry.regression_test, path.parent)
        )
        for entry in _Chronology.read_toml(path).bugs
    ]


def _exists(test: str, folder: Path) -> bool:
    """`FILE` or `FILE::NAME`, from the chronology's folder. It is looked for, and never run."""
    file, *names = test.partition("[")[0].split("::")
    try:
        text = read_text(folder / file) if (folder / file).is_file() else ""
    except (InputError, OSError):
        return False
    return bool(text) and all(re.search(rf"\b{re.escape(name)}\b", text) for name in names)
