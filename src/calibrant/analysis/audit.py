"""The audit: every statistic for every model and slice, their contrasts, and a verdict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import polars as pl

from calibrant.analysis import cautions, contrasts
from calibrant.analysis.curves import curves
from calibrant.analysis.exclusions import count_rows
from calibrant.analysis.groups import Group, all_rows, check_group_count
from calibrant.analysis.measure import Measured, measure, measurements, metrics_for, resample
from calibrant.analysis.pooling import AVERAGED, pooling_variants
from calibrant.analysis.soundness import soundness
from calibrant.analysis.verdicts import judge_model, usability
from calibrant.errors import InputError
from calibrant.results.audit import AuditResult, Check, Curves
from calibrant.results.result import Finding, Measurement, slice_name
from calibrant.results.stages import counting
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Answers, Signal
from calibrant.tables.logs.lm_eval import FILTERS_APART
from calibrant.tables.raw import name_key

# Slices with fewer ids than this in common are different questions whose ids happen to collide.
_SAME_ITEMS = 0.5


def audit_answers(
    answers: Answers,
    *,
    slicings: Sequence[Sequence[str]],
    max_error: float,
    versus: str | None,
    resamples: int,
    seed: int,
) -> AuditResult:
    """Audit each model as a whole, and within each slicing: a column, or several crossed."""
    check_group_count(answers, slicings)
    everything = all_rows(answers)
    resampler = Resampler.over(everything.items, resamples, seed)
    by_filter = any(finding.code == FILTERS_APART for finding in answers.findings)
    audit = _Audit(_signals_by_model(answers), resampler, versus, by_filter)

    models = audit.measure_slice(everything)
    judgements = []
    checks: list[Check] = []
    for signals in models:
        judgement, certificates = judge_model(signals, max_error, resampler)
        judgements.append(judgement)
        audit.estimates += certificates
        relied_on = (s.signal for s in signals if s.signal_name == judgement.verdict.signal)
        checks += soundness(signals[0].group, next(relied_on))
    judgements.sort(key=lambda judgement: usability(judgement.verdict))
    audit.compare_models(models)
    for columns in slicings:
        slices = counting(list(everything.slices(columns)), "Measuring slices")
        parts = (audit.measure_slice(part) for part in slices)
        audit.compare_slices([signals for part in parts for signals in part])

    if versus is not None and all(estimate.versus != versus for estimate in audit.estimates):
        raise InputError(
            f"--versus {versus} has nothing to be compared with. Name one of several models or "
            "signals, or a slice of a --by column as COLUMN=VALUE."
        )
    rows, rows_by_model = count_rows(answers)
    findings = [*(j.finding for j in judgements), *answers.findings, *audit.findings]
    return AuditResult(
        rows=rows,
        rows_by_model=rows_by_model,
        estimates=audit.estimates,
        findings=list(dict.fromkeys(findings)),
        verdicts=[judgement.verdict for judgement in judgements],
        checks=checks,
        curves=audit.curves,
        sources=answers.sources,
        signals=[signal.name for signal in answers.signals],
        max_error=max_error,
        seed=seed,
        resamples=resamples,
    )


def _signals_by_model(answers: Answers) -> dict[str, Sequence[Signal | None]]:
    """Logs of different harnesses hold different signals: a model is measured on those it has."""
    signals = answers.signals
    if len(signals) < 2:
        return dict.fromkeys(answers.frame["model"].unique(), (signals[0] if signals else None,))
    labelled = pl.col("correct").is_not_null()
    usable = (pl.col(signal.column).is_not_null() & labelled for signal in signals)
    present = answers.frame.group_by("model").agg(rows.any() for rows in usable)
    return {
        model: [*compress(signals, has_each)] or [None] for model, *has_each in present.iter_rows()
    }


def _by_signal(models: Iterable[Sequence[Measured]]) -> dict[Signal | None, list[Measured]]:
    found: dict[Signal | None, list[Measured]] = {}
    for measured in (measured for model in models for measured in model):
        found.setdefault(measured.signal, []).append(measured)
    return found


@dataclass
class _Audit:
    """An audit under way. A group's figures travel as a list with one `Measured` per signal."""

    signals_of: Mapping[str, Sequence[Signal | None]]
    resampler: Resampler
    versus: str | None
    by_filter: bool
    """The same replies occur once for each of a harness's filters."""
    estimates: list[Measurement] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    curves: list[Curves] = field(default_factory=list)

    def measure_slice(self, rows: Group) -> list[list[Measured]]:
        """Measure each model in a slice and, where there are several, all of them together."""
        groups = counting(rows.models(), "Measuring models")
        models = [self._measure_group(g, self.signals_of[str(g.model)]) for g in groups]
        if not self.by_filter or "filter" in map(name_key, rows.slice):
            self._pool(rows, models)
        return [[measured.only(contrasts.COMPARED) for measured in model] for model in models]

    def _pool(self, rows: Group, models: Sequence[Sequence[Measured]]) -> None:
        """Each signal over the models that have it."""
        by_signal = _by_signal(models)
        pools: dict[tuple[str | None, ...], list[Signal | None]] = {}
        for signal, parts in by_signal.items():
            # Models with no signal are pooled only where they are all that there is.
            if len(parts) > 1 and (signal or len(parts) == len(models)):
                pools.setdefault(tuple(part.group.model for part in parts), []).append(signal)
        for members, signals in pools.items():
            pool = rows
            if len(members) < len(models):
                pool = replace(rows, frame=rows.frame.filter(pl.col("model").is_in(members)))
            for pooled in self._measure_group(pool, signals):
                self.estimates += pooling_variants(pooled, by_signal[pooled.signal], self.resampler)

    def compare_models(self, models: Sequence[Sequence[Measured]]) -> None:
        for sides in _by_signal(models).values():
            family = self._compare({str(side.group.model): side for side in sides}, min_overlap=0)
            self.findings += cautions.pairing(family, expected=True)

    def compare_slices(self, groups: Sequence[Sequence[Measured]]) -> None:
        families: dict[tuple[str | None, Signal | None], dict[str, Measured]] = {}
        for side in (measured for group in groups for measured in group):
            family = families.setdefault((side.group.model, side.signal), {})
            family[slice_name(side.group.slice)] = side
        for sides in families.values():
            self.findings += cautions.pairing(self._compare(sides, _SAME_ITEMS), expected=False)

    def _compare(self, sides: dict[str, Measured], min_overlap: float) -> list[contrasts.Contrast]:
        family = [
            contrasts.between_groups(
                sides[left], sides[right], right, self.resampler, min_overlap=min_overlap
            )
            for left, right in contrasts.pairs(sides, self.versus)
        ]
        self.estimates += contrasts.with_holm(family)
        return family

    def _measure_group(self, group: Group, wanted: Sequence[Signal | None]) -> list[Measured]:
        signals = [self._measure_signal(group, signal) for signal in wanted]
        sides = {measured.signal.name: measured for measured in signals if measured.signal}
        self.estimates += contrasts.with_holm(
            [
                contrasts.between_signals(sides[left], sides[right], right, self.resampler)
                for left, right in contrasts.pairs(sides, self.versus)
            ]
        )
        return signals

    def _measure_signal(self, group: Group, signal: Signal | None) -> Measured:
        resampled = resample(self.resampler, group, group.sample(signal))
        measured = Measured(group, signal, measure(resampled, metrics_for(signal)))
        figures = list(measurements(measured, resampled, self.resampler))
        self.estimates += figures
        if group.model is not None and not group.slice:
            self.findings += cautions.signal_cautions(measured, resampled, figures)
            if signal and resampled:
                self.curves.append(curves(group, signal, resampled))
        return measured.only(AVERAGED)
