"""The three ways to turn a score into a decision."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path
from random import Random
from threading import Lock
from typing import Protocol

from calibrant.errors import InputError
from calibrant.gate.decision import ModeName
from calibrant.policy.policy import Decision, Policy
from calibrant.policy.rule import BINDINGS
from calibrant.results.score import READOUTS, SCORE
from calibrant.results.wording import exact_percent
from calibrant.surrogate.assessment import Assessment, Identity

RECENT_SCORES = 1000
_CANNOT_RUN = Decision(False, "the call cannot run as it is written")
_REDO = "Run `calibrant score` on labelled calls, and `calibrant certify` on its output."


class Mode(Protocol):
    @property
    def name(self) -> ModeName: ...

    @property
    def guarantee(self) -> str: ...

    def decide(self, assessment: Assessment, model: str | None) -> Decision:
        """For an assessment that has a score."""


class Shadow:
    name: ModeName = "shadow"
    guarantee = (
        "No guarantee: shadow mode scores and records. It accepts whatever the score, and "
        "escalates only a call that it cannot score."
    )

    def decide(self, assessment: Assessment, model: str | None) -> Decision:
        return Decision(True, "shadow mode accepts every score")


class Budget:
    """Escalates a call that ranks in the lowest `share` of the recent scores."""

    name: ModeName = "budget"

    def __init__(self, share: float, earlier: Iterable[float], rng: Random) -> None:
        self._share, self._rng, self._turn = share, rng, Lock()
        self._recent = deque(earlier, RECENT_SCORES)
        self._least = f"the least trusted {exact_percent(share)} of recent calls"
        self.guarantee = f"No guarantee: a review budget escalates {self._least}."

    def decide(self, assessment: Assessment, model: str | None) -> Decision:
        score = assessment.score or 0.0
        with self._turn:
            # A tie takes a random place among its equals, or one common score would break the cap.
            place = sum(other < score for other in self._recent)
            place += self._rng.randint(0, self._recent.count(score))
            places = self._share * (len(self._recent) + 1)
            self._recent.append(score)
        if not score:
            return _CANNOT_RUN
        if place >= places:
            return Decision(True, f"it is not in {self._least}")
        if places < 1:
            return Decision(False, "the budget has seen few calls yet, and none scored lower")
        return Decision(False, f"it is in {self._least}")


class Certified:
    name: ModeName = "policy"

    def __init__(self, policy: Policy) -> None:
        for rule in policy.rules:
            if others := {term.name for term in rule.signals} - {SCORE, *READOUTS}:
                raise InputError(
                    f"The policy needs {', '.join(sorted(others))}, which the gate does not "
                    f"have. {_REDO}"
                )
            if not rule.bound_to.keys() >= set(BINDINGS):
                raise InputError(
                    "The policy does not say which surrogate it is for, so its threshold may mean "
                    f"nothing here. {_REDO} Keep the fields {', '.join(BINDINGS)}."
                )
        self._policy, limit = policy, policy.guarantee
        models = ", ".join(repr(rule.model) for rule in policy.rules if rule.model is not None)
        self._models = f"The policy is for {models}; `calibrant certify --pooled` covers any model"
        self.guarantee = (
            f"With {exact_percent(limit.confidence)} confidence, at most "
            f"{exact_percent(limit.max_error)} of accepted calls are wrong, on calls like those "
            "certified." + f" It covers only {models}." * all(rule.model for rule in policy.rules)
        )

    @property
    def surrogate(self) -> str:
        """The name that loads the very surrogate that was certified."""
        name, revision, _ = (self._policy.rules[0].bound_to[each] for each in BINDINGS)
        return name if Path(name.partition("/")[2]).is_dir() else f"{name}@{revision}"

    def require(self, identity: Identity) -> None:
        for rule in self._policy.rules:
            rule.require_same_origin(identity.fields)

    def decide(self, assessment: Assessment, model: str | None) -> Decision:
        if not assessment.score:
            return _CANNOT_RUN
        try:
            if self._policy.rule(model) is None:
                return Decision(False, f"there is no certificate for {model!r}. {self._models}")
            return self._policy.decide(assessment.signals, model=model)
        except InputError as error:
            return Decision(False, str(error).rstrip("."))
