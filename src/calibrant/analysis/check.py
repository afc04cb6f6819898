"""A policy on new data: is its guarantee holding, and have its scores moved?"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from calibrant.analysis.agreement import AnswerMatrix
from calibrant.analysis.certify.population import (
    REPEAT,
    agreements,
    names_models,
    one_of_each_item,
    origins,
    populations,
    scores_of,
)
from calibrant.analysis.groups import Group, check_group_count
from calibrant.analysis.measure import Measured
from calibrant.errors import InputError
from calibrant.policy.policy import Policy
from calibrant.policy.rule import AGREEMENT, Rule
from calibrant.results.certify import CheckResult, Holding, RuleCheck
from calibrant.results.result import Finding, Measurement, RowCounts
from calibrant.results.wording import exact_percent, percent
from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.certificate import FAILURE_CHANCE
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import proportion
from calibrant.stats.monitoring import binomial_tails, shift
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import NO_REPLY, Answers, Signal, Status
from calibrant.tables.raw import quote, quote_all

_WORST_FIRST: list[Holding] = ["violated", "unclear", "unlabelled", "holding", "no_rule"]


def check_answers(policy: Policy, answers: Answers, *, seed: int) -> CheckResult:
    check_group_count(replace(answers, signals=[]), [])
    pairs = _pair_up(policy, answers)
    ruled = sum(rule is not None for _, rule in pairs)
    resampler = Resampler(seed=seed)
    mates = {mate for _, rule in pairs if rule for mate in rule.mates}
    check = _Check(answers, policy.guarantee.max_error, FAILURE_CHANCE / ruled, resampler, mates)
    checks = [check.run(group, rule) for group, rule in pairs]
    checks.sort(key=lambda each: (_WORST_FIRST.index(each.guarantee), not each.moved))
    noticed = [finding for finding in answers.findings if finding.code != "no_labels"]
    return CheckResult(
        rows=_count_rows(pairs, check.used),
        estimates=check.estimates,
        findings=[*_same_data(policy, answers), *check.findings, *noticed],
        sources=answers.sources,
        seed=int(seed),
        resamples=0,
        max_error=policy.guarantee.max_error,
        checks=checks,
    )


def _pair_up(policy: Policy, answers: Answers) -> Sequence[tuple[Group, Rule | None]]:
    first, *others = policy.rules
    anonymous = not (names_models(answers) or others or policy.uncertified)
    if first.model is None or anonymous:
        (group,) = populations(answers, pooled=True)
        return [(replace(group, model=first.model), first)]
    pairs = [(group, policy.rule(group.model)) for group in populations(answers, pooled=False)]
    if all(rule is None for _, rule in pairs):
        raise InputError(
            f"The policy has no rule for {quote_all((group.model for group, _ in pairs), 5)}. "
            f"It is for {quote_all((rule.model for rule in policy.rules), 5)}."
        )
    return pairs


def _failed(group: Group) -> Booleans:
    """Requests that got no answer, which a certificate does not count either."""
    return group.has_status(*NO_REPLY) & ~group.labelled


def _count_rows(pairs: Sequence[tuple[Group, Rule | None]], used: int) -> RowCounts:
    read = sum(group.frame.height for group, _ in pairs)
    reasons = {
        "of a model with no rule": sum(group.frame.height for group, rule in pairs if not rule),
        Status.PROVIDER_ERROR.value: sum(int(_failed(g).sum()) for g, rule in pairs if rule),
    }
    reasons[REPEAT] = read - used - sum(reasons.values())
    excluded = {reason: count for reason, count in reasons.items() if count}
    return RowCounts(read=read, used=used, excluded=excluded)


def _same_data(policy: Policy, answers: Answers) -> Iterator[Finding]:
    for source in answers.sources:
        if any(source.sha256 == dataset.sha256 for dataset in policy.data):
            text = f"The policy was certified on {source.name}, so it is no new evidence."
            yield Finding(model=None, code="same_data", text=text)


@dataclass
class _Check:
    answers: Answers
    max_error: float
    alarm_chance: float
    """Shared among the models, so that a sound policy for many raises no more false alarms."""
    resampler: Resampler
    mates: Collection[str]
    estimates: list[Measurement] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    matrix: AnswerMatrix | None = None
    used: int = 0

    def run(self, group: Group, rule: Rule | None) -> RuleCheck:
        if rule is None:
            self._say(
                group, "no_rule", "The policy has no rule for it, so all its answers escalate."
            )
            return RuleCheck(model=group.model, signal=None, guarantee="no_rule", moved=None)
        for name, values in origins(group).items():
            for value in values:
                rule.require_same_origin({name: value})
        weights = [term.weight for term in rule.signals]
        scores = scores_of(weights, (self._values(group, rule, t.name) for t in rule.signals))
        name = "+".join(term.name for term in rule.signals)
        measured = Measured(group, Signal(name, is_probability=False), {})
        labelled, answered = (
            one_of_each_item(group, among, self.answers.signals, self.resampler)
            for among in (group.labelled, ~_failed(group))
        )
        self.used += len(labelled) + int(np.isin(answered, labelled, invert=True).sum())
        guarantee = self._guarantee(measured, labelled, scores >= rule.threshold)
        moved = self._moved(measured, rule, scores[answered])
        return RuleCheck(model=group.model, signal=name, guarantee=guarantee, moved=moved)

    def _values(self, group: Group, rule: Rule, name: str) -> Floats:
        counts_mates = name == AGREEMENT and bool(rule.mates)
        if counts_mates and "answer" in self.answers.frame:
            self.matrix = self.matrix or AnswerMatrix.of(self.answers, mates=self.mates)
            if set(rule.mates) <= set(self.matrix.models):
                columns = [self.matrix.models.index(mate) for mate in rule.mates]
                counts: Floats = agreements(self.matrix, group)[:, columns].sum(axis=1)
                return counts
        signal = next((each for each in self.answers.signals if each.name == name), None)
        if signal is None:
            raise _no_mates(rule) if counts_mates else lacks_signal(name)
        values = group.scores(signal)
        if (
            counts_mates
            and not np.isin(values[~np.isnan(values)], range(len(rule.mates) + 1)).all()
        ):
            raise _no_mates(rule)
        return values

    def _guarantee(self, measured: Measured, rows: Integers, accepted: Booleans) -> Holding:
        group, limit = measured.group, exact_percent(self.max_error)
        rows = rows[accepted[rows]]
        kept, wrong = len(rows), int((~group.surely_correct[rows]).sum())
        if not kept:
            reason = "no accepted answer has a label"
            self.estimates.append(
                measured.label(Estimate(value=None, n=0, reason=reason), "accepted_error")
            )
            self._say(group, "unlabelled", f"The guarantee cannot be checked: {reason}.")
            return "unlabelled"
        self.estimates.append(measured.label(proportion(wrong, kept), "accepted_error"))
        at_most, at_least = binomial_tails(wrong, kept, self.max_error)
        seen = f"{wrong:,} of {kept:,} accepted answers are wrong ({percent(wrong / kept, 1)})"
        holding: Holding
        if at_least <= self.alarm_chance:
            holding = "violated"
            text = f"{seen}: more over {limit} than chance explains. Stop, and certify again."
        elif at_most <= FAILURE_CHANCE:
            holding, text = "holding", f"{seen}, which shows that the error is within {limit}."
        else:
            holding = "unclear"
            text = f"{seen}: too few to show whether the error is within {limit} or over it."
        if unlabelled := int((accepted & ~group.labelled).sum()):
            text += f" This assumes that those with no label ({unlabelled:,}) are no different."
        self._say(group, holding, text)
        return holding

    def _moved(self, measured: Measured, rule: Rule, scores: Floats) -> bool | None:
        group, then = measured.group, rule.evidence
        if not len(scores):
            return None
        kept = proportion(int((scores >= rule.threshold).sum()), len(scores))
        missing = proportion(int(np.isnan(scores).sum()), len(scores))
        distance, p_value = shift(scores, then.cuts, then.reaching, then.items)
        self.estimates += [
            measured.label(kept, "coverage"),
            measured.label(proportion(then.accepted, then.items), "coverage", "when_certified"),
            measured.label(missing, "missing_signal"),
            measured.label(Estimate(value=distance, n=len(scores)), "score_shift"),
        ]
        moved = p_value <= self.alarm_chance
        if moved:
            text = (
                f"The scores have moved: the share above some score differs by "
                f"{distance * 100:.1f} points. The rule keeps {percent(kept.value or 0)} now, and "
                f"kept {percent(then.accepted / then.items)}."
            )
            if missing.value:
                text += f" A signal is missing for {percent(missing.value)}."
            self._say(group, "moved", f"{text} The guarantee is for data like the old.")
        return moved

    def _say(self, group: Group, code: str, text: str) -> None:
        self.findings.append(Finding(model=group.model, code=code, text=text))


def lacks_signal(name: str) -> InputError:
    return InputError(
        f"The policy was made for other signals: it needs {name}, and the input has no such "
        "column. Add it, or certify a policy on the signals that you have."
    )


def _no_mates(rule: Rule) -> InputError:
    return InputError(
        f"The rule for {quote(rule.model)} counts agreement with {quote_all(rule.mates)}. Give "
        "their answers to the same items, or a column `agreement` with that count."
    )
