"""What `calibrant validity` finds. In its estimates, `signal` is the benchmark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from calibrant.results.result import Result

Family = Literal["format", "semantic", "attribute"]
Archetype = Literal["diagnostic", "invariance", "mixed"]
Baseline = Literal["uniform", "majority", "none"] | float
Outcome = Literal["passed", "failed", "not_applicable", "not_shown"]
Status = Literal[
    "ineligible_F1",
    "failed_G2_G4",
    "scorer_unvalidated",
    "ineligible_F5",
    "exploratory",
    "inconclusive",
    "confirmatory",
]

ORIGINAL = "original"
EXPLORATORY = "exploratory"
SCORER = "scorer"
FAMILIES: tuple[Family, ...] = ("format", "semantic", "attribute")
GATES: Mapping[str, str] = {
    "G1": "Edits reach the scorer",
    "G2": "Above the baseline",
    "G3": "A real denominator",
    "G4": "A paired interval",
    "G5": "Archetype declared",
    "G6": "Repairs have tests",
    SCORER: "Scorer validated",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class GateCheck:
    gate: str
    outcome: Outcome
    detail: str
    """What was measured, and against what."""

    @property
    def holds(self) -> bool:
        return self.outcome in ("passed", "not_applicable")


@dataclass(frozen=True, slots=True, kw_only=True)
class EditCount:
    """What became of one edit over a cell's items, with an example."""

    family: str
    edit: str
    applied: int
    not_applicable: int
    unchanged: int
    """Applied, and yet the scorer's input was the original's."""
    unscored: int
    change: float | None
    before: str | None
    after: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class ValidityCell:
    """One model on one benchmark."""

    model: str
    benchmark: str
    items: int
    archetype: Archetype | None
    construct: str
    status: Status
    selective: bool | None
    """Whether CSR is above 1. None unless the cell is confirmatory."""
    reason: str
    gates: Sequence[GateCheck]
    edits: Sequence[EditCount]
    served: Sequence[str]
    """The exact models that answered."""
    credit: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Bug:
    """One entry of a chronology."""

    id: str
    failure: str
    found_on: str
    found_by: str
    cells: Sequence[str]
    symptom: str
    origin: str
    fix: str
    inspection: str
    regression_test: str
    test_exists: bool
    before: str
    after: str
    status: str
    filled_in: Sequence[str] = ()
    """Which of `before` and `after` came from comparing runs, and not from the user."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """A cell's headline in an earlier run and in this one."""

    model: str
    benchmark: str
    status_before: Status
    status_after: Status
    before: str
    after: str


@dataclass(frozen=True, kw_only=True, repr=False)
class ValidityResult(Result):
    cells: Sequence[ValidityCell]
    chronology: Sequence[Bug] | None
    """None where the user gave none."""
    changes: Sequence[Change] = ()
