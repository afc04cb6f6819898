"""The options that `probe`, `ladder` and `validity` share."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict

from calibrant.errors import InputError
from calibrant.runs.limits import Limits
from calibrant.tables.load import each_input
from calibrant.workflows.options import StrPath


class RunOptions(TypedDict, total=False):
    output: StrPath | None
    base_url: str | None
    reply_tokens: int | None
    concurrency: int | None
    max_calls: int | None
    max_tokens: int | None
    quiet: bool
    seed: int | None


def given_options(
    command: str, options: Mapping[str, object], known: Collection[str]
) -> dict[str, Any]:
    """Without those that are None, which keep their defaults."""
    if unknown := options.keys() - known:
        raise TypeError(f"{command}() has no option {min(unknown)!r}")
    return {name: value for name, value in options.items() if value is not None}


def refuse(given: Mapping[str, object], names: Iterable[str], why: str, advice: str = "") -> None:
    """An option that would be ignored."""
    for name in (name for name in names if name in given):
        flag = f"--{name.replace('_', '-')}"
        raise InputError(f"{flag} does not go with {why}. Leave it out.{advice}")


def limits_in(given: Mapping[str, Any]) -> Limits:
    names = ("concurrency", "max_calls", "max_tokens", "ray")
    return Limits(**{name: given[name] for name in names if name in given})


def path_in(given: Mapping[str, Any], name: str) -> Path | None:
    return Path(given[name]).expanduser() if name in given else None


def listed(given: Any) -> list[Any]:
    return [] if given is None else each_input(given)
