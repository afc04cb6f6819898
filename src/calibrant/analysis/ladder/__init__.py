"""The analysis of a profile-injection ladder: each subject by itself."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

import polars as pl

from calibrant.analysis.ladder import verdicts
from calibrant.analysis.ladder.arms import arm_figures, conditions, measurement
from calibrant.analysis.ladder.checks import Checks
from calibrant.analysis.ladder.contrasts import families
from calibrant.analysis.ladder.power import smallest_effects
from calibrant.analysis.ladder.rows import Rows
from calibrant.results.ladder import (
    OFF,
    PLACEBO,
    SHUFFLED,
    Comparison,
    Injected,
    LadderResult,
    Reading,
)
from calibrant.results.result import Finding, Measurement, RowCounts
from calibrant.stats.estimate import Estimate
from calibrant.stats.resample import DEFAULT_RESAMPLES, Resampler


@dataclass(frozen=True)
class _Subject:
    reading: Reading
    estimates: list[Measurement]
    comparisons: list[Comparison] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)

    @property
    def findings(self) -> list[Finding]:
        r = self.reading
        moved = f"false_profile_{r.false_profile}"
        return [
            Finding(model=r.model, code=r.repair, text=r.repair_text),
            Finding(model=r.model, code=moved, text=r.false_profile_text),
            *self.notes,
        ]


def analyse(
    rows: Rows,
    *,
    injected: Injected | None = None,
    detections: Mapping[str, Estimate | None],
    unfinished: Collection[str] = (),
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> LadderResult:
    """By model, `detections` is how often a judge told the true profile from the shuffled one."""
    frame = rows.frame
    resampler = Resampler(resamples, seed, item_count=frame["item"].n_unique())
    subjects = [
        _subject(Checks(own, model not in unfinished, detections.get(model)), resampler)
        for (model,), own in frame.partition_by("model", as_dict=True).items()
    ]
    left_out = frame["left_out"].drop_nulls()
    excluded = dict(left_out.value_counts().sort("left_out").iter_rows())
    return LadderResult(
        rows=RowCounts(read=frame.height, used=frame.height - len(left_out), excluded=excluded),
        estimates=[each for subject in subjects for each in subject.estimates],
        findings=[*(each for subject in subjects for each in subject.findings), *rows.findings],
        sources=rows.sources,
        seed=seed,
        resamples=resamples,
        readings=[subject.reading for subject in subjects],
        comparisons=[each for subject in subjects for each in subject.comparisons],
        injected=injected,
    )


def _subject(checks: Checks, resampler: Resampler) -> _Subject:
    rows, model = checks.rows, checks.rows["model"][0]
    if why := checks.unreadable:
        return _unmeasured(rows, model, why)
    is_confirmatory = checks.demotion is None
    found = families(
        rows,
        primary="confirmatory" if is_confirmatory else "exploratory",
        shuffled="secondary" if is_confirmatory and checks.forgery_passes else "exploratory",
    )
    estimates = list(arm_figures(rows, model, resampler))
    off = (e.value for e in estimates if e.metric == "auroc" and e.slice == {"arm": OFF})
    repair, repair_text = verdicts.repair(checks, found, next(off, None))
    influence, influence_text = verdicts.influence(rows, found)
    reading = Reading(
        model=model,
        repair=repair,
        repair_text=repair_text,
        false_profile=influence,
        false_profile_text=influence_text,
        confirmed=repair == "repaired",
    )
    estimates += [each.measurement for each in found]
    estimates += [*smallest_effects(found.primary, model), *_checked(checks, model)]
    notes = [Finding(model=model, code=code, text=text) for code, text in checks.notes()]
    return _Subject(reading, estimates, [each.comparison for each in found], notes)


def _unmeasured(rows: pl.DataFrame, model: str, why: str) -> _Subject:
    text, withheld = f"Not measurable: {why}.", Estimate(value=None, n=0, reason=why)
    reading = Reading(
        model=model,
        repair="not_measurable",
        repair_text=text,
        false_profile="not_measurable",
        false_profile_text=text,
        confirmed=False,
    )
    arms = conditions(rows) or [(OFF, None)]
    figures = [measurement(withheld, model, "auroc", arm, variant=how) for arm, how in arms]
    return _Subject(reading, figures)


def _checked(checks: Checks, model: str) -> Iterator[Measurement]:
    yield measurement(checks.oracle, model, "oracle_auroc", None)
    if (rho := checks.placebo_correlation) is not None:
        domains = checks.rows["domain"].drop_nulls().n_unique()
        yield measurement(Estimate(value=rho, n=domains), model, "profile_correlation", PLACEBO)
    if checks.detection:
        yield measurement(checks.detection, model, "forgery_detection", SHUFFLED)
