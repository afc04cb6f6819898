"""The grader's own audit: what the grades say, and how far they can be trusted."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from calibrant.analysis.grading import references as other_labels
from calibrant.analysis.grading.findings import findings
from calibrant.analysis.grading.rows import Rows, named
from calibrant.analysis.groups import check_group_count
from calibrant.results.grading import FLIP_RATE, GradingResult, RuleCount
from calibrant.results.result import Measurement, RowCounts
from calibrant.stats.estimate import Estimate
from calibrant.stats.metrics import METRICS
from calibrant.stats.raters import with_labels_flipped
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Answers, Signal

_BEYOND_DISPUTE = pl.col("rule").is_in(["exact", "option"]) & ~pl.col("doubtful")


def audit_grades(
    answers: Answers,
    grades: pl.DataFrame,
    *,
    labels: Mapping[str, pl.Series],
    judges: Mapping[str, str],
    resamples: int,
    seed: int,
) -> GradingResult:
    """`labels` are other graders' verdicts by column; `judges` names the models that wrote any."""
    check_group_count(answers, [])
    theirs = [cells.alias(other_labels.reference_column(name)) for name, cells in labels.items()]
    frame = answers.frame.drop("gold", "question", strict=False).with_columns(*grades, *theirs)
    item_count = frame["item_code"].n_unique() if "item_code" in frame else 0
    everything = Rows(frame, Resampler(resamples, seed, item_count))
    rows = everything.where(pl.col("correct").is_not_null(), "graded")
    models: list[str] = frame["model"].unique().sort().to_list()
    references = {name: judges.get(name) for name in labels}

    estimates = list(_shares(rows, None)) if len(models) > 1 else []
    by_model = rows.frame.partition_by("model", as_dict=True)
    for model in models:
        own = Rows(by_model.get((model,), frame.clear()), rows.resampler, model)
        estimates += [*_shares(own, model), *_sensitivity(own, model, answers.signals)]
    for name in references:
        estimates += other_labels.against(rows, name)
    estimates += other_labels.self_leniency(rows, references)

    ungraded = frame.filter(pl.col("correct").is_null())["rule"].value_counts().sort("rule")
    counts = RowCounts(read=frame.height, used=rows.frame.height, excluded=dict(ungraded.rows()))
    return GradingResult(
        rows=counts,
        estimates=estimates,
        findings=[*answers.findings, *findings(estimates, references)],
        sources=answers.sources,
        seed=seed,
        resamples=resamples,
        models=models,
        signals=list(dict.fromkeys(each.signal for each in estimates if each.signal)),
        rules=_rule_counts(rows.frame),
        references=references,
    )


def _shares(rows: Rows, model: str | None) -> Iterator[Measurement]:
    accuracy = rows.share("correct")
    yield named(accuracy, "accuracy", model=model)
    yield named(rows.share("doubtful"), "doubtful_share", model=model)
    yield named(rows.share("refusal"), "refusal_rate", model=model)
    if accuracy.value is not None:
        correct, doubtful = rows.flags("correct"), rows.flags("doubtful")
        low, high = float(np.mean(correct & ~doubtful)), float(np.mean(correct | doubtful))
        bounds = Estimate(value=accuracy.value, low=low, high=high, n=accuracy.n)
        yield named(bounds, "accuracy", model=model, variant="doubtful_bounds")


def _sensitivity(rows: Rows, model: str, signals: Sequence[Signal]) -> Iterator[Measurement]:
    if rows.frame.height:
        yield named(_flipped(rows, "accuracy"), "accuracy", model=model, variant="labels_flipped")
    for signal in signals:
        scored = rows.where(pl.col(signal.column).is_not_null(), signal.name)
        auroc = scored.measure(METRICS["auroc"], "correct", signal.column).estimate
        if auroc.n:
            yield named(auroc, "auroc", model=model, signal=signal.name)
        if auroc.value is not None:
            flipped = _flipped(scored, "auroc", signal.column)
            yield named(flipped, "auroc", model=model, signal=signal.name, variant="labels_flipped")


def _flipped(rows: Rows, metric: str, scores: str | None = None) -> Estimate:
    """The mean, and the central 95%, of a figure when labels that took judgement flip at random."""
    draws = with_labels_flipped(
        METRICS[metric].kernel,
        rows.sample("correct", scores),
        exposed=~rows.flags(_BEYOND_DISPUTE),
        rate=FLIP_RATE,
        draws=rows.resampler.resamples,
        rng=rows.resampler.rng(f"flips of {rows.name}"),
    ).clip(0, 1)
    low, high = map(float, np.nanquantile(draws, [0.025, 0.975]))
    value = min(max(float(np.nanmean(draws)), low), high)
    return Estimate(value=value, low=low, high=high, n=rows.frame.height)


def _rule_counts(frame: pl.DataFrame) -> list[RuleCount]:
    correct = pl.col("correct")
    counts = frame.group_by("rule").agg(
        right=correct.sum(), wrong=(~correct).sum(), doubtful=pl.col("doubtful").sum()
    )
    ordered = counts.sort(pl.col("right") + pl.col("wrong"), "rule", descending=[True, False])
    return [RuleCount(**row) for row in ordered.iter_rows(named=True)]
