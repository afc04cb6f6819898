"""One model on one benchmark: its figures, its gates and its status."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from calibrant.analysis.validity import gates
from calibrant.analysis.validity.chronology import bugs_of
from calibrant.analysis.validity.evidence import Declared, Evidence
from calibrant.analysis.validity.pairs import IS_ORIGINAL, IS_PAIR, UNPAIRED, edit_counts
from calibrant.analysis.validity.scorer import scorer_validated
from calibrant.results.result import Measurement, Slice
from calibrant.results.validity import EXPLORATORY, FAMILIES, GateCheck, ValidityCell
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import wilson
from calibrant.stats.selectivity import Selectivity, selectivity

RESAMPLES = 1_000
MOST_SLICES = 20


@dataclass(frozen=True)
class _Figures:
    accuracy: Estimate
    standard_error: float
    baseline: float | None
    selectivity: Selectivity


def judge_cell(rows: pl.DataFrame, evidence: Evidence) -> tuple[ValidityCell, list[Measurement]]:
    model, benchmark = rows["model"][0], rows["benchmark"][0]
    declared = evidence.benchmarks[benchmark]
    whole, edits = _measure(rows, declared, evidence.seed), edit_counts(rows)
    changes = whole.selectivity.changes
    checks = [
        gates.edits_reach_scorer(edits, rows.filter("applied")["input"].null_count()),
        _baseline_check(whole, declared),
        gates.real_denominator(changes[0].value, changes[1].value),
        gates.paired_interval(
            rows.filter(pl.col("excluded") == UNPAIRED).height, [each.n for each in changes]
        ),
        gates.archetype_declared(declared.archetype),
        gates.repairs_tested(bugs_of(evidence, model, benchmark)),
        scorer_validated(rows, declared, evidence.labels),
    ]
    ratio = whole.selectivity.csr
    status, reason = gates.status_of(checks, declared.archetype, ratio)
    is_confirmatory = status == "confirmatory"
    cell = ValidityCell(
        model=model,
        benchmark=benchmark,
        items=rows.filter(IS_ORIGINAL).height,
        archetype=declared.archetype,
        construct=declared.construct,
        status=status,
        selective=(ratio.value or 0) > 1 if is_confirmatory else None,
        reason=reason,
        gates=checks,
        edits=edits,
        served=rows["served"].drop_nulls().unique().sort().to_list(),
        credit=declared.credit,
    )
    found = list(_measurements(cell, {}, whole, None if is_confirmatory else reason))
    names = rows["slice"].drop_nulls().unique().sort()
    for name in names if len(names) <= MOST_SLICES else ():
        part = _measure(rows.filter(pl.col("slice") == name), declared, evidence.seed)
        found += _measurements(cell, {declared.slice_by: name}, part, "gates judge whole cells")
    return cell, found


def _measure(rows: pl.DataFrame, declared: Declared, seed: int) -> _Figures:
    originals = rows.filter(IS_ORIGINAL).drop_nulls("score")
    right = 1 - (originals["score"] - originals["gold"].fill_null(1)).abs().to_numpy()
    accuracy, error = Estimate(value=None, n=0, reason="no original was scored"), 0.0
    if count := len(right):
        low, high = map(float, wilson(right.sum(), count))
        accuracy = Estimate(value=float(right.mean()), low=low, high=high, n=count)
        error = float(right.std() / np.sqrt(count))
    pairs = rows.filter(IS_PAIR)
    units = pairs["unit"].rank("dense").to_numpy().astype(np.intp) - 1
    families = pairs["family"].cast(pl.Enum(FAMILIES)).to_physical().to_numpy()
    sums = np.zeros((3, units.max(initial=0) + 1, len(FAMILIES)))
    for into, values in zip(sums, (1, pairs["change"], pairs["effect"]), strict=True):
        np.add.at(into, (units, families), np.asarray(values))
    found = selectivity(sums[0], sums[1], sums[2], RESAMPLES, seed)
    return _Figures(accuracy, error, _baseline(originals, declared), found)


def _baseline(originals: pl.DataFrame, declared: Declared) -> float | None:
    if not isinstance(declared.baseline, str):
        return declared.baseline
    column = originals["options" if declared.baseline == "uniform" else "gold"]
    if declared.baseline == "none" or column.has_nulls() or column.is_empty():
        return None
    if declared.baseline == "uniform":
        return float(np.mean(1 / column.to_numpy()))
    share = float(column.to_numpy().mean())
    return max(share, 1 - share)


def _baseline_check(figures: _Figures, declared: Declared) -> GateCheck:
    if declared.baseline == "none":
        return GateCheck(gate="G2", outcome="not_applicable", detail="Declared to have none.")
    if figures.accuracy.value is None:
        return gates.not_shown("G2", "No original was scored.")
    if figures.baseline is None:
        column = {"uniform": "options", "majority": "gold"}.get(str(declared.baseline))
        lacking = f"A {declared.baseline} baseline needs `{column}` on every original."
        return gates.not_shown("G2", lacking if column else "No baseline is declared (--baseline).")
    return gates.above_baseline(figures.accuracy.value, figures.standard_error, figures.baseline)


def _measurements(
    cell: ValidityCell, slice_: Slice, figures: _Figures, withheld: str | None
) -> Iterator[Measurement]:
    def named(metric: str, estimate: Estimate, variant: str | None = None) -> Measurement:
        where = {"model": cell.model, "signal": cell.benchmark, "slice": slice_}
        return Measurement(**asdict(estimate), **where, metric=metric, variant=variant)  # type: ignore[arg-type]

    found = figures.selectivity
    for metric, estimate in (("csr", found.csr), ("csr_above_1", found.above_one)):
        if withheld is None:
            yield named(metric, estimate)
        else:
            yield named(metric, Estimate(value=None, n=estimate.n, reason=f"withheld: {withheld}"))
            yield named(metric, estimate, EXPLORATORY)
    yield named("original_score", figures.accuracy)
    if figures.baseline is not None:
        yield named("baseline", Estimate(value=figures.baseline, n=figures.accuracy.n))
    for family, change, effect in zip(FAMILIES, found.changes, found.effects, strict=True):
        yield named(f"delta_{family}", change)
        yield named(f"effect_{family}", effect)
