"""What `certify` and `check` add to the shared result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from calibrant.results.audit import Curves, VerdictCode
from calibrant.results.result import Result

POOLED = "all models"
"""What the rows of every model together are called, where a name is needed."""

CERTIFY_IT = " To certify it: "
"""In a finding that suggests an alternative, what comes before the command."""
ALTERNATIVES = {"try_signal": "another column", "try_mates": "mates", "try_model": "another model"}

Holding = Literal["holding", "unclear", "violated", "unlabelled", "no_rule"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Certificate:
    """What was chosen for one model, and what came of it. Its finding says it in full."""

    model: str | None
    """None for all models pooled."""
    code: VerdictCode
    summary: str
    signal: str | None = None
    """The name that its estimates carry, such as "agreement+confidence"."""
    score: str | None = None
    """The score as a formula, with each probability on 0–1."""
    weights: Mapping[str, float] = field(default_factory=dict)
    mates: Sequence[str] = ()
    extra_calls: int = 0
    """For each answer, to ask the mates."""
    threshold: float | None = None
    """Of `score`; None where nothing certifies."""
    written_threshold: str | None = None
    """In as few digits as accept the same items."""
    coverage: float = 0.0
    chosen_on: int = 0
    """The items spent on choosing, which the other counts leave out."""
    items: int = 0
    accepted: int = 0
    wrong: int = 0
    calibrator: str | None = None
    labels_needed: int | None = None
    certifiable_error: float | None = None

    @property
    def certified(self) -> bool:
        return self.threshold is not None


@dataclass(frozen=True, kw_only=True, repr=False)
class CertifyResult(Result):
    """For each model, the score that was chosen and the threshold that is certified."""

    max_error: float
    signals: Sequence[str]
    """All that were on offer."""
    labels: str
    """Where the labels came from."""
    certificates: Sequence[Certificate]
    """The most usable first."""
    curves: Sequence[Curves]
    """Of each chosen score on the items that certify; reliability is after recalibration."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RuleCheck:
    """How one model's rule fares on new data."""

    model: str | None
    signal: str | None
    guarantee: Holding
    moved: bool | None
    """Whether the scores differ from the certified ones by more than chance."""


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckResult(Result):
    """Whether a policy's guarantee is holding, and whether its scores have moved."""

    max_error: float
    checks: Sequence[RuleCheck]
    """The most worrying first."""
