"""What a policy holds for one model: how to score an answer, and the score that is accepted."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any, ClassVar, Literal

from calibrant.errors import InputError

AGREEMENT = "agreement"
BINDINGS = ("surrogate", "surrogate_revision", "template_hash")
"""The columns that say what produced a score. A certificate does not outlive a change in them."""

_UNIT = (0.0, 1.0)
_SCALE = re.compile(r"(-?\d+(?:\.\d+)?)-(-?\d+(?:\.\d+)?)")


class Stored:
    """A part of the policy file, read strictly: an unknown key or a wrong type is an error."""

    __pydantic_config__: ClassVar[dict[str, object]] = {
        "extra": "forbid",
        "strict": True,
        "allow_inf_nan": False,
    }


@dataclass(frozen=True, kw_only=True)
class Term(Stored):
    """One signal's part in a score."""

    name: str
    column: str
    """What the certified data called it."""
    scale: tuple[float, float] | None
    """The range that the certified data gave it in. It is put on 0–1 before it is weighted."""
    weight: float

    def __post_init__(self) -> None:
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("a scale must run from low to high")

    def read(self, given: object, scale: str | None) -> float | None:
        """The value as it is weighted, or None if missing. `scale` overrides the term's own."""
        if given is None or type(given).__name__ == "NAType":  # pandas' own missing value
            return None
        if not isinstance(given, float | int | Real | Decimal):
            raise InputError(f"{self.name} must be a number or None, not a {type(given).__name__}.")
        try:
            value = float(given)
        except OverflowError:
            value = math.inf
        if not math.isfinite(value):
            return None
        if self.scale is None:
            return value
        low, high = bounds(scale) if scale else self.scale
        if not low <= value <= high:
            raise InputError(
                f"{self.name}={value:g} is outside the scale {low:g}-{high:g}. "
                'If it is on another, say which, as in scale="0-100".'
            )
        if (low, high) == _UNIT:
            return value
        if scale is None and high > 10 and 0 < value < 1:
            raise InputError(
                f"{self.name}={value:g} looks like 0-1, but this policy takes it on "
                f'{low:g}-{high:g}. Say which it is: scale="0-1" or scale="{low:g}-{high:g}".'
            )
        # To the last bit what the table reader makes of the same number.
        return round((value - low) / (high - low) * 1e15) / 1e15


def bounds(scale: str) -> tuple[float, float]:
    found = _SCALE.fullmatch(str(scale))
    if not found or float(found[1]) >= float(found[2]):
        raise InputError(f'{scale!r} is not a scale. Write LOW-HIGH, such as "0-1" or "0-100".')
    return float(found[1]), float(found[2])


def weighted_sum(weights: Iterable[float], values: Iterable[Any]) -> Any:
    """Of numbers or of arrays, by the same operations, so that both round alike.

    The built-in `sum` would not do: it compensates for rounding, but only with numbers.
    """
    total = 0.0
    for weight, value in zip(weights, values, strict=True):
        total = total + weight * value
    return total


@dataclass(frozen=True, kw_only=True)
class Calibrator(Stored):
    """The chance of being right at each score: straight lines between knots, level beyond."""

    method: Literal["isotonic", "logistic"]
    scores: tuple[float, ...]
    probabilities: tuple[float, ...]

    def __post_init__(self) -> None:
        if not self.scores or len(self.scores) != len(self.probabilities):
            raise ValueError("a calibrator needs one probability for each score")
        if any(a > b for a, b in pairwise(self.scores)):
            raise ValueError("a calibrator's scores must rise")
        if not all(0 <= chance <= 1 for chance in self.probabilities):
            raise ValueError("a calibrator's probabilities must lie between 0 and 1")

    def probability(self, score: float) -> float:
        scores, chances = self.scores, self.probabilities
        at = bisect_right(scores, score)
        if at in (0, len(scores)):
            return chances[max(at - 1, 0)]
        along = (score - scores[at - 1]) / (scores[at] - scores[at - 1])
        return chances[at - 1] + along * (chances[at] - chances[at - 1])


@dataclass(frozen=True, kw_only=True)
class Evidence(Stored):
    """The items behind a certificate."""

    chosen_on: int
    """Those spent on choosing the score. The other counts leave them out."""
    items: int
    accepted: int
    wrong: int
    cuts: tuple[float, ...]
    reaching: tuple[int, ...]
    """How many items scored at least each of `cuts`: what new data is compared with."""

    def __post_init__(self) -> None:
        if not 0 <= self.wrong < self.accepted <= self.items:
            raise ValueError("the counts of items, accepted and wrong do not add up")
        if not self.cuts or len(self.cuts) != len(self.reaching):
            raise ValueError("each cut needs one count")


@dataclass(frozen=True, kw_only=True)
class Rule(Stored):
    """Accept an answer if the weighted sum of its `signals` is at least `threshold`."""

    model: str | None
    """None if the data named no model, or if all were pooled."""
    signals: tuple[Term, ...]
    mates: tuple[str, ...]
    """The models that `agreement` counts, where `certify` chose them."""
    threshold: float
    calibrator: Calibrator | None
    evidence: Evidence
    bound_to: Mapping[str, str]
    """The value of each of `BINDINGS` that the certified data had."""

    def __post_init__(self) -> None:
        if not self.signals:
            raise ValueError("a rule needs a signal")

    def require_same_origin(self, found: Mapping[str, object]) -> None:
        """Refuse scores from another surrogate, revision or template than was certified."""
        for name, certified in self.bound_to.items():
            if found.get(name) is not None and str(found[name]) != certified:
                raise InputError(
                    f"The policy was certified for {name} {certified!r}, not {str(found[name])!r}. "
                    "Certify again on the new scores."
                )
