"""How numbers and users' text are written wherever a person reads them."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context, Decimal

_MOST_LISTED = 3
# Control characters, line separators, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(words: str) -> str:
    """Users' text with anything that a terminal would obey spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], words)


def percent(share: float, decimals: int = 0) -> str:
    """Rounded, but never to 0% or 100% unless it is exactly that."""
    step = 10.0**-decimals
    if 0 < share * 100 < step / 2:
        return f"<{step:.{decimals}f}%"
    if 100 - step / 2 <= share * 100 < 100:
        return f">{100 - step:.{decimals}f}%"
    return f"{share:.{decimals}%}"


def exact_percent(share: float) -> str:
    """A limit that the user chose, as they would write it: 5%, 2.5%."""
    return f"{share * 100:g}%"


def threshold(value: float, next_lower: float | None = None) -> str:
    """As few digits as accept the same rows; every digit, if the next lower score is not known."""
    if next_lower is not None:
        for digits in range(4, 17):
            short = Context(digits, ROUND_FLOOR).normalize(Decimal(repr(value)))
            if float(short) > next_lower:
                return repr(float(short)).removesuffix(".0")
    return repr(value).removesuffix(".0")


def roughly(count: int) -> int:
    """Rounded up to two significant digits."""
    step = 10 ** max(len(str(count)) - 2, 0)
    return int(math.ceil(count / step) * step)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def first_few(names: Sequence[str], separator: str = ", ") -> str:
    more = len(names) - _MOST_LISTED
    return separator.join([*names[:_MOST_LISTED], *[f"and {more:,} more"] * (more > 0)])
