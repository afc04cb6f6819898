"""A result's numbers as a run records them, and whether two sets of them are the same."""

import math
from collections.abc import Sequence

from calibrant.results.result import Result, slice_name

Figures = dict[str, tuple[float | None, ...]]
# Another processor may round the last digits of a sum differently.
_TOLERANCE = 1e-7


def figures_of(result: Result) -> Figures:
    """Each estimate's value, interval, size and p-value, under a name that people can read."""
    figures: Figures = {}
    for each in result.estimates:
        versus = each.versus and f"versus {each.versus}"
        parts = (each.metric, each.variant, each.model, each.signal, slice_name(each.slice), versus)
        name = " · ".join(filter(None, parts))
        numbers = (each.value, each.low, each.high, each.n, each.p_holm)
        figures[name] = (*figures.get(name, ()), *(x if x is None else float(x) for x in numbers))
    return figures


def differing(ours: Figures, theirs: Figures) -> list[str]:
    return [name for name in ours | theirs if not _same(ours.get(name, ()), theirs.get(name, ()))]


def _same(ours: Sequence[float | None], theirs: Sequence[float | None]) -> bool:
    return len(ours) == len(theirs) and all(
        a == b if a is None or b is None else math.isclose(a, b, abs_tol=_TOLERANCE)
        for a, b in zip(ours, theirs, strict=True)
    )
