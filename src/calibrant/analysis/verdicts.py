"""What to do with each model: the certified threshold, or why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibrant.analysis.groups import Group
from calibrant.analysis.measure import Measured
from calibrant.results import wording
from calibrant.results.audit import Verdict, VerdictCode
from calibrant.results.result import Finding, Measurement
from calibrant.results.wording import counted, exact_percent, percent
from calibrant.stats.certificate import (
    FAILURE_CHANCE,
    POWER,
    USEFUL_COVERAGE,
    Gate,
    Thresholds,
    one_row_per_item,
)
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import proportion
from calibrant.stats.resample import Resampler
from calibrant.stats.tally import count_codes
from calibrant.tables.answers import Signal

_BEST_FIRST: list[VerdictCode] = [
    "no_gate_needed",
    "gate",
    "more_labels",
    "signal_too_weak",
    "cannot_tell",
]
_SURE = f"With {percent(1 - FAILURE_CHANCE)} confidence, on data like this,"


@dataclass(frozen=True)
class Judgement:
    """A verdict on one signal, in full, with the gate behind it."""

    verdict: Verdict
    text: str
    rows: int = 0
    gate: Gate | None = None

    @property
    def finding(self) -> Finding:
        return Finding(model=self.verdict.model, code=self.verdict.code, text=self.text)


def usability(verdict: Verdict) -> tuple[float, ...]:
    """A sort key that puts the most usable first."""
    shortfall = verdict.labels_needed or verdict.certifiable_error or 1
    return _BEST_FIRST.index(verdict.code), -verdict.coverage, shortfall


def judge_model(
    signals: Sequence[Measured], max_error: float, resampler: Resampler
) -> tuple[Judgement, list[Measurement]]:
    """The verdict on a model's best signal, and the certificate of each."""
    # The verdict picks a signal after seeing the labels, so the signals share the failure chance.
    usable = sum(measured.figures["accuracy"].estimate.n > 0 for measured in signals)
    failure_chance = FAILURE_CHANCE / max(usable, 1)
    judgements = [_judge(s.group, s.signal, max_error, failure_chance, resampler) for s in signals]
    certificates = [
        measurement
        for measured, judgement in zip(signals, judgements, strict=True)
        for measurement in certificate_figures(measured, judgement)
    ]
    return min(judgements, key=lambda judgement: usability(judgement.verdict)), certificates


def _judge(
    group: Group,
    signal: Signal | None,
    max_error: float,
    failure_chance: float,
    resampler: Resampler,
) -> Judgement:
    assert group.model is not None
    if signal is None or not group.usable(signal).any():
        return cannot_tell(group.model, group, signal)
    thresholds = _thresholds(group, signal, resampler)
    judgement = judge_thresholds(
        group.model, signal, thresholds, max_error, failure_chance, resampler
    )
    if judgement.gate:
        return replace(judgement, text=judgement.text + scope(group, thresholds.rows))
    return judgement


def cannot_tell(model: str, group: Group, signal: Signal | None) -> Judgement:
    name = signal.name if signal else None
    verdict = Verdict(model=model, signal=name, code="cannot_tell", summary="cannot tell")
    return Judgement(verdict, f"Cannot tell: {_what_is_missing(group, signal)}.")


def judge_thresholds(
    model: str,
    signal: Signal,
    thresholds: Thresholds,
    max_error: float,
    failure_chance: float,
    resampler: Resampler,
    *,
    spent: int = 0,
) -> Judgement:
    """The verdict on one score. `spent` items went on choosing it, as they would in a retest."""
    name = signal.name
    verdict = Verdict(model=model, signal=name, code="signal_too_weak", summary="signal too weak")
    if gate := thresholds.certify(max_error, failure_chance):
        return _certified(verdict, signal, gate, max_error)
    reachable = thresholds.certifiable_error(max_error, failure_chance)
    verdict = replace(verdict, certifiable_error=reachable)
    instead = f" These rows could certify about {percent(reachable)} error." if reachable else ""
    if promising := thresholds.labels_needed(max_error, resampler.rng("retests"), failure_chance):
        labels = promising[1] * (thresholds.rows + spent) // thresholds.rows
        verdict, text = _more_labels(verdict, signal, promising[0], labels, max_error)
    else:
        text = (
            f"Signal too weak: no threshold on {name} that keeps {percent(USEFUL_COVERAGE)} of "
            f"answers has an error under {exact_percent(max_error)} "
            f"on {counted(thresholds.rows, 'item')}.{_other_cause(thresholds, max_error)}"
        )
    return Judgement(verdict, text + instead, thresholds.rows)


