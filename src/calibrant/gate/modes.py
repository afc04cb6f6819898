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
    guarantee = "No guarantee: shadow mode scores and records, and accepts whatever the score."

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
            is_doubtful = place < self._share * (len(self._recent) + 1)
            self._recent.append(score)
        if not score:
            return _CANNOT_RUN
        return Decision(not is_doubtful, f"it is {'' if is_doubtful else 'not '}in {self._least}")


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
                raise InputError(f"The policy does not say which surrogate it is for. {_REDO}")
        self._policy, limit = policy, policy.guarantee
        self.guarantee = (
            f"With {exact_percent(limit.confidence)} confidence, at most "
            f"{exact_percent(limit.max_error)} of accepted calls are wrong, on calls like those "
            "certified."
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
            return self._policy.decide(assessment.signals, model=model)
        except InputError as error:
            return Decision(False, str(error).rstrip("."))
