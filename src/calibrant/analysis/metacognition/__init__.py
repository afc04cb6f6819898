"""Signal-detection analysis of a confidence signal, by model, slice and temperature."""

from collections.abc import Sequence

from calibrant.analysis.exclusions import count_rows
from calibrant.analysis.groups import all_rows, check_group_count
from calibrant.analysis.metacognition import comparisons, findings, temperature
from calibrant.analysis.metacognition.cells import Cell, measure_cell
from calibrant.analysis.metacognition.choices import with_choices
from calibrant.analysis.metacognition.conditions import with_conditions
from calibrant.analysis.metacognition.plan import Plan, plan_cells
from calibrant.errors import InputError
from calibrant.results.metacognition import MetacognitionResult
from calibrant.results.stages import counting
from calibrant.stats.bins import Bins
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Answers

# Every cell keeps its draws until the comparisons are made.
_MAX_DRAWS = 20_000_000


def analyse(
    answers: Answers,
    *,
    slicings: Sequence[Sequence[str]],
    median_split: bool,
    versus: str | None,
    resamples: int,
    seed: int,
    given_bins: Bins | None = None,
) -> MetacognitionResult:
    """Measure each model as a whole and within each slicing, then compare them."""
    if not answers.signals:
        raise InputError("There is no confidence to analyse. Name its column with --signal.")
    answers, conditions = with_conditions(answers, slicings)
    check_group_count(answers, conditions.slicings)
    answers = with_choices(answers)
    if not answers.frame["correct"].count():
        raise InputError(
            "No row says whether it is correct. Add the labels with `calibrant grade`, or name "
            "their column with --map correct=COLUMN."
        )
    everything = all_rows(answers)
    resampler = Resampler.over(everything.items, resamples, seed)
    plans = list(plan_cells(everything, answers.signals, conditions, median_split, given_bins))
    _check_size(plans, resamples)
    cells = [measure_cell(plan, resampler) for plan in counting(plans, "Measuring groups")]

    by_model, unpaired = comparisons.between_models(cells, versus, conditions, resampler)
    by_slice, blind_spots = comparisons.blind_spots(cells, conditions)
    by_temperature, shifts, moved = temperature.shifts(cells, conditions.temperature, resampler)
    leading = [cell for cell in cells if conditions.leads(cell.group.slice)]
    leading.sort(key=_most_informative_first)
    others = [cell for cell in cells if not conditions.leads(cell.group.slice)]
    return MetacognitionResult(
        rows=count_rows(answers)[0],
        estimates=[*(m for c in cells for m in c.estimates), *by_model, *by_slice, *by_temperature],
        findings=[
            *findings.rankings(leading),
            *blind_spots,
            *moved,
            *findings.designs(leading),
            *answers.findings,
            *(finding for cell in leading for finding in findings.about_headline(cell)),
            *(finding for cell in cells for finding in findings.cautions(cell)),
            *unpaired,
        ],
        profiles=[cell.profile for cell in (*leading, *others)],
        shifts=shifts,
        dataset=conditions.dataset,
        temperature=conditions.temperature,
        margin=temperature.MARGIN,
        sources=answers.sources,
        signals=[signal.name for signal in answers.signals],
        seed=seed,
        resamples=resamples,
    )


def _check_size(plans: Sequence[Plan], resamples: int) -> None:
    if len(plans) * resamples > _MAX_DRAWS:
        raise InputError(
            f"{len(plans):,} groups of model, slice and signal with {resamples:,} resamples each "
            f"make more than {_MAX_DRAWS:,} draws. Slice less finely, or lower --resamples."
        )


def _most_informative_first(cell: Cell) -> tuple[list[str], float]:
    value = cell.figures["meta_i"].estimate.value
    return [*cell.group.slice.values()], 1 if value is None else -value
