"""What `probe` adds to the shared result: each subject's tier, standing and dissociations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from calibrant.results.result import Measurement, Result

MIN_ALPHA, MIN_AGREEMENT = 0.25, 0.90
"""The reliability bar. A task must reach both."""

PEOPLE = "mean_of_people"
"""The `variant` of a score averaged over people."""

Tier = Literal[
    "well calibrated",
    "partly calibrated",
    "uninformative",
    "underconfident",
    "overconfident",
    "blindly overconfident",
]


class Task(StrEnum):
    CALIBRATION = "T1-CC"
    VIGILANCE = "T2-EV"
    BOUNDARY = "T3-KB"
    RANGE = "T4-CR"
    CHAINS = "T5-RCV"
    DIAGNOSTIC = "diagnostic"


TITLES = {
    Task.CALIBRATION: "Confidence calibration",
    Task.VIGILANCE: "Epistemic vigilance",
    Task.BOUNDARY: "Knowledge boundary",
    Task.RANGE: "Calibration range",
    Task.CHAINS: "Chain validation",
    Task.DIAGNOSTIC: "Self-assessment",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """How far one subject's score on one task can be leaned on."""

    task: Task
    replies: int
    excluded: Mapping[str, int]
    provisional: bool
    """True unless reliability was measured and reached the bar."""
    reliability: str
    """Why, in a few words."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    """One task's score minus another's, in points."""

    first: Task
    second: Task
    expected: tuple[float, float]
    """The gaps that are no dissociation: a calibrated subject's for T1 and T4, otherwise zero."""
    dissociated: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Subject:
    """A model or a person."""

    name: str
    is_person: bool
    tier: Tier | None
    """None where the diagnostic is not measurable."""
    tasks: Sequence[Standing]
    gaps: Sequence[Gap]


@dataclass(frozen=True, kw_only=True, repr=False)
class ProbeResult(Result):
    """Five scores and a tier for each subject. Every figure's `slice` names its task."""

    subjects: Sequence[Subject]

    def score(self, task: str, model: str | None = None) -> Measurement:
        """A task's score from 0 to 100, as in `score("T4-CR")`."""
        return self.estimate("score", model=model, slice={"task": task})
