"""What an audit adds to the shared result: a verdict for each model, and curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from calibrant.results.result import Result, RowCounts

VerdictCode = Literal["no_gate_needed", "gate", "more_labels", "signal_too_weak", "cannot_tell"]
CheckName = Literal[
    "parse_rate", "signal_varies", "rows_graded", "distinct_items", "grader_validated"
]
Outcome = Literal["passed", "flagged", "unchecked"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """What to do with one model. The finding with the same `code` says it in full."""

    model: str
    code: VerdictCode
    summary: str
    """A few words, such as "gate at 0.95, keep 62%"."""
    signal: str | None
    """The signal that the verdict rests on; None where the model has none."""
    threshold: float | None = None
    coverage: float = 0.0
    labels_needed: int | None = None
    certifiable_error: float | None = None
    """Roughly the lowest error that could be certified, where the one asked for cannot."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    """One test of the evidence behind a model's verdict."""

    model: str
    name: CheckName
    outcome: Outcome
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ReliabilityBin:
    """The answers with confidence in (`lower`, `upper`]. An empty bin has only its edges."""

    lower: float
    upper: float
    n: int
    confidence: float | None
    accuracy: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class RiskPoint:
    """What accepting `signal >= threshold` keeps, and the error among what it keeps.

    Coverage is of all labelled rows: one with no signal is never kept.
    """

    threshold: float
    label: str
    """The threshold in as few digits as accept the same rows."""
    n: int
    coverage: float
    risk: float
    low: float
    high: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Curves:
    """The curves of one model and signal, over all of that model's rows."""

    model: str
    signal: str
    reliability: Sequence[ReliabilityBin]
    """Ten bins; none where the signal is not a probability."""
    risk_coverage: Sequence[RiskPoint]
    """Points that a threshold can reach, strictest first; about 100 at most."""
    expected_risk: Sequence[tuple[float, float]]
    """(coverage, risk) with ties broken at random: the line that joins those points."""


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditResult(Result):
    """Whether each model's confidence can be trusted."""

    max_error: float
    signals: Sequence[str]
    verdicts: Sequence[Verdict]
    """One for each model, the most usable first."""
    checks: Sequence[Check]
    curves: Sequence[Curves]
    rows_by_model: Mapping[str, RowCounts]
