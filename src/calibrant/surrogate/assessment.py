"""From the surrogate's log-probabilities to the readouts, the score and the suspect argument."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from calibrant.policy.rule import BINDINGS
from calibrant.results.score import READOUTS, SCORE
from calibrant.surrogate import checks
from calibrant.surrogate.evidence import Evidence
from calibrant.surrogate.step import Step
from calibrant.surrogate.suspect import Doubt, Suspect, surprise, tokens_of
from calibrant.surrogate.writing import Written

_BROKEN_RULE = 10.0
"""In nats, like the rest of the doubt: more than nearly any right call has in all."""
_HALF_TRUST = 5.0
_DISSENT = math.log(0.1)
_DISSENTS = {
    "tool_logprob": "the surrogate expected another tool",
    "completeness": "the surrogate expected another number of calls",
}


class Identity(NamedTuple):
    """What produced a score. A policy holds only for the identity that it was certified on."""

    name: str
    revision: str
    template_hash: str
    """Of the chat template, the prompts and the formulas."""

    @property
    def fields(self) -> dict[str, str]:
        return dict(zip(BINDINGS, self, strict=True))


@dataclass(frozen=True)
class Assessment:
    identity: Identity
    score: float | None = None
    """From 0, for a call that cannot run, to 1. It ranks calls, and is no probability."""
    readouts: Mapping[str, float] = field(default_factory=dict)
    suspect: Suspect | None = None
    problems: Sequence[str] = ()
    """In words: the rules that were broken, and strong doubts about more than one value."""
    text: str = ""
    """The calls as the surrogate read them."""
    messages_cut: int = 0
    """How many messages were left out to fit the window."""
    unscored: str | None = None
    """Why there is no score."""

    @property
    def signals(self) -> dict[str, float | None]:
        """What a policy decides on."""
        return {SCORE: self.score} | {name: self.readouts.get(name) for name in READOUTS}

    @property
    def fields(self) -> dict[str, Any]:
        """What a scored row gains."""
        suspect = self.suspect
        return {
            **self.signals,
            "suspect_argument": suspect and suspect.path,
            "suspect_value": suspect and self.text[slice(*suspect.span)],
            "surrogate_expected": suspect and suspect.expected,
            "call_problems": "; ".join(self.problems) or None,
            "messages_cut": self.messages_cut,
            "unscored_reason": self.unscored,
            **self.identity.fields,
        }


def settled(step: Step, identity: Identity) -> Assessment | None:
    """The lowest score, for calls that cannot run. Others need the surrogate."""
    written = Written(step.calls, step.schemas)
    if (problem := checks.malformed(step, written)) is None:
        return None
    at = written.paths.index(problem.path)
    call = step.calls[at]
    if call.name in step.schemas:
        suspect = Suspect(problem.path, call.arguments, None, written.arguments[at])
    else:
        suspect = Suspect(problem.path, call.name, None, written.names[at])
    return Assessment(identity, 0.0, {"schema_valid": 0.0}, suspect, [str(problem)], written.text)


def assessed(step: Step, evidence: Evidence, identity: Identity) -> Assessment:
    written = Written(step.calls, step.schemas)
    values = [tokens_of(value, evidence.tokens) for value in written.values]
    invalid, slips = list(checks.schema_problems(step, written)), list(checks.slips(step, written))
    in_values = {token for tokens in values for token in tokens}
    readouts = {
        "argument_logprob": fmean(token.logprob for token in in_values),
        "worst_argument_logprob": min(sum(t.logprob for t in tokens) for tokens in values),
        "call_logprob": fmean(token.logprob for token in evidence.tokens),
        "request_pmi": min(sum(t.logprob - t.without_request for t in tokens) for tokens in values),
        "verdict_logodds": evidence.verdict,
        "tool_logprob": min(evidence.choices),
        "completeness": min(evidence.endings),
        "schema_valid": float(not invalid),
    }
    pairs = zip(written.values, values, strict=True)
    doubt = (
        math.fsum(surprise(value, token) for value, tokens in pairs for token in tokens)
        - readouts["tool_logprob"]
        - readouts["completeness"]
        + _BROKEN_RULE * (bool(invalid) + bool(slips))
    )
    return Assessment(
        identity,
        score=_HALF_TRUST / (_HALF_TRUST + doubt),
        readouts=readouts,
        suspect=Doubt.among(written, evidence.tokens, invalid + slips).suspect(evidence.instead),
        problems=[str(each) for each in invalid + slips]
        + [words for name, words in _DISSENTS.items() if readouts[name] < _DISSENT],
        text=written.text,
        messages_cut=evidence.messages_cut,
    )
