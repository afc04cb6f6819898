"""What `calibrant ask` and `calibrant study` find."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from calibrant.results.audit import AuditResult
from calibrant.results.result import Finding, Result

RECORD = "ask.json"
"""The file in which a run's folder describes itself."""

Standing = Literal["confirmatory", "exploratory"]
STUDY_DEVIATION = "deviation_study"


@dataclass(frozen=True, slots=True, kw_only=True)
class Calls:
    """What one invocation did."""

    answered: int
    reused: int
    failed: int
    tokens: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Analysed:
    """One of a study's analyses."""

    name: str
    command: str
    standing: Standing | None
    result: Result | None
    """None if it could not be run; a finding says why."""


@dataclass(frozen=True, kw_only=True, repr=False)
class RunResult(AuditResult):
    """The figures are those of a study's first audit, or else of a plain audit of the run."""

    folder: str
    calls: Calls
    seal: str
    """A hash that covers the questions, the design, the raw replies and the figures."""
    study: str | None
    """Its title."""
    study_sha256: str | None
    analyses: Sequence[Analysed]
    """Empty unless a study was run."""
    collection_findings: Sequence[Finding]
    """Those of `findings` that are about the run itself, such as its deviations."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelForecast:
    model: str
    calls: int
    reused: int
    estimated_input_tokens: int
    most_output_tokens: int


@dataclass(frozen=True, kw_only=True, repr=False)
class ForecastResult(Result):
    """What a run would ask of each model."""

    forecasts: Sequence[ModelForecast]


@dataclass(frozen=True, slots=True, kw_only=True)
class Checked:
    subject: str
    passed: bool
    detail: str


@dataclass(frozen=True, kw_only=True, repr=False)
class VerificationResult(Result):
    checks: Sequence[Checked]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)
