"""The arguments and options that commands share, so that each means the same everywhere."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from typer import Argument, Option

from calibrant.cli.groups import Group
from calibrant.errors import InputError

Files = Annotated[
    list[str],
    Argument(
        metavar="FILE",
        help="Tables (CSV, JSON, Parquet, xlsx), harness logs, or folders; - is standard input.",
    ),
]
By = Annotated[
    list[str] | None,
    Option("--by", metavar="COL", help="Also report each value of a column; A+B crosses two."),
]
Signals = Annotated[
    list[str] | None,
    Option("--signal", metavar="COL", help="Use this column as a signal: higher is surer."),
]
Map = Annotated[
    list[str] | None,
    Option("--map", metavar="ROLE=COL", help="Name a role's column, as in correct=passed."),
]
Scale = Annotated[
    list[str] | None,
    Option(
        "--scale",
        metavar="[COL=]LO-HI",
        help="The confidence's scale, such as 1-10. With COL=, declares a signal a probability.",
    ),
]
MaxError = Annotated[
    str, Option("--max-error", metavar="RATE", help="The error allowed among accepted answers.")
]
Require = Annotated[
    list[str] | None,
    Option(
        "--require",
        metavar="TEST",
        help='Exit 1 unless every model\'s whole interval meets it, as in "auroc>=0.7".',
    ),
]
Resamples = Annotated[int, Option("--resamples", metavar="N", help="Draws for each interval.")]
Seed = Annotated[int, Option("--seed", metavar="N", help="Fixes every random choice.")]
SeedOrNone = Annotated[
    int | None, Option(metavar="N", help="Fixes every random choice. 0 by default.")
]
Json = Annotated[bool, Option("--json", help="Print the whole result as JSON.")]


def assignments(flag: str, given: Sequence[str] | None) -> dict[str, str]:
    """Repeated NAME=VALUE options as a mapping."""
    found: dict[str, str] = {}
    for each in given or ():
        name, _, value = (part.strip() for part in each.partition("="))
        if not (name and value):
            raise InputError(f"{flag} {each}: write it as NAME=VALUE.")
        if found.setdefault(name, value) != value:
            raise InputError(f"{flag} gives {name} two values. Keep one.")
    return found


def _scales(given: Sequence[str] | None) -> str | dict[str, str] | None:
    if not given:
        return None
    if len(given) == 1 and "=" not in given[0]:
        return given[0]
    return assignments("--scale", [each if "=" in each else f"confidence={each}" for each in given])


class _Reading(TypedDict):
    map: dict[str, str]
    scale: str | dict[str, str] | None


class _Draws(TypedDict):
    resamples: int
    seed: int


def _reading(roles: Map = None, scale: Scale = None) -> _Reading:
    return {"map": assignments("--map", roles), "scale": _scales(scale)}


def _draws(resamples: Resamples = 2000, seed: Seed = 0) -> _Draws:
    return {"resamples": resamples, "seed": seed}


Reading = Annotated[_Reading, Group(_reading)]
Draws = Annotated[_Draws, Group(_draws)]
