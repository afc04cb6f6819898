"""Telling a shift in policy, how freely confidence is given, from a change in capacity."""

import math
from collections.abc import Mapping, Sequence

from calibrant.analysis.contrasts import Contrast
from calibrant.analysis.metacognition import comparisons
from calibrant.analysis.metacognition.cells import Cell
from calibrant.analysis.metacognition.conditions import reference_temperature
from calibrant.results.metacognition import Shift, ShiftCode, degrees
from calibrant.results.result import Finding, Measurement, slice_name
from calibrant.stats.intervals import SIGNIFICANT, equivalence_p
from calibrant.stats.resample import Resampler

MARGIN = 0.3

_POLICIES = ("confidence_criterion", "criterion")
_CAPACITY_NAMES = {"meta_d": "meta-d′", "inner_d_a": "d_a"}


def shifts(
    cells: Sequence[Cell], column: str | None, resampler: Resampler
) -> tuple[list[Measurement], list[Shift], list[Finding]]:
    """Each temperature against the reference, with the rest of its slice held."""
    if column is None:
        return [], [], []
    sliced = (cell for cell in cells if math.isfinite(degrees(cell.group.slice.get(column, ""))))
    families = [
        _against_reference(members, column, resampler)
        for members in comparisons.families(sliced, lambda cell: comparisons.all_but(column, cell))
    ]
    tested = comparisons.tested_by_model(families)
    series = [list(map(_shift, *each)) for each in zip(families, tested, strict=True)]
    return (
        [m for family in tested for differences in family for m in differences.values()],
        [shift for each in series for shift in each],
        [_finding(each, column) for each in series],
    )


def _against_reference(cells: Sequence[Cell], column: str, resampler: Resampler) -> list[Contrast]:
    sides = {cell.group.slice[column]: cell for cell in cells}
    reference = sides.pop(reference_temperature(sides))
    fitted = reference.figures.get("meta_d")
    capacity = "meta_d" if fitted and fitted.draws is not None else "inner_d_a"
    # A real choice has a policy of its own: how readily each answer is given.
    policies = _POLICIES if reference.plan.design == "two_choice" else _POLICIES[:1]
    versus, metrics = slice_name(reference.group.slice), (*policies, capacity, "meta_i")
    return [comparisons.contrast(c, reference, versus, metrics, resampler) for c in sides.values()]


def _shift(contrast: Contrast, differences: Mapping[str, Measurement]) -> Shift:
    capacity = next(name for name in _CAPACITY_NAMES if name in differences)
    policies = [differences[name] for name in _POLICIES if name in differences]
    policy = min(policies, key=lambda each: 2 if each.p_holm is None else each.p_holm)
    draws = contrast.differences[capacity].draws
    p = None if draws is None else equivalence_p(draws, MARGIN)
    return Shift(
        model=str(policy.model),
        signal=str(policy.signal),
        slice=policy.slice,
        versus=contrast.versus,
        policy=policy.metric,
        capacity=capacity,
        p_equivalence=p,
        code=_code(policy, len(policies), differences[capacity], p),
    )


def _code(
    policy: Measurement, criteria: int, capacity: Measurement, p_equivalence: float | None
) -> ShiftCode:
    if p_equivalence is None or p_equivalence >= SIGNIFICANT:
        return "capacity_change" if comparisons.is_clear(capacity) else "shift_unclear"
    if policy.p_holm is None:
        return "shift_unclear"
    return "policy_shift" if criteria * policy.p_holm < SIGNIFICANT else "no_shift"


def _finding(series: Sequence[Shift], column: str) -> Finding:
    """Capacity is called steady only if it is shown to be at every temperature."""
    first = series[0]
    name = _CAPACITY_NAMES[first.capacity]
    steady = f"{name} stays within ±{MARGIN}"
    sentences: dict[ShiftCode, str] = {
        "capacity_change": f"temperature changes capacity: {name} differs at {{}}",
        "shift_unclear": "the data cannot tell a shift of policy from a change of capacity at {}",
        "policy_shift": f"temperature shifts policy, not capacity: the criterion moves at {{}}, "
        f"while {steady}",
        "no_shift": f"temperature makes no clear difference to the criterion, and {steady}",
    }
    code = next(code for code in sentences if any(shift.code == code for shift in series))
    where = ", ".join(shift.slice[column] for shift in series if shift.code == code)
    text = f"For {first.signal}, against {first.versus}, {sentences[code].format(where)}."
    return Finding(model=first.model, code=code, text=text)
