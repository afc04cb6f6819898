"""The TOML files that a user writes for a validity audit."""

import tomllib
from pathlib import Path
from typing import Self

from calibrant.errors import InputError
from calibrant.runs.settings import Settings, read_text


class Declaration(Settings):
    @classmethod
    def read_toml(cls, path: Path) -> Self:
        try:
            return cls.read(tomllib.loads(read_text(path)), str(path))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not valid TOML: {error}.") from None
        except InputError as error:
            raise InputError(str(error).replace("docs/studies.md", "docs/validity.md")) from None
