"""The JSON file that makes a folder a run of `probe`, `ladder` or `validity`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from calibrant.errors import InputError
from calibrant.runs.settings import Settings
from calibrant.store.files import check_run_folder, make_folder, write_atomically
from calibrant.store.journal import FILE_NAME

_COMMANDS = ("ask", "ladder", "probe", "validity")


def refuse_others(folder: Path, command: str, tables: Iterable[str] = ()) -> None:
    """Another command's run could not be resumed once this one had written beside it."""
    for name in (*(f"{other}.json" for other in _COMMANDS if other != command), *tables):
        if (folder / name).exists():
            raise InputError(f"{folder / name} is not this run's. Choose another folder.")


class Manifest(Settings):
    command: ClassVar[str]
    tables: ClassVar[tuple[str, ...]]
    """The files that a run writes over."""

    format: Literal[1]

    @model_validator(mode="before")
    @classmethod
    def _not_newer(cls, fields: Any) -> Any:
        number = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(number, int) and number > 1:
            raise ValueError(f"format {number} is a newer Calibrant's. Upgrade to open it")
        return fields

    @classmethod
    def own_files(cls) -> tuple[str, ...]:
        return (f"{cls.command}.json", *cls.tables, FILE_NAME)

    @classmethod
    def found_in(cls, folder: Path) -> Self | None:
        path = folder / f"{cls.command}.json"
        return cls.read_json(path) if path.is_file() else None

    @classmethod
    def claim(cls, folder: Path) -> Self | None:
        """Refuse a folder in which a run would replace someone's file. Gives its earlier run."""
        check_run_folder(folder)
        earlier = cls.found_in(folder)
        refuse_others(folder, cls.command, () if earlier else cls.tables)
        return earlier

    def hold(self, folder: Path, changes: Mapping[str, tuple[object, object]], advice: str) -> None:
        """Refuse any setting that was one thing and is now another."""
        for name, (before, now) in changes.items():
            if before != now:
                raise InputError(
                    f"{folder} holds a {self.command} whose {name} is {before}, not {now}. {advice}"
                )

    def saved(self, folder: Path, **changes: object) -> Self:
        manifest = self.model_copy(update=changes)
        make_folder(folder)
        write_atomically(folder / f"{self.command}.json", manifest.model_dump_json(indent=1) + "\n")
        return manifest
