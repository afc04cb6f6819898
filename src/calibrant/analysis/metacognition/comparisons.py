"""Paired differences between cells: model against model, and a slice against its siblings."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, islice

import numpy as np

from calibrant.analysis import cautions
from calibrant.analysis.contrasts import Contrast, on_shared_items, pairs, tested, with_holm
from calibrant.analysis.metacognition.cells import Cell, figures_on
from calibrant.analysis.metacognition.conditions import Conditions
from calibrant.errors import InputError
from calibrant.results.metacognition import OTHER_SLICES
from calibrant.results.result import Finding, Measurement, slice_name
from calibrant.stats.intervals import SIGNIFICANT
from calibrant.stats.metrics import unbounded
from calibrant.stats.resample import Resampler

_BETWEEN_MODELS = ("accuracy", "meta_i", "auroc", "d_a")
_TWO_CHOICE = ("d_prime", "meta_d", "m_ratio")
# A blind spot lacks at least this share of the information that the other slices hold.
_BLIND = 1 / 3


def families(cells: Iterable[Cell], key: Callable[[Cell], Hashable]) -> list[list[Cell]]:
    """The sets of two or more cells that share a signal and a key."""
    found: dict[Hashable, list[Cell]] = {}
    for cell in cells:
        found.setdefault((cell.signal, key(cell)), []).append(cell)
    return [family for family in found.values() if len(family) > 1]


def all_but(column: str | None, cell: Cell) -> Hashable:
    """The key of cells that differ in one column alone."""
    held = tuple((name, name == column or value) for name, value in cell.group.slice.items())
    return cell.group.model, held


def contrast(
    left: Cell, right: Cell, versus: str, metrics: Sequence[str], resampler: Resampler
) -> Contrast:
    """On the items that both sides have, if there are any; the bins stay as they are."""
    return on_shared_items(
        left, right, versus, metrics, lambda side, rows: figures_on(side.plan, resampler, rows)
    )


def tested_by_model(families: Sequence[Sequence[Contrast]]) -> list[list[dict[str, Measurement]]]:
    """`tested`, corrected over all that one `--by` asks of a model, since each can be a finding."""

    def scope(family: Sequence[Contrast]) -> Hashable:
        side = family[0].left
        return side.group.model, side.signal, tuple(side.group.slice)

    scopes: dict[Hashable, list[Contrast]] = {}
    for family in families:
        scopes.setdefault(scope(family), []).extend(family)
    found = {key: iter(tested(contrasts)) for key, contrasts in scopes.items()}
    return [list(islice(found[scope(family)], len(family))) for family in families]


def is_clear(difference: Measurement) -> bool:
    return difference.p_holm is not None and difference.p_holm < SIGNIFICANT


def between_models(
    cells: Sequence[Cell], versus: str | None, conditions: Conditions, resampler: Resampler
) -> tuple[list[Measurement], list[Finding]]:
    """As wholes and within each slice. A median split's figures never rank models."""
    models = {cell.group.model for cell in cells}
    if versus is not None and (versus not in models or len(models) < 2):
        raise InputError(f"--versus {versus} must name one of several models.")
    estimates: list[Measurement] = []
    findings: list[Finding] = []
    for members in families(cells, lambda cell: tuple(cell.group.slice.items())):
        sides = {str(cell.group.model): cell for cell in members}
        two_choice = all(cell.plan.design == "two_choice" for cell in members)
        metrics = _BETWEEN_MODELS + _TWO_CHOICE * two_choice
        family = [
            contrast(sides[left], sides[right], right, metrics, resampler)
            for left, right in pairs(sides, versus)
        ]
        estimates += with_holm(family)
        if conditions.leads(members[0].group.slice):
            findings += cautions.pairing(family, expected=True)
    return estimates, list(dict.fromkeys(findings))


def blind_spots(
    cells: Sequence[Cell], conditions: Conditions
) -> tuple[list[Measurement], list[Finding]]:
    """Each slice's meta-I₂ᵣ against the mean of the model's other slices."""

    def varied(cell: Cell) -> str | None:
        if conditions.leads(cell.group.slice):
            return conditions.dataset
        fixed = (conditions.dataset, conditions.temperature)
        return next((name for name in reversed([*cell.group.slice]) if name not in fixed), None)

    measurable = (c for c in cells if varied(c) and c.figures["meta_i"].draws is not None)
    siblings = families(measurable, lambda cell: all_but(varied(cell), cell))
    gaps = tested_by_model([_against_others(members) for members in siblings])
    estimates = [each["meta_i"] for family in gaps for each in family]
    findings = []
    for cell, gap in zip(chain.from_iterable(siblings), estimates, strict=True):
        here, shortfall = cell.figures["meta_i"].estimate, -(gap.value or 0)
        elsewhere = (here.value or 0) + shortfall
        if is_clear(gap) and shortfall >= _BLIND * elsewhere > 0:
            text = (
                f"{slice_name(cell.group.slice)} is a blind spot for {cell.plan.signal.name}: "
                f"meta-I₂ᵣ is {here} there, against {elsewhere:.3f} in the other slices."
            )
            findings.append(Finding(model=cell.group.model, code="blind_spot", text=text))
    return estimates, findings


def _against_others(cells: Sequence[Cell]) -> list[Contrast]:
    figures = [cell.figures["meta_i"] for cell in cells]
    values = np.array([figure.estimate.value for figure in figures], dtype=float)
    draws = np.array([figure.draws for figure in figures])
    # x less the mean of the others is x less the mean of all, scaled up.
    scale = len(cells) / (len(cells) - 1)
    gaps = zip(scale * (values - values.mean()), scale * (draws - draws.mean(axis=0)), strict=True)
    return [
        Contrast(cell, OTHER_SLICES, {"meta_i": unbounded(value, drawn, own.estimate.n, own.units)})
        for cell, own, (value, drawn) in zip(cells, figures, gaps, strict=True)
    ]
