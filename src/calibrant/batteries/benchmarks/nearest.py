"""Finding the item that is worded most like another."""

import re
from collections.abc import Iterable
from functools import lru_cache

from calibrant.batteries.benchmarks.benchmark import Item


def nearest(item: Item, others: Iterable[Item]) -> Item | None:
    """By the share of their words that they have in common."""
    own = _words(item.context, item.text)

    def likeness(other: Item) -> tuple[float, str]:
        theirs = _words(other.context, other.text)
        return len(own & theirs) / max(len(own | theirs), 1), other.id

    return max(others, key=likeness, default=None)


@lru_cache(maxsize=16_384)
def _words(context: str, text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", f"{context} {text}".lower()))
