"""From the surrogate's log-probabilities to the readouts, the score and the suspect argument."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from calibrant.policy.rule import BINDINGS
from calibrant.results.score import READOUTS, SCORE
from calibrant.surrogate import checks
from calibrant.surrogate.evidence import CallToken, Evidence
from calibrant.surrogate.step import Step
from calibrant.surrogate.writing import Span, Value, Written

_BROKEN_RULE = 10.0
"""In nats, like the rest of the doubt: more than nearly any right call has in all."""
_HALF_TRUST = 5.0
_LEAD_IN, _LONG_VALUE = 40, 200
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
class Suspect:
    path: str
    """As in `book.flights[0].date`, or `book#2.date` where there are several calls."""
    value: Any
    expected: str | None
    """The value up to where the surrogate would have written otherwise, and its own next token."""
    span: Span
    """What to highlight in the assessment's `text`: the value or, of a long one such as a program,
    the part around the token."""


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
    call, suspect = (
        step.calls[at],
        Suspect(problem.path, step.calls[at].name, None, written.names[at]),
    )
    if call.name in step.schemas:
        suspect = Suspect(problem.path, call.arguments, None, written.arguments[at])
    return Assessment(identity, 0.0, {"schema_valid": 0.0}, suspect, [str(problem)], written.text)


def assessed(step: Step, evidence: Evidence, identity: Identity) -> Assessment:
    written = Written(step.calls, step.schemas)
    values = [_tokens_of(value, evidence.tokens) for value in written.values]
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
    surprises = [list(_surprises(*pair)) for pair in zip(written.values, values, strict=True)]
    doubt = (
        math.fsum(surprise for some in surprises for surprise in some)
        - readouts["tool_logprob"]
        - readouts["completeness"]
        + _BROKEN_RULE * (bool(invalid) + bool(slips))
    )
    return Assessment(
        identity,
        score=_HALF_TRUST / (_HALF_TRUST + doubt),
        readouts=readouts,
        suspect=_suspect(written, values, surprises, invalid + slips),
        problems=[str(each) for each in invalid + slips]
        + [words for name, words in _DISSENTS.items() if readouts[name] < _DISSENT],
        text=written.text,
        messages_cut=evidence.messages_cut,
    )


def _tokens_of(value: Value, tokens: Sequence[CallToken]) -> Sequence[CallToken]:
    """Those that spell any of it."""
    start, end = value.span
    first = bisect_right(tokens, start, key=lambda token: token.end)
    return tokens[first : bisect_left(tokens, end, key=lambda token: token.start)]


def _surprises(value: Value, tokens: Sequence[CallToken]) -> Iterator[float]:
    """A token that only closes the value counts half. It also says that no argument follows, and
    leaving out an optional one is often harmless."""
    end = value.span[1] - isinstance(value.value, str)
    return (-token.logprob / (2 if token.start >= end else 1) for token in tokens)


def _suspect(
    written: Written,
    values: Sequence[Sequence[CallToken]],
    surprises: Sequence[Sequence[float]],
    problems: Sequence[checks.Problem],
) -> Suspect:
    """The value with the most surprising token, among those that break a rule if any do."""
    broken = {each.path for each in problems} - set(written.paths)
    faulty = [not broken.isdisjoint(_enclosing(value.path)) for value in written.values]
    at = max(range(len(values)), key=lambda n: (faulty[n], max(surprises[n])))
    value, token = written.values[at], values[at][surprises[at].index(max(surprises[at]))]
    expected = None
    if token.likeliest_logprob > token.logprob:
        lead_in = written.text[value.span[0] : token.start]
        shown = f"…{lead_in[-_LEAD_IN:]}" if len(lead_in) > _LEAD_IN else lead_in
        expected = f"{shown}{token.likeliest}".lstrip(" ") + "…"
    start, end = value.span
    if end - start > _LONG_VALUE:
        start, end = max(start, token.start - _LEAD_IN), min(end, token.end + _LEAD_IN)
    return Suspect(value.path, value.value, expected, (start, end))


def _enclosing(path: str) -> list[str]:
    """The path, and those of the lists and objects that it lies in."""
    return [path, *(path[:at] for at, mark in enumerate(path) if mark in ".[")]
