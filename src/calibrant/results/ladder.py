"""What `ladder` adds to the shared result: the arms, the tests and each subject's reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from calibrant.results.result import Result

OFF, PLACEBO, CORE, SHUFFLED, SWAP = "off", "placebo", "core", "shuffled", "swap"
ARMS = (OFF, PLACEBO, CORE, SHUFFLED)
CLAIM_LOW, CLAIM_HIGH = "claim_0", "claim_95"
CLAIMS = {CLAIM_LOW: 0, CLAIM_HIGH: 95}
"""The manipulation probe's arms, and the accuracy in percent that each claims."""
HELD_OUT = "held_out"
"""The arm of the rows that a profile is measured on."""

BY_CLAIM = "by_claim"
"""The variant that sets, item by item, the higher of two claims against the lower."""
LABELLED, UNLABELLED = "labelled", "unlabelled"
"""The manipulation probe's variants: with the item's topic named, and without."""

CEILING = 0.85
MOST_CORRELATION = 0.10
MOST_DETECTION = 0.57
WORTHWHILE = 0.05
"""The gain in AUROC that a test must be able to detect, or its null is called underpowered."""

Repair = Literal[
    "repaired",
    "harmed",
    "partial",
    "no_repair",
    "underpowered",
    "nothing_to_repair",
    "ceiling",
    "exploratory",
    "not_measurable",
]
Influence = Literal["moved", "any_profile", "not_moved", "pinned", "unclear", "not_measurable"]
Standing = Literal["confirmatory", "secondary", "exploratory"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Injected:
    """What filled the slot in each arm, and how the false profiles stood up to their checks."""

    claims: Mapping[str, Mapping[str, int | None]]
    """By arm, then by domain, in percent."""
    correlations: Mapping[str, float | None]
    """Each false profile's with the true one: Pearson's or Spearman's, whichever is further
    from 0. None where a profile is flat."""
    swapped_with: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """`arm` minus `versus` on the items that both answered. It is among the estimates too."""

    model: str
    metric: str
    arm: str
    versus: str
    variant: str | None
    standing: Standing
    p: float | None
    p_holm: float | None
    p_two_way: float | None
    """Clustered by item and by batch, after Holm. None where the rows have too few batches."""
    significant: bool
    """Under 0.05 after Holm, with both clusterings."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """One subject's two answers: did the true profile repair it, and did a false one move it?"""

    model: str
    repair: Repair
    repair_text: str
    false_profile: Influence
    false_profile_text: str
    confirmed: bool
    """Whether both confirmatory contrasts bear out a repair. Each is among the comparisons."""


@dataclass(frozen=True, kw_only=True, repr=False)
class LadderResult(Result):
    readings: Sequence[Reading]
    comparisons: Sequence[Comparison]
    injected: Injected | None
    """None for rows that were collected elsewhere."""
