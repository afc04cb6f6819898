"""The result type that every command shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from calibrant.errors import InputError
from calibrant.stats.estimate import Estimate
from calibrant.version import __version__

Slice = Mapping[str, str]

REQUIREMENT_NOT_MET = "requirement_not_met"


def slice_name(slice_: Slice) -> str:
    """Such as "domain=law": how `versus` and the CSV export name a slice."""
    return ", ".join(f"{column}={value}" for column, value in slice_.items())


@dataclass(frozen=True, slots=True, kw_only=True)
class Measurement(Estimate):
    """An estimate, and what it is an estimate of.

    `model` is None for a figure over all models, and `slice` is empty for the whole. `variant`
    is None for the plain figure. A difference is this side minus the one that `versus` names.
    """

    model: str | None
    signal: str | None
    slice: Slice = field(default_factory=dict)
    metric: str
    variant: str | None = None
    versus: str | None = None
    p_holm: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """Something that the reader should know, in plain words, with a stable `code`."""

    model: str | None
    code: str
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class RowCounts:
    """Where every row went: `read` is `used` plus the sum of `excluded`, which is by reason."""

    read: int
    used: int
    excluded: Mapping[str, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """One input, and how it was read."""

    name: str
    path: Path | None
    sha256: str
    rows: int
    columns: Mapping[str, str]
    """The column that fills each role, such as {"correct": "is_correct"}."""
    scales: Mapping[str, str]
    """The scale of each signal that has one, such as {"confidence": "0-100"}."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """Everything that a command found. Outputs render it and compute nothing."""

    rows: RowCounts
    estimates: Sequence[Measurement]
    findings: Sequence[Finding]
    sources: Sequence[Source]
    seed: int
    resamples: int
    version: str = __version__

    @property
    def passed(self) -> bool:
        """Whether every requirement that was set is met."""
        return all(finding.code != REQUIREMENT_NOT_MET for finding in self.findings)

    def estimate(
        self,
        metric: str,
        *,
        model: str | None = None,
        signal: str | None = None,
        slice: Slice | None = None,
        variant: str | None = None,
        versus: str | None = None,
    ) -> Measurement:
        """One figure. With no `model` it is the only model's, or else the pooled one."""
        found = [
            each
            for each in self.estimates
            if (each.metric, each.variant, each.versus) == (metric, variant, versus)
            and each.slice == (slice or {})
            and (signal is None or each.signal == signal)
        ]
        if model is not None or len({each.model for each in found}) > 1:
            found = [each for each in found if each.model == model]
        if len(found) > 1:
            names = ", ".join(str(each.signal) for each in found)
            raise InputError(f"Several signals have {metric}. Pass `signal`: one of {names}.")
        if not found:
            raise InputError(f"No one {metric} matches. `to_frame()` lists every figure.")
        return found[0]
