"""`calibrant.Policy`: accept an answer, or escalate it."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from calibrant.errors import InputError
from calibrant.policy import file
from calibrant.policy.rule import AGREEMENT, Rule, Stored, weighted_sum
from calibrant.store.files import write_atomically


@dataclass(frozen=True, slots=True)
class Decision:
    """What to do with one answer. It is true only if the answer is accepted."""

    accepted: bool
    reason: str
    score: float | None = None
    probability: float | None = None
    """The calibrated chance that the answer is right: an estimate, outside the guarantee."""

    @property
    def decision(self) -> Literal["accept", "escalate"]:
        return "accept" if self.accepted else "escalate"

    def __bool__(self) -> bool:
        return self.accepted


@dataclass(frozen=True, kw_only=True)
class Guarantee(Stored):
    """With this `confidence` for each rule, at most `max_error` of accepted answers are wrong."""

    max_error: float
    confidence: float
    labels: str
    """Whose word "wrong" is."""

    def __post_init__(self) -> None:
        if not (0 < self.max_error < 1 and 0 < self.confidence < 1):
            raise ValueError("max_error and confidence must lie between 0 and 1")


@dataclass(frozen=True, kw_only=True)
class Dataset(Stored):
    name: str
    sha256: str
    rows: int


@dataclass(frozen=True, kw_only=True)
class Policy(Stored):
    """A certified rule for each of one or more models, and the data behind them."""

    made_by: str
    seed: int
    guarantee: Guarantee
    data: tuple[Dataset, ...]
    rules: tuple[Rule, ...]
    uncertified: tuple[str, ...]
    """Models that were tried and did not certify. All their answers escalate."""

    def __post_init__(self) -> None:
        if not self.rules or len(self._rules) < len(self.rules):
            raise ValueError("a policy needs a rule, and at most one for each model")

    @classmethod
    def load(cls, path: str | PathLike[str], *, signals: Collection[str] | None = None) -> "Policy":
        """Read a policy file. Name the `signals` that you can supply to have them checked now.

        Raises:
            InputError: The file is damaged, from a newer format, or made for other signals.
        """
        policy = file.read(Path(path), cls)
        if signals is not None:
            offered = {signals} if isinstance(signals, str) else set(signals)
            terms = (term for rule in policy.rules for term in rule.signals)
            if lacking := sorted({t.name for t in terms if not offered & {t.name, t.column}}):
                raise InputError(
                    f"{path} was made for other signals: it needs {', '.join(lacking)}. "
                    "Supply them, or certify a policy on the signals that you have."
                )
        return policy

    def save(self, path: str | PathLike[str], *, inputs: Iterable[Path] = ()) -> None:
        """Write the policy whole or not at all, and never over one of `inputs`."""
        write_atomically(Path(path), file.text_of(self), inputs=inputs)

    def rule(self, model: str | None = None) -> Rule | None:
        """The model's rule, or None if it has none. A policy for one model needs no name."""
        if model is not None:
            return self._rules.get(str(model)) or self._rules.get(None)
        if len(self.rules) + len(self.uncertified) > 1:
            raise InputError(
                "This policy is for several models. Say whose answer this is, "
                f"as in model={self.rules[0].model!r}."
            )
        return self.rules[0]

    def decide(
        self,
        row: Mapping[str, Any] | None = None,
        /,
        *,
        model: str | None = None,
        scale: str | Mapping[str, str] | None = None,
        **signals: Any,
    ) -> Decision:
        """Accept or escalate one answer. A missing signal, or a model with no rule, escalates.

        Args:
            row: The answer's signals by name, and perhaps its "model". Other keys are ignored.
            model: Whose answer it is; needed if the policy is for several.
            scale: The range of the confidence, such as "0-1", where it is not that of the
                certified data; or a mapping from signals to theirs.
            signals: The signals as keywords, in the units of the certified data.

        Raises:
            InputError: A value is no number, is off its scale, or might be on another.
        """
        given = signals if row is None else {**row, **signals}
        model = given.get("model") if model is None else model
        rule = self.rule(model)
        if rule is None:
            return Decision(False, f"no certificate for the model {model!r}")
        rule.require_same_origin(given)
        scales = {"confidence": scale} if isinstance(scale, str) else scale or {}
        values = []
        for term in rule.signals:
            # A row may hold another column under the signal's name, so the certified one wins.
            key = term.column if term.column in given and term.name not in signals else term.name
            value = term.read(given.get(key), scales.get(term.name))
            if value is None:
                return Decision(False, f"{term.name} is missing")
            if rule.mates and term.name == AGREEMENT and value not in range(len(rule.mates) + 1):
                raise InputError(
                    f"agreement={value:g} is not a count of the {len(rule.mates)} mates that "
                    f"gave an equivalent answer: {', '.join(rule.mates)}."
                )
            values.append(value)
        score = weighted_sum([term.weight for term in rule.signals], values)
        if not math.isfinite(score):
            return Decision(False, "the score is too large to compute")
        accepted = score >= rule.threshold
        reason = f"the score {'reaches' if accepted else 'is below'} the threshold"
        probability = rule.calibrator.probability(score) if rule.calibrator else None
        return Decision(accepted, reason, score, probability)

    @cached_property
    def _rules(self) -> dict[str | None, Rule]:
        return {rule.model: rule for rule in self.rules}
