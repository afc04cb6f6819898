"""Marked rows in; five scores, a tier and any dissociation out, for each subject."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from calibrant.analysis.probe import across
from calibrant.analysis.probe.findings import subject_findings
from calibrant.analysis.probe.gaps import chance_findings, judge_gaps
from calibrant.analysis.probe.reliability import Reliability, across_repeats, between_raters
from calibrant.analysis.probe.scores import Scored, score_task
from calibrant.analysis.probe.sitting import EXCLUSION, Sitting, rows_by_sitting
from calibrant.analysis.probe.tiers import tier_of
from calibrant.errors import InputError
from calibrant.results.probe import ProbeResult, Standing, Subject, Task
from calibrant.results.result import Finding, Measurement, RowCounts, Source
from calibrant.stats.ranks import kendall, spearman
from calibrant.stats.reliability import Level
from calibrant.stats.resample import DEFAULT_RESAMPLES, Resampler

MAX_SUBJECTS = 2000


@dataclass(frozen=True, kw_only=True)
class Evidence:
    rows: pl.DataFrame
    """With the columns that marking gives them."""
    people: Collection[str] = ()
    ratings: pl.DataFrame | None = None
    level: Level = "nominal"
    benchmarks: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    covariates: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    sources: Sequence[Source] = ()
    findings: Sequence[Finding] = ()


def analyse(
    evidence: Evidence, *, resamples: int = DEFAULT_RESAMPLES, seed: int = 0
) -> ProbeResult:
    rows = evidence.rows.with_columns(
        exclusion=EXCLUSION, item_code=pl.struct("task", "item").rank("dense") - 1
    )
    resampler = Resampler(resamples, seed, item_count=rows["item_code"].n_unique())
    profiles = _profiles(rows, evidence.people, resampler)
    models = {name: tasks for name, tasks in profiles.items() if name not in evidence.people}
    people = {name: tasks for name, tasks in profiles.items() if name in evidence.people}

    report = _Report(resampler)
    if evidence.ratings is not None:
        report.add_raters(between_raters(evidence.ratings, evidence.level, resampler))
    subjects = [report.add(name, tasks, name in people) for name, tasks in profiles.items()]
    report.findings += chance_findings(subjects)
    report.estimates += [*across.model_differences(models), *across.means_of_people(people)]
    if evidence.benchmarks:
        benchmarks, missing = across.matched(list(models), evidence.benchmarks)
        report.estimates += across.correlations(models, benchmarks, "benchmark_rho", spearman)
        report.findings += missing
    report.estimates += across.correlations(people, evidence.covariates, "covariate_tau", kendall)

    excluded = Counter(rows["exclusion"].drop_nulls().sort())
    return ProbeResult(
        rows=RowCounts(read=rows.height, used=rows.height - excluded.total(), excluded=excluded),
        estimates=report.estimates,
        findings=[*report.findings, *evidence.findings],
        sources=evidence.sources,
        seed=seed,
        resamples=resamples,
        subjects=subjects,
    )


def _profiles(rows: pl.DataFrame, people: Collection[str], resampler: Resampler) -> across.Profiles:
    """Models by name, then people by name."""
    names = sorted(rows["model"].unique(), key=lambda name: (name in people, name))
    if len(names) > MAX_SUBJECTS:
        raise InputError(f"There are {len(names):,} subjects, and the limit is {MAX_SUBJECTS:,}.")
    parts, none = rows_by_sitting(rows)
    return {
        name: {
            task: score_task(Sitting(name, task, parts.get((name, task), none)), resampler)
            for task in Task
        }
        for name in names
    }


@dataclass
class _Report:
    resampler: Resampler
    estimates: list[Measurement] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    raters: Mapping[str, Reliability] = field(default_factory=dict)

    def add_raters(self, raters: Mapping[str, Reliability]) -> None:
        self.raters = raters
        for task, found in raters.items():
            self.estimates += found.measurements(None, task)
            if not found.clears_bar:
                text = f"The ratings of {task} are under the reliability bar ({found.words()})."
                self.findings.append(Finding(model=None, code="raters_under_bar", text=text))

    def add(self, name: str, tasks: Mapping[Task, Scored], is_person: bool) -> Subject:
        standings = [self._add_task(scored) for scored in tasks.values()]
        judged = list(judge_gaps(tasks))
        self.estimates += [each.measurement for each in judged]
        self.findings += [each.finding for each in judged if each.finding]
        self.findings += subject_findings(tasks)
        scored = [each for each in standings if tasks[each.task].value("score") is not None]
        if provisional := [each.task for each in scored if each.provisional]:
            measured = any(each.reliability != _UNMEASURED for each in scored)
            why = "not shown to reach" if measured else "no repeated run or rating tests"
            text = f"Provisional, as {why} the reliability bar: {', '.join(provisional)}."
            self.findings.append(Finding(model=name, code="provisional", text=text))
        return Subject(
            name=name,
            is_person=is_person,
            tier=tier_of(tasks[Task.DIAGNOSTIC]),
            tasks=standings,
            gaps=[each.gap for each in judged],
        )

    def _add_task(self, scored: Scored) -> Standing:
        sitting = scored.sitting
        self.estimates += [sitting.measurement(n, d.estimate) for n, d in scored.figures.items()]
        repeats = across_repeats(sitting, self.resampler)
        self.estimates += repeats.measurements(sitting.subject, sitting.task) if repeats else []
        checks = [each for each in (repeats, self.raters.get(sitting.task)) if each]
        return Standing(
            task=sitting.task,
            replies=len(sitting.rows),
            excluded=sitting.excluded,
            provisional=not (checks and all(each.clears_bar for each in checks)),
            reliability="; ".join(each.words() for each in checks) or _UNMEASURED,
        )


_UNMEASURED = "not measured"
