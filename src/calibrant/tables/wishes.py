"""What the user asked for, as far as it bears on how a file is read."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from calibrant.tables.raw import name_key
from calibrant.tables.roles import KNOWN_NAMES


class Wishes(NamedTuple):
    named: Collection[str] = ()
    """The `name_key` of every column that an option names."""
    by: Collection[str] = ()
    label: str | None = None
    """What `--map correct=` names."""

    @classmethod
    def of(
        cls,
        *,
        signals: Sequence[str] = (),
        by: Sequence[str] = (),
        columns: Mapping[str, str] | None = None,
    ) -> "Wishes":
        mapping = {name_key(role): column for role, column in (columns or {}).items()}
        named = set(map(name_key, (*signals, *by, *mapping.values()))) - {""}
        return cls(named, set(map(name_key, by)), mapping.get("correct"))

    @property
    def known(self) -> Collection[str]:
        """The `name_key`s by which to know a header."""
        return KNOWN_NAMES.union(self.named)
