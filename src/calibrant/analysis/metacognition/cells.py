"""Every figure of one model's signal within one slice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from calibrant.analysis.bounds import what_if_bounds
from calibrant.analysis.measure import Measured, measure, resample
from calibrant.analysis.metacognition.plan import STIMULUS, Plan
from calibrant.results.metacognition import ConfidenceBin, Profile
from calibrant.results.result import Measurement
from calibrant.stats import information, intervals, kernels, z_roc
from calibrant.stats.arrays import Booleans
from calibrant.stats.estimate import Estimate
from calibrant.stats.meta_d import FIGURES, Efficiency, efficiency
from calibrant.stats.metrics import METRICS, Drawn, meta_i, undefined
from calibrant.stats.resample import Resampled, Resampler, Sample
from calibrant.stats.tally import Tally

_TYPE_2 = ("meta_i", *z_roc.FIGURES, "confidence_criterion")


@dataclass(frozen=True)
class Cell(Measured):
    """A measured plan."""

    plan: Plan
    profile: Profile
    estimates: Sequence[Measurement]
    rows_per_item: float


def measure_cell(plan: Plan, resampler: Resampler) -> Cell:
    group = plan.group
    rows = group.usable(plan.signal)
    binned = _binned(plan, rows, resampler)
    fitted, counts = _fit(plan, binned, rows, resampler)
    figures = {**_type_2(plan, binned), **fitted.figures}

    measured = Measured(group, plan.signal, figures)
    estimates = [measured.label(drawn.estimate, name) for name, drawn in figures.items()]
    estimates += [measured.label(e, "type2_criterion", n) for n, e in fitted.type2_criteria.items()]
    if binned:
        estimates += _variants(measured, group.sample(plan.signal), binned, resampler)
    has_line = binned is not None and figures["d_a"].estimate.value is not None
    points = np.hstack(z_roc.points(binned.observed)).tolist() if binned and has_line else []
    profile = Profile(
        model=str(group.model),
        signal=plan.signal.name,
        slice=group.slice,
        design=plan.design,
        edges=plan.bins.edges.tolist(),
        bins=_accuracy_by_bin(binned) if binned else [],
        z_roc=[(x, y) for x, y in points],
        nR_S1=counts[0],
        nR_S2=counts[1],
        failed_resamples=fitted.failed_resamples,
    )
    rows_per_item = binned.rows_per_item if binned else 1
    return Cell(group, plan.signal, figures, plan, profile, estimates, rows_per_item)


def figures_on(plan: Plan, resampler: Resampler, rows: Booleans) -> dict[str, Drawn]:
    """The plain figures alone, on a subset of the usable rows."""
    binned = _binned(plan, rows, resampler)
    return {**_type_2(plan, binned), **_fit(plan, binned, rows, resampler)[0].figures}


def _binned(plan: Plan, rows: Booleans, resampler: Resampler) -> Resampled | None:
    raw = plan.group.sample(plan.signal, rows)
    sample = Sample(plan.bins.index(raw.scores).astype(float), raw.correct, raw.items)
    return resample(resampler, plan.group, sample)


def _type_2(plan: Plan, binned: Resampled | None) -> dict[str, Drawn]:
    figures = measure(binned, [METRICS["accuracy"], METRICS["auroc"]])
    if binned is None:
        return figures | dict.fromkeys(_TYPE_2, figures["accuracy"])
    criterion = z_roc.confidence_criterion(binned, len(plan.bins), plan.bins.middle)
    figures |= {"meta_i": meta_i(binned), **z_roc.line(binned)}
    return figures | {"confidence_criterion": criterion}


def _fit(
    plan: Plan, binned: Resampled | None, rows: Booleans, resampler: Resampler
) -> tuple[Efficiency, list[list[int]]]:
    """meta-d′ as the design calls for, and the counts that it rests on."""
    if plan.design == "open":
        return Efficiency({}), [[], []]
    if plan.design == "median_split":
        table, cells, middle = binned, len(plan.bins), plan.bins.middle
    else:
        table = resample(resampler, plan.group, _responses(plan, rows))
        cells, middle = 2 * len(plan.ratings), len(plan.ratings)
    if table is None:
        return Efficiency(dict.fromkeys(FIGURES, undefined("no usable rows", 0))), [[], []]
    fitted = efficiency(table, cells, middle, median_split=plan.design == "median_split")
    return fitted, table.observed.table(cells)[..., 0].astype(int).tolist()


def _responses(plan: Plan, rows: Booleans) -> Sample:
    """Each two-choice trial's place from "surely S1" to "surely S2", with S2 as "right"."""
    group, count = plan.group, len(plan.ratings)
    column = group.frame[STIMULUS]
    is_s2 = column.fill_null(False).to_numpy()
    rating = plan.ratings.index(group.scores(plan.signal))
    place = np.where(is_s2 == group.correct, count + rating, count - 1 - rating)
    trials = Sample(place.astype(float), is_s2, group.items)
    return trials.where(rows & column.is_not_null().to_numpy())


def _variants(
    measured: Measured, raw: Sample, binned: Resampled, resampler: Resampler
) -> Iterator[Measurement]:
    def plain(value: float, metric: str, variant: str | None = None) -> Measurement:
        return measured.label(Estimate(value=float(value), n=binned.n), metric, variant)

    for name, bounds in what_if_bounds(measured.group, measured.signal, measured.figures).items():
        if name == "excluded_bounds":  # those for doubtful labels rank the unbinned signal
            yield from (measured.label(bound, metric, name) for metric, bound in bounds.items())
    if measured.figures["auroc"].estimate.value is not None:
        yield plain(kernels.auroc(Tally.of(raw.scores, raw.correct))[0], "auroc", "unbinned")
    if measured.figures["meta_i"].estimate.value is not None:
        yield plain(information.chance_information(binned.observed), "meta_i", "permutation_null")
        rng = resampler.rng(f"permutations of {measured.group.key}")
        yield plain(information.permutation_p(binned, rng), "meta_i_p")


def _accuracy_by_bin(binned: Resampled) -> list[ConfidenceBin]:
    tally = binned.observed
    right, sizes = tally.right[:, 0], tally.counts[:, 0]
    effect = intervals.design_effect(binned, kernels.right_of_all)
    lows, highs = intervals.wilson(right / effect, sizes / effect)
    return [
        ConfidenceBin(number=int(at) + 1, n=int(n), right=int(k), accuracy=k / n, low=lo, high=hi)
        for at, n, k, lo, hi in np.column_stack([tally.levels, sizes, right, lows, highs]).tolist()
    ]
