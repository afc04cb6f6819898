"""Checked settings, in which an unknown key is an error."""

import json
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from calibrant.errors import InputError
from calibrant.store.files import read_text


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    manual: ClassVar[str] = "docs/studies.md"
    """The page that lists the keys."""

    @classmethod
    def read(cls, given: Mapping[str, Any], source: str) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(str(part) for part in first["loc"])
            problem = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                problem = f"there is no such key; {cls.manual} lists them"
            elif place == "format":
                problem = "the file must give the number 1: this Calibrant reads format = 1"
            raise InputError(f"{source}: {place}{': ' if place else ''}{problem}.") from None

    @classmethod
    def read_json(cls, path: Path) -> Self:
        return cls.read(_parsed(path, "JSON", json.loads), str(path))

    @classmethod
    def read_toml(cls, path: Path) -> Self:
        return cls.read(_parsed(path, "TOML", tomllib.loads), str(path))

    def changed(self, changes: Mapping[str, Any], source: str) -> Self:
        """A checked copy. A table in `changes` replaces only the keys that it names."""
        return self.read(_merged(self.model_dump(), changes), source)


def _parsed(path: Path, language: str, loads: Callable[[str], Any]) -> Any:
    text = read_text(path)
    try:
        return loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid {language}: {error}.") from None


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}
    return new
