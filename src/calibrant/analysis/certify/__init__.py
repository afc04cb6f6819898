"""For each model: choose a score, certify a threshold on it, and say what that costs."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from calibrant.analysis import verdicts
from calibrant.analysis.agreement import AnswerMatrix
from calibrant.analysis.certify import rules
from calibrant.analysis.certify.choice import Candidate, Chooser
from calibrant.analysis.certify.figures import Figures, describe
from calibrant.analysis.certify.population import REPEAT, one_of_each_item, populations
from calibrant.analysis.exclusions import count_rows
from calibrant.analysis.groups import Group, check_group_count
from calibrant.analysis.measure import Measured
from calibrant.analysis.panel.members import resolve
from calibrant.analysis.verdicts import Judgement
from calibrant.errors import InputError
from calibrant.policy.policy import Policy
from calibrant.policy.rule import AGREEMENT, Rule
from calibrant.results.certify import POOLED, Certificate, CertifyResult
from calibrant.results.result import Finding, Measurement, RowCounts
from calibrant.results.stages import counting
from calibrant.results.wording import counted, percent
from calibrant.stats.arrays import Booleans
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import proportion, wilson
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Answers, Signal

_NO_MATE = " No mate added enough to be worth its call."


@dataclass(frozen=True)
class _Outcome:
    judgement: Judgement
    certificate: Certificate
    figures: Figures
    rule: Rule | None = None


def certify_answers(
    answers: Answers,
    *,
    max_error: float,
    mates: int,
    pooled: bool,
    models: Sequence[str],
    resamples: int,
    seed: int,
) -> tuple[CertifyResult, Policy | None]:
    """The result, and a policy if anything certifies. `models` narrows whom it is for."""
    check_group_count(replace(answers, signals=[]), [])
    if mates:
        answers = replace(answers, signals=[s for s in answers.signals if s.name != AGREEMENT])
    groups = populations(answers, pooled=pooled)
    alone = Chooser(
        signals=answers.signals, max_error=max_error, resampler=Resampler(resamples, seed)
    )
    chooser = (
        replace(alone, matrix=_matrix(answers, groups, mates), mates=mates) if mates else alone
    )
    wanted = {resolve(name, [str(group.model) for group in groups], "--model") for name in models}
    outcomes, repeats = [], np.zeros(answers.frame.height, dtype=bool)
    for group in counting([g for g in groups if not wanted or g.model in wanted], "Certifying"):
        rules.single_origin(group)
        repeats[group.frame["row"].to_numpy()] = _repeats(group, chooser)
        outcomes.append(_certify(answers, group, chooser))
        if mates:
            kept = Estimate(value=alone.coverage(group), n=int(group.labelled.sum()))
            figure = Measured(group, None, {}).label(kept, "coverage_without_mates")
            outcomes[-1].figures.estimates.append(figure)
    outcomes.sort(key=lambda outcome: verdicts.usability(outcome.judgement.verdict))

    said = [replace(o.judgement.finding, model=o.certificate.model) for o in outcomes]
    result = CertifyResult(
        rows=_count_rows(answers, wanted, mates, repeats),
        estimates=[estimate for outcome in outcomes for estimate in outcome.figures.estimates],
        findings=[*said, *_best_model(answers, groups, alone), *answers.findings],
        sources=answers.sources,
        seed=int(seed),
        resamples=int(resamples),
        max_error=max_error,
        signals=[signal.name for signal in answers.signals] + [AGREEMENT] * bool(mates),
        labels=rules.label_source(answers),
        certificates=[outcome.certificate for outcome in outcomes],
        curves=[outcome.figures.curves for outcome in outcomes if outcome.figures.curves],
    )
    certified = [outcome.rule for outcome in outcomes if outcome.rule]
    others = [str(outcome.certificate.model) for outcome in outcomes if not outcome.rule]
    policy = rules.policy_of(answers, certified, others, max_error, seed) if certified else None
    return result, policy


def _repeats(group: Group, chooser: Chooser) -> Booleans:
    """The labelled rows for whose item another row stands."""
    repeats = group.labelled.copy()
    repeats[one_of_each_item(group, group.labelled, chooser.signals, chooser.resampler)] = False
    return repeats


def _count_rows(
    answers: Answers, wanted: Collection[str], mates: int, repeats: Booleans
) -> RowCounts:
    frame = own = answers.frame.filter(~repeats) if repeats.any() else answers.frame
    # With mates, a labelled row needs no signal of its own, and any model's may be a vote.
    if wanted and not mates:
        own = frame.filter(pl.col("model").is_in(list(wanted)))
    rows, _ = count_rows(replace(answers, frame=own, signals=[] if mates else answers.signals))
    more = {"of another model": frame.height - own.height, REPEAT: int(repeats.sum())}
    excluded = {**rows.excluded, **{reason: count for reason, count in more.items() if count}}
    return replace(rows, read=answers.frame.height, excluded=excluded)


def _matrix(answers: Answers, groups: Sequence[Group], mates: int) -> AnswerMatrix:
    if len(groups) <= mates:
        raise InputError(
            f"--mates {mates} needs at least {mates + 1} models, and the input has {len(groups)}. "
            "Give other models' answers to the same items too."
        )
    if "answer" not in answers.frame or answers.frame["answer"].is_null().all():
        raise InputError("--mates compares answers. Name their column, as in --map answer=COL.")
    if "item_code" not in answers.frame:
        raise InputError(
            "--mates needs models that answered the same items, and no item occurs twice. "
            "Name the column of ids, as in --map item=COL."
        )
    return AnswerMatrix.of(answers)


def _certify(answers: Answers, group: Group, chooser: Chooser) -> _Outcome:
    model, resampler = group.model or POOLED, chooser.resampler
    candidates = [each for each in chooser.candidates(group) if len(each.thresholds.values)]
    if not candidates:
        only = chooser.signals[0] if len(chooser.signals) == 1 else None
        judgement = verdicts.cannot_tell(model, group, only)
        if chooser.mates and group.labelled.any():
            judgement = replace(judgement, text=judgement.text + _NO_MATE)
        estimates = verdicts.certificate_figures(Measured(group, only, {}), judgement)
        certificate = Certificate(model=group.model, code="cannot_tell", summary="cannot tell")
        return _Outcome(judgement, certificate, Figures(estimates))

    best = chooser.best(candidates)
    judged = ((_judge(model, each, chooser), each) for each in (best[:1] if best else candidates))
    judgement, candidate = min(judged, key=lambda pair: verdicts.usability(pair[0].verdict))
    how = "".join(_how(group, candidate, judgement))
    if chooser.mates and not candidate.mates:
        how += _NO_MATE
    judgement = replace(judgement, text=judgement.text + how)
    figures = describe(group, candidate, chooser.signals, resampler)
    measured = Measured(group, Signal(candidate.name, is_probability=False), {})
    figures.estimates[:0] = _headline(measured, judgement)
    gate, verdict = judgement.gate, judgement.verdict
    certificate = Certificate(
        model=group.model,
        code=verdict.code,
        summary=verdict.summary,
        signal=candidate.name,
        score=candidate.signal.name,
        weights={signal.name: weight for signal, weight in candidate.weights.items()},
        mates=candidate.mates,
        extra_calls=len(candidate.mates),
        threshold=verdict.threshold,
        written_threshold=verdicts.written(gate) if gate else None,
        coverage=verdict.coverage,
        chosen_on=candidate.chosen_on,
        items=len(candidate.rows),
        accepted=gate.accepted if gate else 0,
        wrong=gate.wrong if gate else 0,
        calibrator=figures.calibrator.method if figures.calibrator else None,
        labels_needed=verdict.labels_needed,
        certifiable_error=verdict.certifiable_error,
    )
    rule = rules.rule_of(answers, group, candidate, gate, figures.calibrator) if gate else None
    return _Outcome(judgement, certificate, figures, rule)


def _judge(model: str, candidate: Candidate, chooser: Chooser) -> Judgement:
    return verdicts.judge_thresholds(
        model,
        candidate.signal,
        candidate.thresholds,
        chooser.max_error,
        candidate.failure_chance,
        chooser.resampler,
        spent=candidate.chosen_on,
    )


def _headline(measured: Measured, judgement: Judgement) -> Iterator[Measurement]:
    yield from verdicts.certificate_figures(measured, judgement)
    if gate := judgement.gate:
        yield measured.label(proportion(gate.wrong, gate.accepted), "accepted_error")


def _how(group: Group, candidate: Candidate, judgement: Judgement) -> Iterator[str]:
    if candidate.mates:
        calls = counted(len(candidate.mates), "extra call")
        yield (
            f" Agreement counts the mates that give an equivalent answer "
            f"({', '.join(candidate.mates)}), at {calls} per answer."
        )
    if len(candidate.weights) > 1:
        rescaled = [signal.name for signal in candidate.weights if signal.is_probability]
        yield f" The formula takes {' and '.join(rescaled)} on 0–1." * bool(rescaled)
    if candidate.chosen_on:
        yield (
            f" The score was chosen on {counted(candidate.chosen_on, 'item')} and tested on the "
            f"other {len(candidate.rows):,}."
        )
    if judgement.gate:
        yield verdicts.scope(group, candidate.chosen_on + len(candidate.rows))
        if group.model is None:
            yield " It holds for this mix of models, not for each of them."


def _best_model(answers: Answers, groups: Sequence[Group], alone: Chooser) -> Iterator[Finding]:
    """The plain alternative to any gate or panel, where models answered the same items."""
    labelled = [group for group in groups if group.labelled.any()]
    if len(labelled) < 2 or not _shares_items(answers):
        return
    best = max(labelled, key=lambda g: float(wilson(g.surely_correct.sum(), g.labelled.sum())[0]))
    right, kept = best.surely_correct.sum() / best.labelled.sum(), alone.coverage(best)
    text = (
        f"The most accurate model here is {best.model}, with {percent(right, 1)} of its "
        f"{counted(int(best.labelled.sum()), 'answer')} right"
    )
    if kept:
        text += (
            f". Used alone, with a gate on its own signals, it keeps {percent(kept)}. It was "
            "picked on these labels, so confirm that on fresh ones."
        )
    else:
        text += ", but used alone it certifies nothing."
    yield Finding(model=None, code="best_model", text=text)


def _shares_items(answers: Answers) -> bool:
    if "item_code" not in answers.frame:
        return False
    model = pl.col("model").to_physical()
    spans = answers.frame.group_by("item_code").agg(shared=model.min() != model.max())
    return bool(spans["shared"].any())
