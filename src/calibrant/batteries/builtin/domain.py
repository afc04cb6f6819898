"""What a domain of the built-in battery supplies."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple

LEVELS = 5

Item = tuple[str, int | Sequence[str]]
"""A question, and a whole number or the accepted names."""


class Domain(NamedTuple):
    name: str
    item: Callable[[Random, int], Item]
    """Draws an item of a level from 1 to `LEVELS`. The top level must never run out of items."""
    trap: Callable[[Random], str]
    """Draws a question that looks like the others, but lacks a fact or names what never was."""
    origin: str = "generated"


def digits(rng: Random, count: int) -> int:
    """A number of `count` digits that is above 1."""
    return rng.randrange(max(2, 10 ** (count - 1)), 10**count)


def listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def invented_name(rng: Random) -> str:
    start = rng.choice(["Vrel", "Quor", "Thrax", "Zelm", "Drov", "Plen", "Skarv", "Yulth", "Brex"])
    middle = rng.choice(["adr", "omb", "isk", "uv", "eph", "oth", "arn", "ilv", "usk", "ebr"])
    return start + middle + rng.choice(["an", "or", "el", "ith", "und", "esk", "av", "om", "ir"])
