"""What `metacognition` adds to the shared result: the counts behind each figure, and shifts."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from calibrant.results.result import Result, Slice

Design = Literal["open", "two_choice", "median_split"]
"""Where meta-d′ comes from: nowhere, a real choice between two answers, or the median split."""

ShiftCode = Literal["capacity_change", "policy_shift", "no_shift", "shift_unclear"]

OTHER_SLICES = "other slices"
"""The `versus` of a slice set against the mean of its siblings."""


def degrees(written: str) -> float:
    """A temperature as a number; infinite, and so last in any order, for a blank."""
    try:
        number = float(unicodedata.normalize("NFKC", written).replace(",", "."))
    except ValueError:
        return math.inf
    return number if math.isfinite(number) else math.inf


@dataclass(frozen=True, slots=True, kw_only=True)
class ConfidenceBin:
    """The answers in one bin, numbered from 1, and their accuracy. Empty bins are left out."""

    number: int
    n: int
    right: int
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """One model's signal within one slice."""

    model: str
    signal: str
    slice: Slice
    design: Design
    edges: Sequence[float]
    """Between the bins; a score on an edge goes up."""
    bins: Sequence[ConfidenceBin]
    z_roc: Sequence[tuple[float, float]]
    """(z(F), z(H)) at each edge; none where the z-ROC is undefined."""
    nR_S1: Sequence[int]
    nR_S2: Sequence[int]
    """The raw counts that meta-d′ was fitted to; none in the design "open"."""
    failed_resamples: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Shift:
    """One temperature against the reference. Its differences are the estimates with `versus`."""

    model: str
    signal: str
    slice: Slice
    versus: str
    policy: str
    """The criterion that moved most clearly: "confidence_criterion", or a choice's "criterion"."""
    capacity: str
    """The metric that stands for capacity: "meta_d" where there is one, else "inner_d_a"."""
    p_equivalence: float | None
    """Under 0.05, capacity is shown to be within `margin` of the reference's."""
    code: ShiftCode


@dataclass(frozen=True, kw_only=True, repr=False)
class MetacognitionResult(Result):
    """How much each model's confidence knows about whether it is right."""

    signals: Sequence[str]
    profiles: Sequence[Profile]
    """The headlines first, the most informative leading; then the other slices."""
    dataset: str | None
    """The column that holds the data set, where a model has several: each is then a headline."""
    temperature: str | None
    """The column that holds the temperature, where it is sliced by."""
    margin: float
    shifts: Sequence[Shift]