def scope(group: Group, items: int) -> str:
    """Where the rows behind a certificate are not simply all of the model's answers."""
    labelled, said = int(group.labelled.sum()), ""
    if items < labelled:
        said += " Each item counts once, however often it was answered."
    if doubted := int(group.correct.sum() - group.surely_correct.sum()):
        said += f" Answers graded right but doubtful ({doubted:,}) count as wrong."
    if unlabelled := group.frame.height - labelled:
        said += f" This assumes that the rows with no label ({unlabelled:,}) are no worse."
    return said


def _other_cause(thresholds: Thresholds, max_error: float) -> str:
    """A reason for a weak verdict that a better ranking would not cure."""
    scored, wrong = int(thresholds.accepted[-1]), int(thresholds.wrong[-1])
    if scored < USEFUL_COVERAGE * thresholds.rows:
        return f" Only {scored:,} of them have the signal at all."
    if scored < 3 / max_error:
        return " That is too few to certify any signal, so more labels may change this."
    if scored - wrong < USEFUL_COVERAGE * thresholds.rows:
        return f" Only {scored - wrong:,} are right, so no signal could."
    return ""


def _what_is_missing(group: Group, signal: Signal | None) -> str:
    if not group.labelled.any():
        return "no answer is labelled right or wrong"
    return f"no labelled answer has {f'a value for {signal.name}' if signal else 'a signal'}"


def _thresholds(group: Group, signal: Signal, resampler: Resampler) -> Thresholds:
    sample = group.sample(signal, group.labelled)
    sample = replace(sample, correct=group.surely_correct[group.labelled])
    if sample.items is None or len(count_codes(sample.items)[0]) == len(sample):
        return Thresholds.of(sample.scores, sample.correct)
    rng = resampler.rng("one row per item")
    rows = one_row_per_item(sample.items, sample.scores, sample.correct, rng)
    return Thresholds.of(sample.scores[rows], sample.correct[rows])


def _certified(verdict: Verdict, signal: Signal, gate: Gate, max_error: float) -> Judgement:
    verdict = replace(verdict, threshold=gate.threshold, coverage=gate.coverage)
    limit = exact_percent(max_error)
    evidence = f"{gate.wrong:,} wrong of {gate.accepted:,} here"
    if gate.accepted == gate.rows:
        verdict = replace(verdict, code="no_gate_needed", summary="no gate needed")
        text = f"No gate needed. {_SURE} at most {limit} of all answers are wrong ({evidence})."
    else:
        at, keep = written(gate), percent(gate.coverage)
        verdict = replace(verdict, code="gate", summary=f"gate at {at}, keep {keep}")
        text = (
            f"Gate at {signal.name} ≥ {at}{_units(signal, at)}, which keeps {keep} of answers. "
            f"{_SURE} at most {limit} of those kept are wrong ({evidence})."
        )
    return Judgement(verdict, text, gate.rows, gate)


def _more_labels(
    verdict: Verdict, signal: Signal, gate: Gate, labels: int, max_error: float
) -> tuple[Verdict, str]:
    needed, at = wording.roughly(labels), written(gate)
    text = (
        f"About {needed:,} more labels needed. At {verdict.signal} ≥ "
        f"{at}{_units(signal, at)}, {gate.wrong:,} of {gate.accepted:,} answers are "
        f"wrong: under {exact_percent(max_error)}, but not provably. If that rate is real, "
        f"{needed:,} labelled items would certify it {percent(POWER)} of the time. Retest on "
        "fresh items only: adding to these until they pass would void the guarantee."
    )
    summary = f"about {needed:,} more labels"
    return replace(verdict, code="more_labels", summary=summary, labels_needed=needed), text


def written(gate: Gate) -> str:
    return wording.threshold(gate.threshold, gate.next_lower)


def _units(signal: Signal, threshold: str) -> str:
    """A probability's threshold is on 0–1, which may not be how the user knows it."""
    if signal.scale in (None, (0, 1)):
        return " (on 0–1)" if signal.is_probability else ""
    assert signal.scale is not None
    low, high = signal.scale
    return f" ({low + float(threshold) * (high - low):.13g} on the file's {low:g}–{high:g})"


def certificate_figures(measured: Measured, judgement: Judgement) -> list[Measurement]:
    gate, rows = judgement.gate, judgement.rows
    if gate is None:
        reason = f"nothing certifies: {judgement.verdict.summary}"
        threshold = Estimate(value=None, n=rows, reason=reason)
        coverage = Estimate(value=0.0, low=0.0, high=0.0, n=rows)
    else:
        threshold = Estimate(value=gate.threshold, n=rows)
        coverage = proportion(gate.accepted, rows)
    return [measured.label(threshold, "threshold"), measured.label(coverage, "certified_coverage")]
