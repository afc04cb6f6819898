"""Paired differences between cells: model against model, and a slice against its siblings."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from calibrant.analysis import cautions
from calibrant.analysis.contrasts import Contrast, pairs
from calibrant.analysis.metacognition.cells import Cell, measure_cell
from calibrant.analysis.metacognition.plan import dataset_among
from calibrant.errors import InputError
from calibrant.results.metacognition import OTHER_SLICES
from calibrant.results.result import Finding, Measurement, slice_name
from calibrant.stats.intervals import holm, p_value
from calibrant.stats.metrics import difference, unbounded
from calibrant.stats.resample import Resampler

SIGNIFICANT = 0.05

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
    sides, unmatched, paired = [left, right], 0, False
    n = sum(side.figures["accuracy"].estimate.n for side in sides)
    if left.group.items is not None and right.group.items is not None:
        codes = left.group.items, right.group.items
        usable = [side.group.usable(side.signal) for side in sides]
        own = [np.unique(items[rows]) for items, rows in zip(codes, usable, strict=True)]
        shared = np.intersect1d(own[0], own[1], assume_unique=True)
        if paired := len(shared) > 0:
            n, unmatched = len(shared), len(own[0]) + len(own[1]) - 2 * len(shared)
            for at in (at for at in (0, 1) if len(own[at]) > len(shared)):
                rows = usable[at] & np.isin(codes[at], shared)
                sides[at] = measure_cell(sides[at].plan, resampler, rows)
    differences = {m: difference(sides[0].figures[m], sides[1].figures[m], n) for m in metrics}
    return Contrast(left, versus, differences, paired, unmatched)


def tested(family: Sequence[Contrast]) -> list[dict[str, Measurement]]:
    """Each contrast's differences, with Holm's correction within each metric."""
    found = [
        {m: c.left.label(d.estimate, m, versus=c.versus) for m, d in c.differences.items()}
        for c in family
    ]
    for metric in {metric for each in found for metric in each}:
        raw = {
            at: p_value(drawn.draws)
            for at, each in enumerate(family)
            if (drawn := each.differences.get(metric)) and drawn.draws is not None
        }
        for at, p in zip(raw, holm(list(raw.values())), strict=True):
            found[at][metric] = replace(found[at][metric], p_holm=float(p))
    return found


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
    cells: Sequence[Cell], versus: str | None, resampler: Resampler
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
        estimates += [m for each in tested(family) for m in each.values()]
        if not members[0].group.slice:
            findings += cautions.pairing(family, expected=True)
    return estimates, list(dict.fromkeys(findings))


def blind_spots(
    cells: Sequence[Cell], temperature: str | None
) -> tuple[list[Measurement], list[Finding]]:
    """Each slice's meta-I₂ᵣ against the mean of the model's other slices."""

    def varied(cell: Cell) -> str | None:
        columns = [name for name in cell.group.slice if name != temperature]
        dataset = dataset_among(columns)
        return next((name for name in reversed(columns) if name != dataset), dataset)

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
