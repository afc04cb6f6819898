"""The table of answers: what every reader produces and every analysis takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import polars as pl

from calibrant.results.result import Finding, Source


class Status(StrEnum):
    """What became of the request behind a row."""

    ANSWERED = "answered"
    REFUSAL = "refusal"
    UNPARSED = "unparsed reply"
    TRUNCATED = "truncated"
    PROVIDER_ERROR = "provider error"
    NOT_RUN = "not run"


NO_REPLY = [Status.PROVIDER_ERROR.value, Status.NOT_RUN.value]
"""The statuses that say nothing about the model."""


@dataclass(frozen=True, slots=True)
class Signal:
    """A number on each answer, higher where the answer is more to be trusted."""

    name: str
    is_probability: bool
    scale: tuple[float, float] | None = None
    """What 0 and 1 are in the user's own units, for a probability whose inputs all agree."""

    @property
    def column(self) -> str:
        return f"signal:{self.name}"


def slice_column(name: str) -> str:
    """Where a column that the user slices by is kept, clear of the roles' names."""
    return f"by:{name}"


@dataclass(frozen=True, kw_only=True)
class Answers:
    """One row for each answer that was read. No row is dropped, and no gap is filled.

    | Column of `frame`    | Type    | Holds                                                    |
    |----------------------|---------|----------------------------------------------------------|
    | `model`              | Enum    | never null; categories sorted                            |
    | `correct`            | Boolean | null where ungraded                                      |
    | `status`             | Enum    | a `Status`; never null                                   |
    | `doubtful`           | Boolean | the grader was unsure; never null; only where it says so |
    | `reference_label`    | Boolean | a second opinion on `correct`; only where there is one   |
    | `item`               | any     | the user's id; only where the input identifies items     |
    | `item_code`          | UInt32  | only where some item occurs twice: 0, 1, … in the order  |
    |                      |         | of the ids as text, so row order and format do not count |
    | `answer`, `question` | String  | null where blank; only where asked for and present       |
    | `gold`               | List    | of String, the aliases; likewise                         |
    | `signal.column`      | Float64 | null where missing, never NaN; a probability is on 0–1   |
    | `slice_column(name)` | Enum    | never null (a blank is "(blank)"); categories sorted     |
    """

    frame: pl.DataFrame
    signals: Sequence[Signal]
    slices: Sequence[str]
    sources: Sequence[Source]
    findings: Sequence[Finding] = ()
    """What a reader noticed that the user should know."""
