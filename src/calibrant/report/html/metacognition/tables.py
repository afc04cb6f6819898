"""The page's tables."""

from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report import metacognition as shared
from calibrant.report.cells import Cell, Grid, p_text
from calibrant.report.html.blocks import Block, Fold, Prose
from calibrant.report.html.common import table
from calibrant.report.metacognition import STYLES, View
from calibrant.results.metacognition import Profile, Shift
from calibrant.results.result import Measurement, slice_name
from calibrant.results.wording import counted

_ABOUT_FITS = {
    "two_choice": "d′ is how well the model tells the two choices apart. meta-d′ is the d′ that an "
    "ideal observer would need to give these confidences, and the M-ratio is one over the other: "
    "at 1, confidence uses all the evidence that the choice did.",
    "median_split": "Here the “stimulus” is whether the answer was right, and the “response” is "
    "whether its signal was above the median. d′ and meta-d′ then come from one table, so the "
    "M-ratio sits near 1 whatever the signal is worth. Do not rank models by it.",
}


def figures(
    view: View, profiles: Sequence[Profile], metrics: Sequence[str], title: str = "", note: str = ""
) -> list[Block]:
    rows = [
        [_subject(view, p), *(cells.cell(view.get(p, m), STYLES[m]) for m in metrics)]
        for p in profiles
    ]
    return table(Grid(["Model", *(STYLES[m].label for m in metrics)], rows, title=title), note)


def fits(view: View) -> list[Block]:
    fitted = shared.fitted(view.whole)
    if not fitted:
        return []
    criteria: dict[str, dict[str, Measurement]] = {}
    for m in view.result.estimates:
        if m.metric == "type2_criterion" and view.leads(m):
            criteria.setdefault(view.name(m), {})[str(m.variant)] = m
    rows = [
        [Cell(name), Cell(variant.upper().replace("_", ", rating ")), cells.cell(m)]
        for name, found in criteria.items()
        for variant, m in found.items()
    ]
    needed = table(Grid(["Model", "Response", "Evidence needed"], rows, names=2))
    return [
        Prose(_ABOUT_FITS[fitted[0].design]),
        *figures(view, fitted, shared.FITTED),
        *([Fold("Type-2 criteria", needed)] if rows else []),
    ]


def slices(view: View, profiles: Sequence[Profile]) -> list[Block]:
    metrics = ["accuracy", "meta_i", "auroc", "d_a"]
    metrics += ["meta_d", "m_ratio"] if shared.fitted(profiles) else []
    shifts = [s for s in view.result.shifts if s.slice.keys() == profiles[0].slice.keys()]
    headers = ["Model", "Criterion", "Capacity", "p (equivalent)", "Reading"]
    rows = [_shift_row(view, shift) for shift in shifts]
    return [
        *figures(view, profiles, metrics, "Each slice"),
        *table(Grid(headers, rows, title="Changes with temperature"), numeric=(1, 2, 3)),
    ]


def differences(view: View) -> list[Block]:
    pairs = view.between_models()
    metrics = [m for m in ("accuracy", "auroc", "m_ratio", "meta_i") if any(m in p for p in pairs)]
    rows = [
        [
            Cell(view.name(pair["meta_i"]), f"minus {pair['meta_i'].versus}"),
            *(cells.cell(pair.get(metric)) for metric in metrics),
            Cell(p_text(pair["meta_i"].p_holm)),
        ]
        for pair in pairs
    ]
    headers = ["Model", *(STYLES[metric].label for metric in metrics), "p (Holm), meta-I₂ᵣ"]
    return table(Grid(headers, rows, title="Paired differences"))


def _shift_row(view: View, shift: Shift) -> list[Cell]:
    return [
        Cell(view.name(shift), f"{slice_name(shift.slice)} minus {shift.versus}"),
        cells.cell(view.get(shift, shift.policy, shift.versus)),
        cells.cell(view.get(shift, shift.capacity, shift.versus)),
        Cell(p_text(shift.p_equivalence)),
        Cell(shared.SHIFTS[shift.code]),
    ]


def _subject(view: View, profile: Profile) -> Cell:
    size = f"n = {sum(each.n for each in profile.bins):,} in {counted(len(profile.bins), 'bin')}"
    return Cell(
        view.name(profile), f"{slice_name(view.within(profile))}; {size}".removeprefix("; ")
    )
