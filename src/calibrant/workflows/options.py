"""Reading the options that several workflows share."""

from collections.abc import Sequence
from os import PathLike

from calibrant.errors import InputError

StrPath = str | PathLike[str]


def as_list(names: str | Sequence[str] | None) -> list[str]:
    """One name or several, each once."""
    return list(dict.fromkeys([names] if isinstance(names, str) else names or ()))


def error_limit(limit: float | str) -> float:
    """A share from 0.05 or "5%". A bare 5 could be either, so it is refused."""
    written = str(limit).strip()
    try:
        share = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 1e-9 <= share < 1:
        raise InputError(f"--max-error {written}: give a percentage such as 5%, or 0.05.")
    return round(share, 12)


def slicings_from(by: str | Sequence[str] | None) -> list[list[str]]:
    """The columns of each `--by`: "domain+year" crosses two, but "c++" is a name."""
    parts = {each: [name.strip() for name in each.split("+")] for each in as_list(by)}
    return [as_list(names) if all(names) else [each.strip()] for each, names in parts.items()]
