"""What a panel adds to the shared result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from calibrant.results.result import Result

AGREEMENT = "agreement"
SELF_CONSISTENCY = "self_consistency"
NEGATIVE_ENTROPY = "negative_entropy"

Outcome = Literal["better", "worse", "unclear", "not_compared"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Fifth:
    """A fifth of the items, by how often the models outside the panel answer them rightly.

    Items that tie stay together, so fifths differ in size and some may be absent.
    """

    number: int
    """From 1, the hardest, to 5: the value of the slice `difficulty`."""
    items: int
    lowest: float
    highest: float


@dataclass(frozen=True, slots=True, kw_only=True)
class SharedError:
    """An item to which every member gave the same answer, labelled wrong."""

    item: str
    question: str | None
    answer: str


@dataclass(frozen=True, slots=True, kw_only=True)
class BestPanel:
    """The panel chosen on half of the items, and the single model that it has to beat.

    Their figures on the other half have the variants `held_out_panel` and `held_out_alone`.
    """

    lead: str
    """Its answers are the ones used."""
    mates: Sequence[str]
    cost: float
    """For each item: the sum of the costs given, or else the number of calls."""
    alone: str
    alone_cost: float
    candidates: int
    search_items: int
    held_out_items: int
    outcome: Outcome
    """The panel's held-out AURC against the single model's."""


@dataclass(frozen=True, kw_only=True, repr=False)
class PanelResult(Result):
    """Whether agreement tells right answers from wrong ones, and where it fails to."""

    members: Sequence[str]
    extra_calls: int
    """That the signal costs for each answer: mates, or for a lone model further samples."""
    signal: str
    """`agreement`; for a lone model with repeated samples, `self_consistency`."""
    own_signal: str | None
    """What `outcomes` sets it against: the confidence, or else the input's first signal."""
    signals: Sequence[str]
    outcomes: Mapping[str, Outcome]
    """For each member, the AUROC of `signal` against that of `own_signal`."""
    fifths: Sequence[Fifth]
    shared_errors: Sequence[SharedError]
    """The first few, in order of their ids. The metric `shared_wrong` counts them all."""
    best: BestPanel | None
